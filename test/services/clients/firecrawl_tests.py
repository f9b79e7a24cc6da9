"""Firecrawl's own Python clients, with only their base URL and key changed."""

import asyncio
import os
import unittest

from firecrawl import AsyncFirecrawl, Firecrawl
from firecrawl.v2.types import Location

SERVER = {"api_url": os.environ["SERVER"], "api_key": os.environ["API_KEY"]}
SITE = os.environ["SITE"]
PAGES = [f"{SITE}/docs", f"{SITE}/blog"]


def get_urls(response):
    return [link.url for link in response.links]


class FirecrawlTest(unittest.TestCase):
    def setUp(self):
        self.client = Firecrawl(**SERVER)

    def test_a_site_is_mapped(self):
        self.assertEqual(get_urls(self.client.map(SITE)), PAGES)

    def test_options_are_applied(self):
        response = self.client.map(
            SITE,
            search="blog",
            include_subdomains=False,
            ignore_query_parameters=True,
            limit=5,
            sitemap="only",
            timeout=20_000,
            integration="_tests",
            location=Location(country="us-generic", languages=["en"]),
        )
        self.assertEqual(get_urls(response), [f"{SITE}/blog"])

    def test_the_async_client_maps(self):
        self.assertEqual(get_urls(asyncio.run(AsyncFirecrawl(**SERVER).map(SITE))), PAGES)

    def test_the_v1_client_gets_strings(self):
        self.assertEqual(self.client.v1.map_url(SITE).links, PAGES)

    def test_unsupported_endpoint_error_names_the_map_endpoint(self):
        with self.assertRaisesRegex(Exception, "/v2/map"):
            self.client.scrape(SITE)
