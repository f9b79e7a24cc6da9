/** The sitemap protocol's limits for one uncompressed document. */
export const SITEMAP_LIMITS = { entries: 50_000, bytes: 50 * 1024 * 1024 };
