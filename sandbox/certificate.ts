import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { LOOPBACK } from './loopback';

export interface Certificate {
  cert: string;
  key: string;
  /** The certificate in base64, as a webhook configuration wants it. */
  caBundle: string;
  certFile: string;
  keyFile: string;
}

const HOUR_MS = 3_600_000;
const ALT_NAME = { dns: 2, ip: 7 } as const;

/** Writes `tls.crt` and `tls.key` into `dir`: a certificate for 127.0.0.1 and localhost that is its own authority. */
export async function createCertificate(dir: string, dnsNames: string[] = []): Promise<Certificate> {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'gatehouse-sandbox' }], {
    keySize: 2048,
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - HOUR_MS),
    notAfterDate: new Date(Date.now() + 365 * 24 * HOUR_MS),
    extensions: [
      { name: 'basicConstraints', cA: true },
      {
        name: 'subjectAltName',
        altNames: [
          { type: ALT_NAME.ip, ip: LOOPBACK },
          ...['localhost', ...dnsNames].map((value) => ({ type: ALT_NAME.dns, value })),
        ],
      },
    ],
  });
  const certFile = join(dir, 'tls.crt');
  const keyFile = join(dir, 'tls.key');
  await mkdir(dir, { recursive: true });
  await writeFile(keyFile, key, { mode: 0o600 });
  await writeFile(certFile, cert);
  return { cert, key, caBundle: Buffer.from(cert).toString('base64'), certFile, keyFile };
}
