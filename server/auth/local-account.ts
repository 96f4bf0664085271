/** Which account on this machine is at the other end of a loopback connection, from Linux's tables of sockets. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { SocketAddress, isIPv4, type Socket } from 'node:net';
import { endianness, release } from 'node:os';
import pLimit from 'p-limit';

const TCP_TABLE = '/proc/self/net/tcp';

/** Under WSL the browser runs on Windows, and Linux knows no owner for its connections. */
export const tellsAccounts = existsSync(TCP_TABLE) && !/microsoft/i.test(release());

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

/** The endpoints are those of our side of the connection. */
export function peerUidIn(table: string, ours: Endpoints): number | undefined {
  const { localAddress, localPort, remoteAddress, remotePort } = ours;
  if (!localAddress || !localPort || !remoteAddress || !remotePort) return undefined;
  const line = new RegExp(
    `: (\\w+):${hexPort(remotePort)} (\\w+):${hexPort(localPort)}(?: +\\S+){4} +(\\d+) +\\S+ +(\\d+)`,
    'g',
  );
  for (const [, from = '', to = '', uid, inode] of table.matchAll(line)) {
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

/** Connections share the next read, and never one that began before they did. */
function sharedReader(file: string): () => Promise<string> {
  const oneAtATime = pLimit(1);
  let next: Promise<string> | undefined;
  return () =>
    (next ??= oneAtATime(() => {
      next = undefined;
      return readFile(file, 'latin1');
    }));
}

/** An IPv4 peer is in the second if it uses a mapped address. A kernel without IPv6 has only the first. */
const TABLES = [TCP_TABLE, `${TCP_TABLE}6`].filter((file) => existsSync(file)).map(sharedReader);

/** `undefined` if the peer has already closed its socket. */
export async function peerUid(socket: Socket): Promise<number | undefined> {
  for (let read = 0; read < READS && !socket.destroyed; read++) {
    for (const readTable of TABLES) {
      const uid = peerUidIn(await readTable(), socket);
      if (uid !== undefined) return uid;
    }
  }
  return undefined;
}
