// Many servers omit their intermediate certificate. Browsers fetch it from the URL in the
// certificate's Authority Information Access extension (RFC 5280, section 4.2.2.1), and so do we.
import { X509Certificate } from 'node:crypto';
import tls, { type SecureContext } from 'node:tls';
import { TLS_SECURE_OPTIONS } from './dial.ts';

const MAX_INTERMEDIATES = 4;
const MAX_URLS_PER_CERTIFICATE = 2;
const MAX_CANDIDATES_PER_FILE = 16;
const MAX_CACHED_CONTEXTS = 16;
const DER_SEQUENCE = Buffer.from([0x30, 0x82]);

/** Returns the body at `url`, or undefined if the server has none. */
export type Download = (url: URL) => Promise<Buffer | undefined>;

let trustedRoots: X509Certificate[] | undefined;
/** A few authorities issue most certificates, and a context costs tens of milliseconds. */
const contexts = new Map<string, SecureContext>();

/** A TLS context that can verify `leaf`, or undefined if no chain leads from it to a trusted root. */
export async function createIssuerContext(
  leaf: X509Certificate,
  download: Download,
): Promise<SecureContext | undefined> {
  const roots = tls.getCACertificates();
  trustedRoots ??= roots.map((pem) => new X509Certificate(pem));
  const intermediates = await findIntermediates(leaf, trustedRoots, download);
  if (!intermediates) return undefined;

  const pem = intermediates.join('');
  // OpenSSL trusts only the self-issued certificates in `ca`, and verifies the complete chain.
  const context =
    contexts.get(pem) ??
    tls.createSecureContext({ ca: [...roots, pem], secureOptions: TLS_SECURE_OPTIONS });
  if (contexts.size >= MAX_CACHED_CONTEXTS) contexts.clear();
  contexts.set(pem, context);
  return context;
}

async function findIntermediates(
  leaf: X509Certificate,
  roots: X509Certificate[],
  download: Download,
): Promise<X509Certificate[] | undefined> {
  const known: X509Certificate[] = [];
  for (let sent = leaf.issuerCertificate; sent; sent = sent.issuerCertificate) known.push(sent);

  const chain: X509Certificate[] = [];
  for (let subject = leaf; chain.length < MAX_INTERMEDIATES;) {
    const findIssuer = () => known.find((issuer) => isIntermediateOf(subject, issuer));
    for (const url of getIssuerUrls(subject)) {
      if (!findIssuer()) known.push(...(await download(url).then(readCertificates, () => [])));
    }
    const issuer = findIssuer();
    if (!issuer) return undefined;
    chain.push(issuer);
    if (roots.some((root) => isSignedBy(issuer, root))) return chain;
    subject = issuer;
  }
  return undefined;
}

function isSignedBy(subject: X509Certificate, issuer: X509Certificate): boolean {
  return subject.checkIssued(issuer) && subject.verify(issuer.publicKey);
}

function isIntermediateOf(subject: X509Certificate, issuer: X509Certificate): boolean {
  return issuer.ca && !issuer.checkIssued(issuer) && isSignedBy(subject, issuer);
}

function getIssuerUrls({ infoAccess = '' }: X509Certificate): URL[] {
  return Array.from(infoAccess.matchAll(/^CA Issuers - URI:(http:.*)$/gm))
    .flatMap(([, url = '']) => URL.parse(url) ?? [])
    .slice(0, MAX_URLS_PER_CERTIFICATE);
}

/** Reads one certificate in DER or PEM, or the DER certificates inside a PKCS #7 bundle. */
function readCertificates(file: Buffer | undefined): X509Certificate[] {
  const certificates: X509Certificate[] = [];
  for (let start = 0, tries = 0; file && start >= 0 && tries < MAX_CANDIDATES_PER_FILE; tries++) {
    let length = 1;
    try {
      const certificate = new X509Certificate(file.subarray(start));
      certificates.push(certificate);
      length = certificate.raw.length;
    } catch {
      // This DER sequence is not a certificate.
    }
    start = file.indexOf(DER_SEQUENCE, start + length);
  }
  return certificates;
}
