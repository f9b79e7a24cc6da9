"""Which errors are transient, and how long to wait before a retry."""

import random
import time
from email.utils import mktime_tz, parsedate_tz

from .errors import ApiError, ConnectionFailedError, MapmillError

FIRST_DELAY_SECONDS = 0.25
MAX_DELAY_SECONDS = 8.0
MAX_RETRY_AFTER_SECONDS = 60
TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}


def is_possibly_processed(error: MapmillError) -> bool:
    """Whether the server may have processed the request that failed with `error`."""
    return not isinstance(error, ApiError) or error.status >= 500


def get_retry_delay(error: MapmillError, retry_count: int) -> float | None:
    """Returns the seconds before the next attempt, or None if `error` must not be retried."""
    retry_after = (error.retry_after or 0.0) if isinstance(error, ApiError) else 0.0
    if not _is_transient(error) or retry_after > MAX_RETRY_AFTER_SECONDS:
        return None
    backoff = min(FIRST_DELAY_SECONDS * 2.0 ** min(retry_count, 16), MAX_DELAY_SECONDS)
    return max(retry_after, backoff * random.uniform(0.75, 1.25))


def read_retry_after(header: str) -> float | None:
    if header.isdecimal():
        return float(header)
    date = parsedate_tz(header)
    return max(0.0, mktime_tz(date) - time.time()) if date else None


def _is_transient(error: MapmillError) -> bool:
    if not isinstance(error, ApiError):
        return isinstance(error, ConnectionFailedError)
    if error.code == "ENGINE_UNAVAILABLE":
        return False
    return error.code == "TASK_ALREADY_EXISTS" or error.status in TRANSIENT_STATUSES
