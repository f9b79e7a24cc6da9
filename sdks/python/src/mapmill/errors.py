"""The errors that the SDK raises."""

from typing import Any

from .types import FieldProblem


class MapmillError(Exception):
    """The base class of the SDK's errors. Branch on `code`, which is stable."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message

    def __reduce__(self) -> tuple[Any, ...]:
        # A process pool pickles errors, and by default would call __init__ with the message alone.
        return Exception.__new__, (type(self), self.message), self.__dict__


class ApiError(MapmillError):
    """The server or a proxy sent an error response."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        details: list[FieldProblem] | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(code, message)
        self.status = status
        self.details = details or []
        self.retry_after = retry_after


class ConnectionFailedError(MapmillError):
    """No attempt received a complete response."""

    def __init__(self, message: str) -> None:
        super().__init__("CONNECTION_FAILED", message)


class WaitTimeoutError(MapmillError):
    """A wait exceeded its `timeout`. The run or batch continues on the server."""

    def __init__(self, message: str) -> None:
        super().__init__("WAIT_TIMEOUT", message)


class RunFailedError(MapmillError):
    """`runs.result` was called for a run that failed or was cancelled."""

    def __init__(self, run_id: str, code: str, message: str) -> None:
        super().__init__(code, message)
        self.run_id = run_id
