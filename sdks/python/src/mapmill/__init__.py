"""Client for a mapmill server, which lists a website's URLs."""

from ._client import AsyncMapmillClient, MapmillClient
from .errors import (
    ApiError,
    ConnectionFailedError,
    MapmillError,
    RunFailedError,
    WaitTimeoutError,
)

__all__ = [
    "ApiError",
    "AsyncMapmillClient",
    "ConnectionFailedError",
    "MapmillClient",
    "MapmillError",
    "RunFailedError",
    "WaitTimeoutError",
]
