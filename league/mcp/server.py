"""A ModelSeat as an MCP server."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager, redirect_stdout
from functools import wraps
from inspect import getdoc
from threading import Thread

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from ...bridge.errors import EngineError, InputError
from ...envs.adapters.text_replies import RULES
from ..files.version import code_version
from .seat import ModelSeat

_HOW = "Call new_game, and then act until the game is over. The game waits for you."


def serve(seat: ModelSeat) -> None:
    """Serve on standard input and output until the client hangs up, or until Ctrl-C. Then save the game."""
    # One thread plays, so calls take turns, and the server can still answer pings during a long one.
    with ThreadPoolExecutor(1, "game") as thread:
        # The SDK cannot be interrupted while it waits for input, so it gets a thread that can be left behind.
        server = Thread(target=make_server(seat, thread).run, name="mcp", daemon=True)
        try:
            server.start()
            server.join()
        finally:
            thread.submit(seat.leave).result()


def make_server(seat: ModelSeat, thread: Executor) -> MCPServer:
    def in_turn(method: Callable[..., str]) -> Callable[..., Awaitable[str]]:
        @wraps(method)
        async def tool(**arguments: object) -> str:
            try:
                return await asyncio.wrap_future(thread.submit(method, **arguments))
            except (InputError, EngineError, OSError) as error:
                raise ToolError(str(error)) from None

        return tool

    @asynccontextmanager
    async def lifespan(_: MCPServer) -> AsyncIterator[None]:
        # The SDK has taken standard output for the protocol by now, and an opponent's code may print.
        with redirect_stdout(sys.stderr):
            yield

    server = MCPServer(
        "openra-league",
        instructions=f"{RULES} {_HOW}",
        version=code_version(),
        lifespan=lifespan,
        log_level="WARNING",
    )
    for method in (seat.new_game, seat.observe, seat.act):
        server.add_tool(in_turn(method), description=getdoc(method), structured_output=False)
    return server
