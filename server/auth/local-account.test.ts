import { endianness } from 'node:os';
import { expect, test } from 'vitest';
import { peerUidIn } from './local-account';

const [V4, OTHER_V4] = ['0100007F', '0200007F'];
const [V6, MAPPED] = ['00000000000000000000000001000000', `0000000000000000FFFF0000${V4}`];
const line = (from, to, uid, inode = 4711) =>
  `   7: ${from} ${to} 01 00000000:00000000 00:00000000 00000000 ${String(uid).padStart(5)}        0 ${inode} 1 0000000000000000 20 4 30 10 -1\n`;
const peer = (address, uid, inode) => line(`${address}:C350`, `${address}:1F90`, uid, inode);
const ours = (address) => ({
  localAddress: address,
  localPort: 8080,
  remoteAddress: address,
  remotePort: 50_000,
});

test.runIf(endianness() === 'LE').each([
  ['IPv4', '127.0.0.1', peer(V4, 1001), 1001],
  ['IPv6', '::1', peer(V6, 1000680000), 1000680000],
  ['a mapped peer', '127.0.0.1', peer(MAPPED, 1001), 1001],
  ['a mapped listener', '::ffff:127.0.0.1', peer(V4, 1001), 1001],
  ['our own side', '127.0.0.1', line(`${V4}:1F90`, `${V4}:C350`, 0), undefined],
  ['the same ports on other addresses', '127.0.0.1', peer(OTHER_V4, 0) + peer(V6, 0) + peer(V4, 1001), 1001],
  ['a closed socket', '127.0.0.1', peer(V4, 0, 0), undefined],
  ['a closed socket before an open one', '127.0.0.1', peer(V4, 0, 0) + peer(V4, 1001), 1001],
])('%s', (_name, address, table, uid) => {
  expect(peerUidIn(table, ours(address))).toBe(uid);
});
