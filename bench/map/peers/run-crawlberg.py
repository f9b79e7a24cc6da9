import asyncio
import sys

from crawlberg import CrawlConfig, create_engine, map_urls


async def main(origin: str, limit: str | None = None) -> None:
    # By default crawlberg rejects private addresses, and the site is on loopback.
    config = CrawlConfig(ssrf_deny_private_explicit=False, map_limit=int(limit) if limit else None)
    result = await map_urls(create_engine(config), origin)
    print("\n".join(entry.url for entry in result.urls))


asyncio.run(main(*sys.argv[1:]))
