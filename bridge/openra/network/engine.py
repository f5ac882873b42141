"""The Engine of one network game, whose lobby decides the map and the seats."""

import base64
import json
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import raw
from ...engine import Game, Rules, Seat
from ...errors import EngineError, InputError, unknown
from ...frame import FRAME
from ...maps import GameMap, map_name
from ...orders import MAX_ORDERS, ORDERS
from ..art import read_art
from ..catalog import read_catalog, unpack_map
from ..engine import engine_build, short_name
from ..install import find_install
from ..layout import SEATS
from ..map_files import stock_folder, user_map_folders
from ..process import Worker, host_config, openra_launch
from ..worker import Message
from .venue import Venue

_SPEEDUP = "OPENRA_LEAGUE_TEST_SPEEDUP"
_ELSEWHERE = "remote"
"""The opponent's `stock_bot`, which tells an env that the engine plays that seat."""
_FACTIONS = {
    "allies": "RandomAllies",
    "soviet": "RandomSoviet",
    **{country: country for country in ("england", "france", "germany", "russia", "ukraine")},
}
"""The lobby's name for each side and country."""


def lobby_faction(name: str) -> str:
    """The lobby's name for a side, such as `allies`, or for a country."""
    if (key := name.strip().lower()) not in _FACTIONS:
        raise unknown("faction", name, _FACTIONS)
    return _FACTIONS[key]


@dataclass(frozen=True)
class Start:
    """The game that the lobby settled on."""

    game: Game
    seat: int
    """The agent's seat."""
    opponent: str
    """The opponent's lobby name, or `openra:NAME` for a stock bot."""
    title: str
    country: str
    """The country that the agent plays."""
    departures: tuple[str, ...]
    """Each way in which the game differs from a league game, such as `Crates is Enabled, not Disabled`."""


@dataclass(frozen=True)
class Ending:
    error: str | None
    """Why the game has no result."""
    refused: bool
    """Whether the cause is the user's input or setup."""
    in_sync: bool


class NetworkEngine:
    """One slot, in which the game runs in real time whether or not it is stepped.

    `step` sends the agent's orders and waits for its next Frame. The opponent's Frame has only the tick
    and the result. `on_line` is given each line of the chat, and each message of the server.
    """

    def __init__(self, rules: Rules, on_line: Callable[[str], None]) -> None:
        self._install, self._on_line = find_install(), on_line
        self.art = read_art(self._install)
        if not self.art.frames:
            raise InputError(str(self.art.problem))
        self.frames, self.orders = np.zeros((1, SEATS), FRAME), np.zeros((1, SEATS), ORDERS)
        self.ending: Ending | None = None
        self.replay: bytes | None = None
        """The `.orarep` file, once the engine is closed, if a game began."""
        self.forfeit = False
        """Whether the opponent lost by leaving the game."""
        self._port: int | None = None
        self._start: Start | None = None
        self._frame: bytes | None = None
        self._connected = self._beaten = False
        # OpenRA saves its settings and its replay in this folder.
        self._support = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        launch = openra_launch(self._install, Path(self._support.name))
        self._worker = Worker(launch, host_config(rules, frames=self.art.frames, network=True))
        # Ctrl-C must not cut a call short, which would end the worker before it has saved the replay.
        self._caller = ThreadPoolExecutor(1, "openra")
        self._news: list[dict[str, Any]] = []

    @property
    def build(self) -> str:
        return engine_build(self._install, self.art)

    def enter(self, venue: Venue, player: str, map: str | None, faction: str | None) -> Venue:
        """Open or join the lobby, and return the venue with its port. `faction` is from `lobby_faction`."""
        folders = stock_folder(self._install), *user_map_folders(self._install)
        request = {
            "host": venue.hosting,
            "address": venue.address,
            "port": venue.port,
            "password": venue.password,
            "name": f"(bot) {short_name(player)}",
            "map": map and read_catalog(self._install).find(map).file,
            "map_folders": [str(folder) for folder in folders],
            "faction": faction,
            "speedup": int(os.environ.get(_SPEEDUP, 1)),
        }
        self._connected = True
        self._call(Message.CONNECT, json.dumps(request).encode())
        while self._port is None:
            self._hear_in_lobby()
        return replace(venue, port=self._port)

    def wait_for_start(self) -> Start:
        while self._start is None:
            self._hear_in_lobby()
        return self._start

    def load_map(self, name: str) -> GameMap:
        return self._map

    def start(self, slot: int, game: Game) -> None:
        """Wait for the first Frame. The lobby has already started `game`."""
        self._next_frame()

    def step(self, active: NDArray[np.bool_]) -> dict[int, str]:
        orders = self.orders[0, self.wait_for_start().seat]
        given = orders["items"][: min(int(orders["length"]), MAX_ORDERS)].tobytes()
        self.orders["length"] = 0
        if self.ending is None:
            self._call(Message.GIVE, base64.b64encode(given))
        return {} if self._next_frame() else {0: str(self.ending and self.ending.error)}

    def finish(self) -> Ending:
        """Wait until the client has left the game."""
        while self.ending is None:
            self._hear()
        return self.ending

    def close(self) -> None:
        try:
            if self._connected and self.ending is None:
                self._call(Message.LEAVE)
                self.finish()
            for path in Path(self._support.name).rglob("*.orarep"):
                self.replay = path.read_bytes()
        finally:
            self._worker.close()
            self._caller.shutdown()
            self._support.cleanup()

    def _call(self, message: Message, payload: bytes = b"") -> None:
        def call() -> None:
            self._news += json.loads(self._worker.call(message, payload) or b"[]")

        try:
            self._caller.submit(call).result()
        except EngineError as error:
            self.ending = Ending(str(error), refused=False, in_sync=True)

    def _hear_in_lobby(self) -> None:
        if self.ending:
            raise (InputError if self.ending.refused else EngineError)(self.ending.error)
        self._hear()

    def _hear(self) -> None:
        self._call(Message.POLL)
        while self._news:
            match (news := self._news.pop(0))["what"]:
                case "line":
                    self._on_line(news["text"])
                case "lobby":
                    self._port = news["port"]
                case "started":
                    self._begin(news)
                case "frame":  # an agent that is late sees only the newest
                    self._frame = base64.b64decode(news["bytes"])
                    self._beaten, self.forfeit = news["opponent_lost"], news["forfeit"]
                case "ended":
                    self.ending = Ending(news["error"], news["refused"], news["in_sync"])

    def _begin(self, news: dict[str, Any]) -> None:
        own, title = news["seat"], news["map"]["title"]
        self._map = unpack_map(news["map"], map_name(title)).map
        first, second = (
            Seat(each["faction"], each["handicap"], None if seat == own else _ELSEWHERE, news["latency"])
            for seat, each in enumerate(news["players"])
        )
        other = news["players"][1 - own]
        opponent = f"openra:{other['bot']}" if other["bot"] else other["name"]
        game = Game(self._map.name, news["seed"], (first, second))
        self._start = Start(game, own, opponent, title, news["country"], tuple(news["departures"]))

    def _next_frame(self) -> bool:
        while self._frame is None and self.ending is None:
            self._hear()
        if self._frame is None:
            return False
        seat, frames = self.wait_for_start().seat, self.frames[0]
        raw(frames[seat : seat + 1])[:] = np.frombuffer(self._frame, np.uint8)
        own, other, self._frame = frames[seat], frames[1 - seat], None
        other["tick"], other["won"], other["lost"] = (
            own["tick"],
            own["lost"] and not self._beaten,
            self._beaten,
        )
        return True
