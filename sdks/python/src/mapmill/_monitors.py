import itertools
from collections.abc import Callable
from typing import Literal

from ._drivers import Driver
from ._polling import iterate_listing, poll_until_ended
from ._resource import Call, Iterate, Resource
from ._steps import Emit, ItemSteps, Steps
from ._transport import to_path_segment
from .errors import MapmillError
from .types import (
    ChangesPage,
    CreateMonitorRequest,
    Monitor,
    MonitorCheck,
    MonitorCheckList,
    MonitorLinks,
    MonitorList,
    Success,
    UnconfirmedPages,
    UpdateMonitorRequest,
)


class Monitors[D: Driver](Resource[D]):
    """`client.monitors`: sites that are mapped on a schedule, with a feed of what changed."""

    @Call
    def create(
        self, request: CreateMonitorRequest, *, idempotency_key: str | None = None
    ) -> Steps[Monitor]:
        """Creates a monitor. Its first check is at the next due time, unless you call `check`."""
        return self._transport.create("/monitors", request, idempotency_key)

    @Call
    def get(self, monitor_id: str) -> Steps[Monitor]:
        """The monitor, with the state of each site."""
        return self._transport.get(_build_path(monitor_id))

    @Call
    def list(self, *, page: int | None = None, limit: int | None = None) -> Steps[MonitorList]:
        """One page of monitors, newest first."""
        return self._transport.get("/monitors", {"page": page, "limit": limit})

    @Iterate
    def iterate(self) -> ItemSteps[Monitor]:
        """Yields each monitor once, newest first."""
        return iterate_listing(self._transport, "monitors", {})

    @Call
    def update(self, monitor_id: str, request: UpdateMonitorRequest) -> Steps[Monitor]:
        """Replaces each field that is specified. `{"paused": True}` pauses the monitor."""
        return self._transport.patch(_build_path(monitor_id), request)

    @Call
    def delete(self, monitor_id: str) -> Steps[Success]:
        """Deletes the monitor, with its checks and its feed."""
        return self._transport.delete(_build_path(monitor_id))

    @Call
    def check(self, monitor_id: str, *, idempotency_key: str | None = None) -> Steps[MonitorCheck]:
        """Starts a check now."""
        return self._transport.create(f"{_build_path(monitor_id)}/checks", None, idempotency_key)

    @Call
    def checks(
        self, monitor_id: str, *, page: int | None = None, limit: int | None = None
    ) -> Steps[MonitorCheckList]:
        """One page of the monitor's checks, newest first."""
        return self._list_checks(monitor_id, page, limit)

    @Call
    def wait_for_check(
        self,
        monitor_id: str,
        check_id: str,
        *,
        timeout: float | None = None,
        on_progress: Callable[[MonitorCheck], object] | None = None,
    ) -> Steps[MonitorCheck]:
        """Waits until the check has ended."""
        return poll_until_ended(
            f"Check {check_id}",
            lambda _remaining: self._find_check(monitor_id, check_id),
            lambda check: check["status"] != "processing",
            timeout,
            on_progress,
        )

    @Call
    def changes(
        self,
        monitor_id: str,
        *,
        after: str | None = None,
        limit: int | None = None,
        order: Literal["oldest", "newest"] | None = None,
        site: str | None = None,
        check_id: str | None = None,
    ) -> Steps[ChangesPage]:
        """One page of the feed, from the cursor `after`. `site` and `check_id` filter it."""
        query = {"after": after, "limit": limit, "order": order, "site": site, "check_id": check_id}
        return self._transport.get(f"{_build_path(monitor_id)}/changes", query)

    @Iterate
    def change_pages(
        self,
        monitor_id: str,
        *,
        after: str | None = None,
        limit: int | None = None,
        site: str | None = None,
        check_id: str | None = None,
    ) -> ItemSteps[ChangesPage]:
        """The feed from the cursor `after` to its current end, in at least one page.

        Save a page's `next` once you have applied its changes, and pass it as `after` next time.
        """
        has_more = True
        while has_more:
            query = {"after": after, "limit": limit, "site": site, "check_id": check_id}
            page = yield from self._transport.get(f"{_build_path(monitor_id)}/changes", query)
            after, has_more = page["next"], page["has_more"]
            yield Emit(page)

    @Iterate
    def export_changes(
        self,
        monitor_id: str,
        *,
        after: str | None = None,
        limit: int | None = None,
        order: Literal["oldest", "newest"] | None = None,
        site: str | None = None,
        check_id: str | None = None,
    ) -> ItemSteps[bytes]:
        """The feed as CSV, in chunks.

        The feed can grow, so an interrupted download raises and is not resumed.
        """
        query = {"after": after, "limit": limit, "order": order, "site": site, "check_id": check_id}
        path = f"{_build_path(monitor_id)}/changes"
        return self._transport.download(path, {**query, "format": "csv"}, mutable=True)

    @Call
    def links(self, monitor_id: str) -> Steps[MonitorLinks]:
        """The baseline, and the feed cursor of the first change that it does not reflect."""
        return self._transport.get(f"{_build_path(monitor_id)}/links")

    @Call
    def unconfirmed(self, monitor_id: str) -> Steps[UnconfirmedPages]:
        """The pages in the baseline that may have been removed, each with a reason."""
        return self._transport.get(f"{_build_path(monitor_id)}/unconfirmed")

    def _list_checks(
        self, monitor_id: str, page: int | None, limit: int | None
    ) -> Steps[MonitorCheckList]:
        return self._transport.get(
            f"{_build_path(monitor_id)}/checks", {"page": page, "limit": limit}
        )

    def _find_check(self, monitor_id: str, check_id: str) -> Steps[MonitorCheck]:
        for page in itertools.count(1):
            checks = (yield from self._list_checks(monitor_id, page, None))["checks"]
            if not checks:
                break
            for check in checks:
                if check["id"] == check_id:
                    return check
        raise MapmillError("NOT_FOUND", f"Monitor {monitor_id} has no check {check_id}.")


def _build_path(monitor_id: str) -> str:
    return f"/monitors/{to_path_segment(monitor_id)}"
