"""A ModelSeat as an MCP server."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, redirect_stdout
from functools import wraps
from inspect import getdoc

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from ...bridge.errors import EngineError, InputError
from ...envs.adapters.text_replies import RULES
from ..files.version import code_version
from .seat import ModelSeat

_HOW = "Call new_game, and then act until the game is over. The game waits for you."


def make_server(seat: ModelSeat) -> MCPServer:
    # One thread plays, so calls take turns, and the server can still answer pings during a long one.
    thread = ThreadPoolExecutor(1, "game")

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
            try:
                yield
            finally:
                thread.submit(seat.leave).result()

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
