"""Descriptors that expose one generator method as both a blocking and an async method."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from functools import wraps
from typing import Any, Concatenate, overload

from ._drivers import AsyncDriver, BlockingDriver, Driver
from ._steps import ItemSteps, Steps
from ._transport import Transport


class Resource[D: Driver]:
    def __init__(self, transport: Transport, driver: D) -> None:
        self._transport = transport
        self._driver = driver


class Call[**P, T]:
    """Decorates a method that returns one result."""

    def __init__(self, method: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        self._method = method

    @overload
    def __get__(self, owner: Resource[BlockingDriver], cls: type) -> Callable[P, T]: ...
    @overload
    def __get__(
        self, owner: Resource[AsyncDriver], cls: type
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, owner: Any, cls: type) -> Any:
        return _bind(self._method, owner, "call")


class Iterate[**P, T]:
    """Decorates a method that yields items one by one."""

    def __init__(self, method: Callable[Concatenate[Any, P], ItemSteps[T]]) -> None:
        self._method = method

    @overload
    def __get__(self, owner: Resource[BlockingDriver], cls: type) -> Callable[P, Generator[T]]: ...
    @overload
    def __get__(
        self, owner: Resource[AsyncDriver], cls: type
    ) -> Callable[P, AsyncGenerator[T]]: ...
    def __get__(self, owner: Any, cls: type) -> Any:
        return _bind(self._method, owner, "iterate")


def _bind(method: Callable[..., Any], owner: Any, driver_method_name: str) -> Callable[..., Any]:
    if owner is None:
        return method
    create_steps = method.__get__(owner)
    drive = getattr(owner._driver, driver_method_name)

    @wraps(create_steps)
    def run_steps(*args: Any, **kwargs: Any) -> Any:
        return drive(create_steps(*args, **kwargs))

    return run_steps
