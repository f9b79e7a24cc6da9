"""Operations that span several requests: polling, and iterating over a listing."""

import math
import time
from collections.abc import Callable
from typing import Any

from ._steps import Emit, ItemSteps, Sleep, Steps
from ._transport import Query, Transport
from .errors import WaitTimeoutError

FIRST_INTERVAL_SECONDS = 0.1
MAX_INTERVAL_SECONDS = 1.0
MAX_LIMIT = 500


def poll_until_ended[T](
    subject: str,
    read: Callable[[float], Steps[T]],
    has_ended: Callable[[T], bool],
    timeout: float | None,
    on_progress: Callable[[T], object] | None,
) -> Steps[T]:
    """`read` receives the remaining seconds. Its duration counts towards the polling interval."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    interval = FIRST_INTERVAL_SECONDS
    while True:
        requested_at = time.monotonic()
        state = yield from read(max(0, deadline - requested_at))
        if on_progress:
            on_progress(state)
        if has_ended(state):
            return state
        if time.monotonic() >= deadline:
            raise WaitTimeoutError(f"{subject} has not ended after {timeout} s.")
        yield Sleep(max(0, min(requested_at + interval, deadline) - time.monotonic()))
        interval = min(interval * 2, MAX_INTERVAL_SECONDS)


def iterate_listing(transport: Transport, name: str, filters: Query) -> ItemSteps[Any]:
    """Emits each item of a listing once, despite concurrent insertions and deletions.

    These shift the page boundaries, so each page is chosen to overlap the previous one, and is
    accepted only if it contains an item that was already seen: that proves that none was
    skipped.
    """
    seen: set[str] = set()
    last_seen_index = 0
    while True:
        page, limit = _select_overlapping_page(last_seen_index)
        body = yield from transport.get(f"/{name}", {**filters, "page": page, "limit": limit})
        items = body[name]
        if page > 1 and not any(item["id"] in seen for item in items):
            last_seen_index = max(0, last_seen_index - limit)
            continue
        for item in items:
            if item["id"] not in seen:
                seen.add(item["id"])
                yield Emit(item)
        if len(items) < limit:
            return
        last_seen_index = page * limit - 1


def _select_overlapping_page(index: int) -> tuple[int, int]:
    choices = ((index // limit + 1, limit) for limit in range(MAX_LIMIT, MAX_LIMIT // 2, -1))
    return max(choices, key=math.prod)
