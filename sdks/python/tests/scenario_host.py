"""Executes the commands that test/services/sdk sends as JSON lines, and prints each result.

The TypeScript SDK's scenarios thus run unchanged against both Python clients.
"""

import asyncio
import inspect
import json
import pickle
import sys
from collections.abc import AsyncGenerator
from functools import reduce
from typing import Any

from mapmill import AsyncMapmillClient, MapmillClient, MapmillError

CLIENTS = {"blocking": MapmillClient, "async": AsyncMapmillClient}
CLIENT = CLIENTS[sys.argv[1]]
iterators: list[Any] = []
clients: dict[str, Any] = {}


async def read_next_item(iterator: Any) -> Any:
    return (
        await anext(iterator, None)
        if isinstance(iterator, AsyncGenerator)
        else next(iterator, None)
    )


async def execute_command(command: dict[str, Any]) -> dict[str, Any]:
    if "iterator" in command:
        item = await read_next_item(iterators[command["iterator"]])
        return {"value": list(item) if isinstance(item, bytes) else item}

    name = json.dumps(command["client"])
    clients[name] = clients.get(name) or CLIENT(**command["client"])
    method = reduce(getattr, command["path"], clients[name])
    result = method(*command["args"], **command["options"])
    if inspect.isgenerator(result) or inspect.isasyncgen(result):
        iterators.append(result)
        return {"value": len(iterators) - 1}
    return {"value": await result if CLIENT is AsyncMapmillClient else result}


async def main() -> None:
    while line := await asyncio.to_thread(sys.stdin.readline):
        try:
            reply = await execute_command(json.loads(line))
        except MapmillError as raised:
            # Errors must survive pickling, as in a process pool.
            error = pickle.loads(pickle.dumps(raised))
            reply = {"error": {**vars(error), "name": type(error).__name__, "message": str(error)}}
        print(json.dumps(reply), flush=True)


asyncio.run(main())
