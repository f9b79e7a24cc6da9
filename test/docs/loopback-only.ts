// Preloaded into every Node process of an example, to block DNS lookups of non-loopback hosts.
import dns from 'node:dns';
import { syncBuiltinESMExports } from 'node:module';

for (const resolver of [
  dns,
  dns.promises,
  dns.Resolver.prototype,
  dns.promises.Resolver.prototype,
]) {
  for (const method of ['lookup', 'resolve4', 'resolve6']) {
    const original = resolver[method];
    if (!original) continue;
    resolver[method] = function (name, ...rest) {
      if (/^(?:localhost|127\.[\d.]+|0\.0\.0\.0)$/.test(name))
        return original.call(this, name, ...rest);
      process.stderr.write(`Example attempted a DNS lookup of the external host ${name}.\n`);
      process.exit(99);
    };
  }
}
syncBuiltinESMExports();
