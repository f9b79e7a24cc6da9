from collections.abc import Callable, Iterable, Sequence
from typing import cast

from ._drivers import Driver
from ._polling import iterate_listing, poll_until_ended
from ._resource import Call, Iterate, Resource
from ._steps import Emit, ItemSteps, Steps
from ._transport import Query, to_path_segment
from .errors import RunFailedError
from .types import (
    Audit,
    AuditFormat,
    BulkResult,
    ExportFormat,
    FindingKind,
    Link,
    LinksPage,
    MapResult,
    Run,
    RunConfig,
    RunDiff,
    RunIdList,
    RunList,
    RunOutcome,
    RunStatus,
    Success,
)

# Below the idle limits of common reverse proxies.
LONG_POLL_SECONDS = 25
PROGRESS_POLL_SECONDS = 1
LINKS_PER_PAGE = 10_000

type OutcomeFilter = RunOutcome | Sequence[RunOutcome] | None


class Runs[D: Driver](Resource[D]):
    """`client.runs`: maps on the server."""

    @Call
    def get(
        self, run_id: str, *, wait: float = 0, links: bool = True, details: bool = False
    ) -> Steps[Run]:
        """The run's current state, after waiting up to `wait` seconds for it to end.

        `links=False` also omits large per-sitemap data and evidence, unless `details` is true.
        """
        return self._get(run_id, wait, _build_result_query(links, details))

    @Call
    def list(
        self,
        *,
        status: RunStatus | None = None,
        outcome: OutcomeFilter = None,
        q: str | None = None,
        url: str | None = None,
        batch_id: str | None = None,
        order_by: str | None = None,
        page: int | None = None,
        limit: int | None = None,
    ) -> Steps[RunList]:
        """One page of runs, by default newest first, without their links."""
        filters = build_run_filters(status, outcome, q, url, batch_id, order_by)
        return self._transport.get("/runs", {**filters, "page": page, "limit": limit})

    @Iterate
    def iterate(
        self,
        *,
        status: RunStatus | None = None,
        outcome: OutcomeFilter = None,
        q: str | None = None,
        url: str | None = None,
        batch_id: str | None = None,
        order_by: str | None = None,
    ) -> ItemSteps[Run]:
        """Yields each matching run once, despite concurrent insertions and deletions."""
        filters = build_run_filters(status, outcome, q, url, batch_id, order_by)
        return iterate_listing(self._transport, "runs", filters)

    @Call
    def ids(
        self,
        *,
        status: RunStatus | None = None,
        outcome: OutcomeFilter = None,
        q: str | None = None,
        url: str | None = None,
        batch_id: str | None = None,
    ) -> Steps[RunIdList]:
        """The ids and statuses of the newest 10,000 matching runs."""
        return self._transport.get(
            "/runs/ids", build_run_filters(status, outcome, q, url, batch_id)
        )

    @Call
    def wait(
        self,
        run_id: str,
        *,
        timeout: float | None = None,
        links: bool = True,
        details: bool = False,
        on_progress: Callable[[Run], object] | None = None,
    ) -> Steps[Run]:
        """Waits until the run has completed, failed or been cancelled."""
        return self._wait(run_id, timeout, _build_result_query(links, details), on_progress)

    @Call
    def result(
        self,
        run_id: str,
        *,
        timeout: float | None = None,
        on_progress: Callable[[Run], object] | None = None,
    ) -> Steps[MapResult]:
        """Waits for the run and returns its full result, or raises `RunFailedError`."""
        run = yield from self._wait(run_id, timeout, {}, on_progress)
        if run["result_data"] is not None:
            # The request did not set `links=false`, so no field is omitted.
            return cast(MapResult, run["result_data"])
        message = run["last_error"] or f"Run {run_id} was {run['status']}."
        raise RunFailedError(run_id, run["error_code"] or "INVALID_RUN_STATE", message)

    @Call
    def links(self, run_id: str, *, offset: int = 0, limit: int | None = None) -> Steps[LinksPage]:
        """One page of a completed run's links."""
        return self._list_links(run_id, offset, limit)

    @Iterate
    def iterate_links(self, run_id: str) -> ItemSteps[Link]:
        """Yields each link of a completed run, with one page in memory at a time."""
        offset, total = 0, 1
        while offset < total:
            page = yield from self._list_links(run_id, offset, LINKS_PER_PAGE)
            for link in page["links"]:
                yield Emit(link)
            offset, total = offset + LINKS_PER_PAGE, page["total"]

    @Iterate
    def export(self, run_id: str, *, format: ExportFormat = "json") -> ItemSteps[bytes]:
        """Downloads a completed run in chunks. Raises if the download cannot be completed."""
        return self._transport.download(f"{_build_path(run_id)}/export", {"format": format})

    @Call
    def diff(self, run_id: str, *, against: str | None = None) -> Steps[RunDiff]:
        """Compares with `against`, by default the previous run with the same URL and options."""
        return self._transport.get(f"{_build_path(run_id)}/diff", {"against": against})

    @Call
    def audit(self, run_id: str) -> Steps[Audit]:
        """The findings of a run that was made with `followLinks: "always"` and `checkPages`."""
        return self._transport.get(f"{_build_path(run_id)}/audit")

    @Iterate
    def export_audit(
        self, run_id: str, *, format: AuditFormat = "json", kind: FindingKind | None = None
    ) -> ItemSteps[bytes]:
        """Downloads the findings like `export`. In JSON and CSV, `kind` selects one finding."""
        query: Query = {"format": format, "kind": kind}
        return self._transport.download(f"{_build_path(run_id)}/audit", query)

    @Call
    def stop(self, run_id: str) -> Steps[Run]:
        """Ends an active run as `completed` and truncated, with the links that it has.

        Returns the run without its links, normally already ended. `result` waits for it.
        """
        return self._transport.post(f"{_build_path(run_id)}/stop")

    @Call
    def cancel(self, run_id: str) -> Steps[Success]:
        """Cancels a run that has not completed or failed, discards its links, and refunds it."""
        return self._transport.post(f"{_build_path(run_id)}/cancel")

    @Call
    def retry(
        self,
        run_id: str,
        *,
        config: RunConfig | None = None,
        resume: bool = False,
        idempotency_key: str | None = None,
    ) -> Steps[Run]:
        """Starts a new run with the URL and options of one that has ended, changed by `config`.

        With `resume`, the new run continues a truncated crawl.
        """
        body: dict[str, object] = {"config": config} if config else {}
        if resume:
            body["resume"] = True
        return self._transport.create(f"{_build_path(run_id)}/retry", body, idempotency_key)

    @Call
    def delete(self, run_id: str) -> Steps[Success]:
        """Deletes a run that has ended, with its links."""
        return self._transport.delete(_build_path(run_id))

    @Call
    def cancel_many(self, run_ids: Iterable[str]) -> Steps[BulkResult]:
        """Cancels up to 10,000 runs, skipping those that have ended."""
        return self._transport.post("/runs/cancel", {"ids": [*run_ids]})

    @Call
    def delete_many(self, run_ids: Iterable[str]) -> Steps[BulkResult]:
        """Deletes up to 10,000 runs, skipping those that are active."""
        return self._transport.post("/runs/delete", {"ids": [*run_ids]})

    def _get(self, run_id: str, wait: float, result_query: Query) -> Steps[Run]:
        return self._transport.get(
            _build_path(run_id), {"wait": f"{wait:.3f}", **result_query}, wait
        )

    def _list_links(self, run_id: str, offset: int, limit: int | None) -> Steps[LinksPage]:
        return self._transport.get(
            f"{_build_path(run_id)}/links", {"offset": offset, "limit": limit}
        )

    def _wait(
        self,
        run_id: str,
        timeout: float | None,
        result_query: Query,
        on_progress: Callable[[Run], object] | None,
    ) -> Steps[Run]:
        long_poll_seconds = PROGRESS_POLL_SECONDS if on_progress else LONG_POLL_SECONDS
        return poll_until_ended(
            f"Run {run_id}",
            lambda remaining: self._get(run_id, min(long_poll_seconds, remaining), result_query),
            lambda run: run["status"] not in ("pending", "processing"),
            timeout,
            on_progress,
        )


def build_run_filters(
    status: RunStatus | None,
    outcome: OutcomeFilter,
    q: str | None = None,
    url: str | None = None,
    batch_id: str | None = None,
    order_by: str | None = None,
) -> Query:
    return {
        "status": status,
        "outcome": outcome if outcome is None or isinstance(outcome, str) else ",".join(outcome),
        "q": q,
        "url": url,
        "batch_id": batch_id,
        "orderBy": order_by,
    }


def _build_result_query(links: bool, details: bool) -> Query:
    return {"links": links, "details": details or None}


def _build_path(run_id: str) -> str:
    return f"/runs/{to_path_segment(run_id)}"
