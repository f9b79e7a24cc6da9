"""Request logic does no I/O. It yields these steps, and a blocking or async driver runs them."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import httpx


@dataclass
class Send:
    """Closes the previous response, and returns the next once its headers have arrived."""

    request: httpx.Request


class Read:
    """Returns the next chunk of the response's body, or None at its end."""


@dataclass
class Sleep:
    seconds: float


@dataclass
class Emit[T]:
    """Yields an item to the caller's iterator."""

    item: T


type Effect = Send | Read | Sleep

type Steps[T] = Generator[Effect, Any, T]
"""The steps of a call that returns a T."""

type ItemSteps[T] = Generator[Effect | Emit[T], Any]
"""The steps of an iterator that yields items of type T."""


def emit_result[T](steps: Steps[T]) -> ItemSteps[T]:
    yield Emit((yield from steps))
