"""Checked by mypy, never run: each client's calls have their own types, and wrong calls fail."""

from typing import assert_type

from mapmill import AsyncMapmillClient, MapmillClient
from mapmill.types import Link, MapResult, Run, RunConfig


def check_blocking_client(client: MapmillClient) -> None:
    run = assert_type(client.map({"url": "example.com", "config": {"limit": 5}}), Run)
    assert_type(client.runs.result(run["id"], timeout=5), MapResult)
    for link in client.runs.iterate_links(run["id"]):
        assert_type(link, Link)
    client.runs.get(run["id"], wiat=5)  # type: ignore[call-arg]
    client.map({"url": "example.com", "config": {"limit": "5"}})  # type: ignore[typeddict-item]


def check_config_is_accepted_by_every_call(client: MapmillClient, config: RunConfig) -> None:
    run = client.map({"url": "example.com", "config": config})
    client.runs.retry(run["id"], config=run["config"])
    client.batches.retry("id", {"outcomes": ["failed"], "config": config})
    client.monitors.update("id", {"config": config})


async def check_async_client(client: AsyncMapmillClient) -> None:
    run = assert_type(await client.map({"url": "example.com"}), Run)
    assert_type(await client.runs.result(run["id"]), MapResult)
    async for listed in client.runs.iterate(status="failed"):
        assert_type(listed, Run)
