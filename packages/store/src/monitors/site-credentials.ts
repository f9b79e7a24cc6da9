import {
  createValidationError,
  parseSeed,
  splitSeedCredentials,
  type RunConfig,
} from '@mapmill/contracts';

/**
 * Moves the credentials in `inputs` to `config.headers`. A monitor sends its headers to all of its
 * sites, so every origin must have been given the same credentials.
 */
export function splitSiteCredentials(
  inputs: readonly string[],
  config: RunConfig,
): { urls: string[]; config: RunConfig } {
  const sites = inputs.map((input) => {
    const { url, headers } = splitSeedCredentials(input);
    return { input, url, origin: parseSeed(url).url.origin, authorization: headers?.Authorization };
  });
  const urls = sites.map(({ url }) => url);
  const authenticated = sites.filter(({ authorization }) => authorization);
  const [first] = authenticated;
  if (!first) return { urls, config };

  const origins = new Set(authenticated.map(({ origin }) => origin));
  const other = sites.find(({ origin, authorization }) =>
    authorization ? authorization !== first.authorization : !origins.has(origin),
  );
  if (other) {
    const message = `must all have the same credentials, because a monitor sends its headers to every site. Create separate monitors for ${first.url} and ${other.url}`;
    throw createValidationError([{ field: 'urls', message }]);
  }
  const { headers } = splitSeedCredentials(first.input, config.headers);
  return { urls, config: { ...config, headers } };
}
