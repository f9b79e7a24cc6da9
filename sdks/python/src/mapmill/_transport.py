"""Sends requests, and retries them after transient errors."""

import json
import re
import uuid
from collections.abc import Mapping
from typing import Any

import httpx

from ._retries import get_retry_delay, is_possibly_processed, read_retry_after
from ._steps import Emit, ItemSteps, Read, Send, Sleep, Steps
from .errors import ApiError, ConnectionFailedError, MapmillError

type Query = Mapping[str, str | float | bool | None]


class Transport:
    def __init__(
        self,
        http: httpx.Client | httpx.AsyncClient,
        base_url: str,
        api_key: str,
        max_retries: int,
        request_timeout: float,
    ) -> None:
        self._http = http
        self._server_url = _parse_base_url(base_url)
        self._authorization = _build_authorization(api_key)
        self._max_retries = max_retries
        self._request_timeout = request_timeout

    def get(
        self, path: str, query: Query | None = None, long_poll_seconds: float = 0
    ) -> Steps[Any]:
        """`long_poll_seconds` is added to the idle timeout."""
        return self._send(
            self._build_request("GET", path, query=query, long_poll_seconds=long_poll_seconds)
        )

    def get_once(self, unversioned_path: str) -> Steps[Any]:
        """A GET outside `/api/v1` that is never retried."""
        return _request_json(self._build_request("GET", unversioned_path, prefix=""))

    def patch(self, path: str, body: object) -> Steps[Any]:
        return self._send(self._build_request("PATCH", path, body=body))

    def post(self, path: str, body: object = None, *, idempotent: bool = True) -> Steps[Any]:
        """A request that is not `idempotent` is retried only after the server has rejected it."""
        return self._send(self._build_request("POST", path, body=body), idempotent)

    def create(self, path: str, body: object, idempotency_key: str | None) -> Steps[Any]:
        """A POST that carries one idempotency key through all its attempts."""
        request = self._build_request("POST", path, body=body)
        request.headers["Idempotency-Key"] = idempotency_key or str(uuid.uuid4())
        return self._send(request)

    def delete(self, path: str) -> Steps[Any]:
        return self._send(self._build_request("DELETE", path))

    def download(self, path: str, query: Query, *, mutable: bool = False) -> ItemSteps[bytes]:
        """Emits each byte of a body once. Resumes after an interruption, unless `mutable`."""
        request = self._build_request("GET", path, query=query)
        delivered = retries = 0
        while True:
            try:
                yield from _open(request)
                received = 0
                while (chunk := (yield from _receive(Read(), request))) is not None:
                    undelivered = chunk[delivered - received :]
                    received += len(chunk)
                    if undelivered:
                        delivered = received
                        yield Emit(undelivered)
                return
            except MapmillError as error:
                if mutable and delivered:
                    raise
                yield self._get_backoff_or_raise(error, retries)
            retries += 1

    def _send(self, request: httpx.Request, idempotent: bool = True) -> Steps[Any]:
        may_have_succeeded = False
        retries = 0
        while True:
            try:
                return (yield from _request_json(request))
            except MapmillError as error:
                # A previous attempt, whose response was lost, deleted the resource.
                if (
                    request.method == "DELETE"
                    and may_have_succeeded
                    and error.code.endswith("_NOT_FOUND")
                ):
                    return {"success": True}
                may_have_succeeded = may_have_succeeded or is_possibly_processed(error)
                if may_have_succeeded and not idempotent:
                    raise
                yield self._get_backoff_or_raise(error, retries)
            retries += 1

    def _build_request(
        self,
        method: str,
        path: str,
        query: Query | None = None,
        body: object = None,
        long_poll_seconds: float = 0,
        prefix: str = "/api/v1",
    ) -> httpx.Request:
        return self._http.build_request(
            method,
            self._server_url + prefix + path,
            params={name: value for name, value in (query or {}).items() if value is not None},
            json=body,
            headers={"Authorization": self._authorization},
            # Waiting for one of the client's own connections does not count as a timeout.
            timeout=httpx.Timeout(self._request_timeout + long_poll_seconds, pool=None),
        )

    def _get_backoff_or_raise(self, error: MapmillError, retries: int) -> Sleep:
        delay = get_retry_delay(error, retries)
        if delay is None or retries >= self._max_retries:
            raise error
        return Sleep(delay)


def to_path_segment(identifier: str) -> str:
    """Validates an id as one path segment. An empty id or a dot segment selects the collection."""
    if re.fullmatch(r"[\w-]+", str(identifier)) and identifier is not None:
        return str(identifier)
    raise MapmillError("INVALID_ATTRIBUTES", f"{identifier!r:.100} is not a valid id.")


def _receive(step: Send | Read, request: httpx.Request) -> Steps[Any]:
    try:
        return (yield step)
    except httpx.RequestError as error:
        server = request.url.netloc.decode()
        reason = str(error) or type(error).__name__
        raise ConnectionFailedError(f"The connection to {server} failed ({reason}).") from error


def _open(request: httpx.Request) -> Steps[httpx.Response]:
    response: httpx.Response = yield from _receive(Send(request), request)
    if not response.is_success:
        raise _create_api_error(response, (yield from _read_json(request)))
    return response


def _request_json(request: httpx.Request) -> Steps[Any]:
    response = yield from _open(request)
    body = yield from _read_json(request)
    if not isinstance(body, dict):
        raise _create_api_error(response, body)
    return body


def _read_json(request: httpx.Request) -> Steps[object]:
    body = bytearray()
    while (chunk := (yield from _receive(Read(), request))) is not None:
        body += chunk
    try:
        return json.loads(body)
    except ValueError:
        return None


def _create_api_error(response: httpx.Response, body: object) -> ApiError:
    status = response.status_code
    retry_after = read_retry_after(response.headers.get("Retry-After", ""))
    match body:
        case {"success": False, "code": str(code), "message": str(message), **rest}:
            details: Any = rest.get("details")
            return ApiError(status, code, message, details, retry_after)

    if location := response.headers.get("Location"):
        description = f"redirects to {location}; use that server's URL as base_url"
    else:
        description = f"returned status {status} with a body that is not a mapmill API response"
    return ApiError(
        status, "UNEXPECTED_RESPONSE", f"{response.url} {description}.", None, retry_after
    )


def _parse_base_url(base_url: str) -> str:
    if match := re.fullmatch(r"(?i)(https?://[^\s/?#@]+[^\s?#@]*?)(/api/v1)?/*", base_url.strip()):
        return match[1]
    raise MapmillError(
        "INVALID_ATTRIBUTES",
        "The server's base URL must be an http or https URL without credentials, "
        "such as http://127.0.0.1:3000.",
    )


def _build_authorization(api_key: str) -> str:
    # Otherwise httpx would raise an error whose message contains the key.
    if not re.fullmatch(r"[ -~]+", api_key.strip()):
        raise MapmillError("INVALID_ATTRIBUTES", "The API key must be one line of ASCII text.")
    return f"Bearer {api_key.strip()}"
