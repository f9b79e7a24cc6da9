import tls from 'node:tls';
// @peculiar/x509 requires this polyfill to be loaded first.
import 'reflect-metadata';
import { X509Certificate, X509Certificates } from '@peculiar/x509';
import { expect, test } from 'vitest';
import { createCertificate } from '../support/tls.ts';
import { openSession, serve } from './session.ts';

const root = await createCertificate('Trusted root');
tls.setDefaultCACertificates([root.cert]);
const hosts = ['site.test'];

/** Serves a leaf certificate followed by `sent`. Its issuer URL is /issuer on `authority`. */
async function serveSignedSite(issuer, authority, { sent = [], ...options } = {}) {
  const issuerUrl = `${authority.origin}/issuer`;
  const leaf = await createCertificate('Site', { issuer, issuerUrl, hosts, ...options });
  const cert = [leaf, ...sent].map((certificate) => certificate.cert).join('');
  const site = await serve({ '/': 'Hello' }, { tls: { key: leaf.key, cert } });
  return { site, url: `https://site.test:${site.port}/` };
}

test.each([
  ['DER', ({ der }) => der],
  ['PEM', ({ cert }) => cert],
  [
    'a PKCS #7 bundle',
    ({ cert }) => {
      const certificates = [root.cert, cert].map((pem) => new X509Certificate(pem));
      return Buffer.from(new X509Certificates(certificates).export('raw'));
    },
  ],
])('a missing intermediate is fetched once, without the headers, as %s', async (_name, encode) => {
  const intermediate = await createCertificate('Intermediate', { issuer: root });
  const authority = await serve({ '/issuer': encode(intermediate) });
  const { url } = await serveSignedSite(intermediate, authority);
  const { get } = openSession({ headers: { authorization: 'secret' } });

  expect(await Promise.all([get(url), get(url), get(url)])).toEqual(Array(3).fill('200 Hello'));
  expect(authority.requests).toHaveLength(1);
  expect(JSON.stringify(authority.requests)).not.toContain('secret');
});

test.each([0, 1])(
  'completes a chain of two intermediates when the server sends %i',
  async (count) => {
    const authority = await serve({});
    const upper = await createCertificate('Upper', { issuer: root });
    const issuerUrl = `${authority.origin}/moved`;
    const lower = await createCertificate('Lower', { issuer: upper, issuerUrl });
    authority.routes = {
      '/issuer': lower.der,
      '/moved': { status: 301, headers: { location: '/upper' } },
      '/upper': upper.der,
    };
    const { url } = await serveSignedSite(lower, authority, { sent: [lower].slice(0, count) });
    expect(await openSession().get(url)).toBe('200 Hello');
    expect(authority.requests).toHaveLength(3 - count);
  },
);

test('ignores unrelated certificates in the chain', async () => {
  const intermediate = await createCertificate('Intermediate', { issuer: root });
  const authority = await serve({ '/issuer': intermediate.der });
  const sent = [await createCertificate('Former root'), root];
  const { url } = await serveSignedSite(intermediate, authority, { sent });
  expect(await openSession().get(url)).toBe('200 Hello');
});

const untrustedChains = {
  'is self-signed': () => createCertificate('Untrusted root'),
  'is signed by an untrusted root with a trusted name': async () =>
    createCertificate('Intermediate', { issuer: await createCertificate(root.name) }),
  'is not a CA': () => createCertificate('Other site', { issuer: root, hosts }),
  'has expired': () => createCertificate('Intermediate', { issuer: root, expired: true }),
};

test.each(Object.keys(untrustedChains))('an issuer that %s is not trusted', async (name) => {
  const issuer = await untrustedChains[name]();
  const { site, url } = await serveSignedSite(issuer, await serve({ '/issuer': issuer.der }));
  await expect(openSession().get(url)).rejects.toThrow('its TLS certificate is not valid');
  expect(site.requests).toEqual([]);
});

test('verifies the host name of a completed chain', async () => {
  const intermediate = await createCertificate('Intermediate', { issuer: root });
  const authority = await serve({ '/issuer': intermediate.der });
  const { url } = await serveSignedSite(intermediate, authority, { hosts: ['other.test'] });
  await expect(openSession().get(url)).rejects.toThrow('ERR_TLS_CERT_ALTNAME_INVALID');
});

test('the issuer is fetched through the address guard', async () => {
  const intermediate = await createCertificate('Intermediate', { issuer: root });
  const authority = await serve({ '/issuer': intermediate.der }, { host: '127.0.0.2' });
  const { url } = await serveSignedSite(intermediate, authority);
  await expect(openSession().get(url)).rejects.toThrow('its TLS certificate is not valid');
  expect(authority.requests).toEqual([]);
});
