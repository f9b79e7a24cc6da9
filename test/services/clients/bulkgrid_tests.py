"""Bulkgrid's own client, with only its base URL and key changed."""

import asyncio
import os
import time
import unittest
from urllib.parse import urlsplit
from uuid import UUID

from bulkgrid import AsyncBulkgridClient, BulkgridAPIError, BulkgridClient, types
from pydantic import TypeAdapter

SERVER = {"base_url": os.environ["SERVER"], "api_key": os.environ["API_KEY"]}
SITE = os.environ["SITE"]
SLOW_SITE = os.environ["SLOW_SITE"]

# Pydantic cannot follow this recursive alias, which any JSON satisfies.
types.JSONValue = object


def validate_response(response_type, response):
    """Validates `response` against the client's declared type, and returns it."""
    TypeAdapter(response_type).validate_python(response, strict=True)
    return response


class BulkgridTest(unittest.TestCase):
    def setUp(self):
        self.client = BulkgridClient(**SERVER)
        self.addCleanup(self.client.close)

    def wait_for_run(self, run):
        while True:
            run = validate_response(types.RunsGetResponse, self.client.runs.get(run["id"]))
            if run["status"] not in ("pending", "processing"):
                return run
            time.sleep(0.05)

    def test_a_map_is_started_and_read(self):
        config = {"search": "docs", "includeSubdomains": False, "limit": 10, "timeout": 20_000}
        run = validate_response(types.MapResponse, self.client.map({"url": SITE, "config": config}))
        self.assertEqual((run["status"], run["done"]), ("pending", 0))

        run = self.wait_for_run(run)
        self.assertEqual((run["done"], run["failed"], run["in_progress"]), (1, 0, 0))
        self.assertEqual([link["url"] for link in run["result_data"]["links"]], [f"{SITE}/docs"])
        with_results = self.client.runs.get(run["id"], {"includeResults": True})
        self.assertEqual(validate_response(types.RunsGetResponse, with_results)["result_data"], run["result_data"])
        results = self.client.runs.results(run["id"], {"page": 1, "limit": 5})
        self.assertEqual(validate_response(types.RunsResultsResponse, results)["results"], [])

    def test_ids_and_urls_have_the_formats_that_its_npm_client_checks(self):
        run = self.client.runs.create({"type": "map", "url": urlsplit(SITE).netloc})
        validate_response(types.RunsCreateResponse, run)
        for field in ("id", "workspace_id"):
            self.assertEqual(str(UUID(run[field])), run[field])
        self.assertEqual(run["urls"], [f"{SITE}/"])

    def test_runs_are_listed_and_other_types_are_an_empty_page(self):
        run = self.wait_for_run(self.client.map({"url": SITE}))
        query = {"type": "map", "status": "completed", "orderBy": "created_at", "limit": 100}
        listed = validate_response(types.RunsListResponse, self.client.runs.list(query))
        self.assertIn(run["id"], [item["id"] for item in listed["runs"]])

        crawls = validate_response(types.RunsListResponse, self.client.runs.list({"type": "crawl"}))
        self.assertEqual((crawls["runs"], crawls["total"]), ([], 0))

    def test_a_run_is_cancelled_retried_and_deleted(self):
        run = self.client.map({"url": SLOW_SITE})
        validate_response(types.RunsCancelResponse, self.client.runs.cancel(run["id"]))
        self.assertEqual(self.wait_for_run(run)["status"], "cancelled")
        for request in (None, {"urls": run["urls"]}):
            retry = validate_response(types.RunsRetryResponse, self.client.runs.retry(run["id"], request))
            self.assertEqual(retry["urls"], run["urls"])
            self.client.runs.cancel(retry["id"])

        validate_response(types.RunsDeleteResponse, self.client.runs.delete(run["id"]))
        with self.assertRaises(BulkgridAPIError) as raised:
            self.client.runs.get(run["id"])
        self.assertEqual(raised.exception.status_code, 404)

    def test_the_async_client_maps(self):
        async def start():
            async with AsyncBulkgridClient(**SERVER) as client:
                return await client.map({"url": SITE})

        self.assertEqual(self.wait_for_run(asyncio.run(start()))["result_data"]["total"], 2)
