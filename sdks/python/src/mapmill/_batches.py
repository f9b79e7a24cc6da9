from collections.abc import Callable

from ._drivers import Driver
from ._polling import iterate_listing, poll_until_ended
from ._resource import Call, Iterate, Resource
from ._runs import OutcomeFilter, build_run_filters
from ._steps import ItemSteps, Steps
from ._transport import to_path_segment
from .types import (
    Batch,
    BatchExportFormat,
    BatchList,
    CreateBatchRequest,
    CreatedBatch,
    RetriedBatch,
    RetryBatchRequest,
    Run,
    RunStatus,
    Success,
)


class Batches[D: Driver](Resource[D]):
    """`client.batches`: many sites mapped with the same options."""

    @Call
    def create(
        self, request: CreateBatchRequest, *, idempotency_key: str | None = None
    ) -> Steps[CreatedBatch]:
        """Starts a run for each of up to 10,000 URLs. Invalid URLs are listed in `rejected`."""
        return self._transport.create("/batches", request, idempotency_key)

    @Call
    def get(self, batch_id: str) -> Steps[Batch]:
        """The batch's counts by status and by outcome."""
        return self._transport.get(_build_path(batch_id))

    @Call
    def list(self, *, page: int | None = None, limit: int | None = None) -> Steps[BatchList]:
        """One page of batches, newest first."""
        return self._transport.get("/batches", {"page": page, "limit": limit})

    @Iterate
    def iterate(self) -> ItemSteps[Batch]:
        """Yields each batch once, newest first."""
        return iterate_listing(self._transport, "batches", {})

    @Call
    def wait(
        self,
        batch_id: str,
        *,
        timeout: float | None = None,
        on_progress: Callable[[Batch], object] | None = None,
    ) -> Steps[Batch]:
        """Waits until none of the batch's runs is pending or processing."""
        return poll_until_ended(
            f"Batch {batch_id}",
            lambda _remaining: self._transport.get(_build_path(batch_id)),
            lambda batch: batch["counts"]["pending"] + batch["counts"]["processing"] == 0,
            timeout,
            on_progress,
        )

    @Call
    def cancel(self, batch_id: str) -> Steps[Batch]:
        """Cancels every run of the batch that has not ended."""
        return self._transport.post(f"{_build_path(batch_id)}/cancel")

    @Call
    def retry(
        self, batch_id: str, request: RetryBatchRequest, *, idempotency_key: str | None = None
    ) -> Steps[RetriedBatch]:
        """Retries the sites with these outcomes. Each keeps its result until one is better."""
        return self._transport.create(f"{_build_path(batch_id)}/retry", request, idempotency_key)

    @Call
    def delete(self, batch_id: str) -> Steps[Success]:
        """Deletes the batch and its runs, after cancelling those that have not ended."""
        return self._transport.delete(_build_path(batch_id))

    @Iterate
    def export(self, batch_id: str, *, format: BatchExportFormat = "csv") -> ItemSteps[bytes]:
        """The links of every completed run as one file, in chunks, each link with its `site`.

        A batch can change, so an interrupted download raises and is not resumed.
        """
        path = f"{_build_path(batch_id)}/export"
        return self._transport.download(path, {"format": format}, mutable=True)

    @Iterate
    def runs(
        self, batch_id: str, *, status: RunStatus | None = None, outcome: OutcomeFilter = None
    ) -> ItemSteps[Run]:
        """Every run of the batch once, in input order, without links."""
        filters = build_run_filters(
            status, outcome, batch_id=to_path_segment(batch_id), order_by="input:asc"
        )
        return iterate_listing(self._transport, "runs", filters)


def _build_path(batch_id: str) -> str:
    return f"/batches/{to_path_segment(batch_id)}"
