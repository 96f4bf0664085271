/** Which account on this machine is at the other end of a loopback connection, from Linux's tables of sockets. */
import { readFile } from 'node:fs/promises';
import { SocketAddress, isIPv4, type Socket } from 'node:net';
import { endianness, release } from 'node:os';

/** Under WSL the browser runs on Windows, and Linux knows no owner for its connections. */
export const tellsAccounts = process.platform === 'linux' && !/microsoft/i.test(release());

/** The kernel writes a table in pieces, and can skip a line when other sockets close meanwhile. */
const READS = 3;

type Endpoints = Pick<Socket, 'localAddress' | 'localPort' | 'remoteAddress' | 'remotePort'>;

/** One spelling for an IPv4 address and its IPv6-mapped form. */
const canonical = (address: string) =>
  new SocketAddress({ family: 'ipv6', address: isIPv4(address) ? `::ffff:${address}` : address }).address;

/** The tables print an address as 32-bit words in the machine's byte order. */
function addressFrom(hex: string): string {
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  return canonical(
    bytes.length === 4 ? bytes.join('.') : bytes.toString('hex').replace(/(.{4})(?!$)/g, '$1:'),
  );
}

const hexPort = (port: number) => port.toString(16).toUpperCase().padStart(4, '0');

/** `tables` is the text of /proc/net/tcp and tcp6, and the endpoints are those of our side. */
export function peerUidIn(tables: string, ours: Endpoints): number | undefined {
  const { localAddress, localPort, remoteAddress, remotePort } = ours;
  if (!localAddress || !localPort || !remoteAddress || !remotePort) return undefined;
  const line = new RegExp(
    `: (\\w+):${hexPort(remotePort)} (\\w+):${hexPort(localPort)}(?: +\\S+){4} +(\\d+) +\\S+ +(\\d+)`,
    'g',
  );
  for (const [, from = '', to = '', uid, inode] of tables.matchAll(line)) {
    // A socket that its owner has closed lingers without an inode, and is shown as root's.
    if (
      inode !== '0' &&
      addressFrom(from) === canonical(remoteAddress) &&
      addressFrom(to) === canonical(localAddress)
    )
      return Number(uid);
  }
  return undefined;
}

let reading: Promise<string> | undefined;

/** Connections that arrive together share one read. A kernel without IPv6 has no second table. */
const readTables = () =>
  (reading ??= Promise.all([
    readFile('/proc/net/tcp', 'latin1'),
    readFile('/proc/net/tcp6', 'latin1').catch(() => ''),
  ])
    .then((tables) => tables.join(''))
    .finally(() => (reading = undefined)));

/** `undefined` if the peer has already closed its socket. */
export async function peerUid(socket: Socket): Promise<number | undefined> {
  for (let read = 0; read < READS && !socket.destroyed; read++) {
    const uid = peerUidIn(await readTables(), socket);
    if (uid !== undefined) return uid;
  }
  return undefined;
}
