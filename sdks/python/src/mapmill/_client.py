from typing import Self

import httpx

from ._batches import Batches
from ._drivers import AsyncDriver, BlockingDriver, Driver
from ._keys import Keys
from ._monitors import Monitors
from ._resource import Call, Resource
from ._runs import Runs
from ._steps import Steps
from ._transport import Transport
from .types import Account, CreateRunRequest, Credits, Readiness, Run, WebhookSecret

MAX_RETRIES = 6
REQUEST_TIMEOUT_SECONDS = 60.0


class _Client[D: Driver](Resource[D]):
    def __init__(
        self, driver: D, base_url: str, api_key: str, max_retries: int, request_timeout: float
    ) -> None:
        transport = Transport(driver.http, base_url, api_key, max_retries, request_timeout)
        super().__init__(transport, driver)
        self.runs = Runs(transport, driver)
        self.batches = Batches(transport, driver)
        self.monitors = Monitors(transport, driver)
        self.keys = Keys(transport, driver)

    @Call
    def map(self, request: CreateRunRequest, *, idempotency_key: str | None = None) -> Steps[Run]:
        """Starts a map and returns the pending run. Retries never create a second run."""
        return self._transport.create("/runs", request, idempotency_key)

    @Call
    def account(self) -> Steps[Account]:
        """The key's workspace and scopes, and the server's limits and proxy plans."""
        return self._transport.get("/account")

    @Call
    def health(self) -> Steps[Readiness]:
        """Reports the conditions that prevent runs from starting. Errors are not retried."""
        return self._transport.get_once("/readyz")

    @Call
    def credits(self, *, page: int | None = None, limit: int | None = None) -> Steps[Credits]:
        """The balance, recent usage and one page of the ledger."""
        return self._transport.get("/credits", {"page": page, "limit": limit})

    @Call
    def webhook_secret(self) -> Steps[WebhookSecret]:
        """The secret with which the workspace's webhooks are signed."""
        return self._transport.get("/webhook-secret")


class MapmillClient(_Client[BlockingDriver]):
    """A blocking client for a mapmill server. Threads may share one.

    Args:
        base_url: The server's URL, such as `http://127.0.0.1:3000`.
        api_key: A key of the workspace.
        max_retries: The maximum number of retries after transient errors.
        request_timeout: The idle timeout in seconds. It does not limit a download's duration.
        http_client: For a proxy, certificates or additional headers. `close` closes it.
    """

    def __init__(
        self,
        base_url: str,
        api_key: str,
        *,
        max_retries: int = MAX_RETRIES,
        request_timeout: float = REQUEST_TIMEOUT_SECONDS,
        http_client: httpx.Client | None = None,
    ) -> None:
        driver = BlockingDriver(http_client or httpx.Client())
        super().__init__(driver, base_url, api_key, max_retries, request_timeout)

    def close(self) -> None:
        self._driver.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class AsyncMapmillClient(_Client[AsyncDriver]):
    """`MapmillClient` for asyncio: await its calls, and iterate with `async for`."""

    def __init__(
        self,
        base_url: str,
        api_key: str,
        *,
        max_retries: int = MAX_RETRIES,
        request_timeout: float = REQUEST_TIMEOUT_SECONDS,
        http_client: httpx.AsyncClient | None = None,
    ) -> None:
        driver = AsyncDriver(http_client or httpx.AsyncClient())
        super().__init__(driver, base_url, api_key, max_retries, request_timeout)

    async def aclose(self) -> None:
        await self._driver.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.aclose()
