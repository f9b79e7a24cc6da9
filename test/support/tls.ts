// Certificates for HTTPS sites on loopback, signed by a generated certificate authority.
import { KeyObject, webcrypto } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
// @peculiar/x509 requires this polyfill to be loaded first.
import 'reflect-metadata';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

interface Certificate {
  name: string;
  privateKey: webcrypto.CryptoKey;
  der: Buffer;
  /** `key` and `cert` are PEM, the format of `https.createServer`. */
  key: string;
  cert: string;
}

interface CertificateOptions {
  /** Without `issuer`, the certificate is self-signed. */
  issuer?: Pick<Certificate, 'name' | 'privateKey'>;
  /** The `caIssuers` URL of the Authority Information Access extension. */
  issuerUrl?: string;
  /** Subject alternative names. Without `hosts`, the result is a CA certificate. */
  hosts?: string[];
  expired?: boolean;
}

export async function createCertificate(
  name: string,
  { issuer, issuerUrl, hosts, expired }: CertificateOptions = {},
): Promise<Certificate> {
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(ALGORITHM, true, [
    'sign',
    'verify',
  ]);
  const extensions: x509.Extension[] = [new x509.BasicConstraintsExtension(!hosts)];
  if (hosts) {
    const names = hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }) as const);
    extensions.push(new x509.SubjectAlternativeNameExtension(names));
  } else {
    extensions.push(new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true));
  }
  if (issuerUrl) extensions.push(new x509.AuthorityInfoAccessExtension({ caIssuers: issuerUrl }));

  const certificate = await x509.X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: `CN=${issuer?.name ?? name}`,
    notBefore: new Date(Date.now() - 2 * DAY_MS),
    notAfter: new Date(Date.now() + (expired ? -DAY_MS : DAY_MS)),
    publicKey,
    signingKey: issuer?.privateKey ?? privateKey,
    signingAlgorithm: ALGORITHM,
    extensions,
  });
  return {
    name,
    privateKey,
    der: Buffer.from(certificate.rawData),
    key: String(KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' })),
    cert: `${certificate.toString('pem')}\n`,
  };
}

/**
 * Pass `tls` to `startSite`. A process started with `env` trusts it; `ca` is the CA certificate
 * as PEM, which is also written to a file in `directory`.
 */
export async function makeCertificate(directory: string, hosts = ['127.0.0.1', 'localhost']) {
  const authority = await createCertificate('mapmill test authority');
  const { key, cert } = await createCertificate('mapmill test site', { issuer: authority, hosts });
  const caFile = join(directory, 'authority.pem');
  writeFileSync(caFile, authority.cert);
  return { tls: { key, cert }, ca: authority.cert, env: { NODE_EXTRA_CA_CERTS: caFile } };
}
