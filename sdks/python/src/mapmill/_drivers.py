"""The only code that differs between the blocking client and the async one."""

import time
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import AsyncExitStack, ExitStack
lazy import asyncio

import httpx

from ._steps import Effect, Emit, ItemSteps, Read, Send, Sleep, Steps, emit_result

type Driver = BlockingDriver | AsyncDriver


class BlockingDriver:
    def __init__(self, http: httpx.Client) -> None:
        self.http = http

    def call[T](self, steps: Steps[T]) -> T:
        [result] = self.iterate(emit_result(steps))
        return result

    def iterate[T](self, steps: ItemSteps[T]) -> Generator[T]:
        outcome: object = None
        body: Iterator[bytes] = iter(())
        with ExitStack() as open_response:
            while (step := _advance(steps, outcome)) is not None:
                outcome = None
                try:
                    match step:
                        case Send(request):
                            open_response.close()
                            outcome = self.http.send(request, stream=True, follow_redirects=False)
                            open_response.callback(outcome.close)
                            body = outcome.iter_bytes()
                        case Read():
                            outcome = next(body, None)
                        case Sleep(seconds):
                            time.sleep(seconds)
                        case Emit(item):
                            yield item
                except httpx.RequestError as error:
                    outcome = error


class AsyncDriver:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self.http = http

    async def call[T](self, steps: Steps[T]) -> T:
        [result] = [item async for item in self.iterate(emit_result(steps))]
        return result

    async def iterate[T](self, steps: ItemSteps[T]) -> AsyncGenerator[T]:
        outcome: object = None
        body: AsyncIterator[bytes]
        async with AsyncExitStack() as open_response:
            while (step := _advance(steps, outcome)) is not None:
                outcome = None
                try:
                    match step:
                        case Send(request):
                            await open_response.aclose()
                            outcome = await self.http.send(
                                request, stream=True, follow_redirects=False
                            )
                            open_response.push_async_callback(outcome.aclose)
                            body = outcome.aiter_bytes()
                        case Read():
                            outcome = await anext(body, None)
                        case Sleep(seconds):
                            await asyncio.sleep(seconds)
                        case Emit(item):
                            yield item
                except httpx.RequestError as error:
                    outcome = error


def _advance[T](steps: ItemSteps[T], outcome: object) -> Effect | Emit[T] | None:
    try:
        return steps.throw(outcome) if isinstance(outcome, Exception) else steps.send(outcome)
    except StopIteration:
        return None
