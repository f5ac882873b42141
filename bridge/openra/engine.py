"""The Engine that plays on the user's own OpenRA."""

import base64
import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine import STOCK_BOTS, Game, Rules, check_handicap
from ..errors import EngineError, InputError, unknown
from ..frame import FRAME
from ..maps import GameMap
from ..orders import MAX_ORDERS, ORDERS
from ..units import KINDS, MODELLED, NAMES
from .art import Art, read_art
from .catalog import read_catalog
from .install import Install, content_hash, find_install
from .layout import REPLY, SEATS, SECONDS
from .process import Worker, host_config, openra_launch
from .slot import Slot
from .worker import Message

__all__ = ["OpenRAEngine"]

VERSION = 3
"""The host's version. Raise it whenever a game on the same install could take another course."""


def engine_build(install: Install, art: Art) -> str:
    return f"openra-{VERSION}+{content_hash(install)[:12]}{art.mark}"


def short_name(player: str) -> str:
    """OpenRA shows 16 characters of a name, and drops `:` and `@`. `runs/a@main-007` is `main-007`."""
    return re.split(r"[@/\\]", player.rstrip("/\\"))[-1].rpartition(":")[2] or "agent"


class OpenRAEngine:
    """Each slot is a process, as OpenRA plays one game at a time. At most `workers` of them step at once.

    `all_traits` keeps the traits that only draw, which is slower and plays the same games.
    """

    def __init__(self, rules: Rules, slots: int, workers: int = 1, *, all_traits: bool = False) -> None:
        if slots < 1 or workers < 1:
            raise InputError(f"an engine needs at least one slot and one worker, not {slots} and {workers}")
        if rules.randomisation:
            raise InputError("randomisation is for the simulator; OpenRA plays by its own rules")
        install = find_install()
        self.art = read_art(install)
        launch, config = openra_launch(install), host_config(rules, all_traits, self.art.frames)
        self._catalog = read_catalog(install)
        self._build = engine_build(install, self.art)
        self._slots = [Slot(lambda: Worker(launch, config)) for _ in range(slots)]
        self._workers = workers
        self._staged = [False] * slots
        self._threads = ThreadPoolExecutor(workers, "openra")
        self.frames = np.zeros((slots, SEATS), FRAME)
        self.orders = np.zeros((slots, SEATS), ORDERS)
        self.seconds = np.zeros(slots, SECONDS)
        """The time that each slot's host spent on its last step."""

    @property
    def build(self) -> str:
        return self._build

    def load_map(self, name: str) -> GameMap:
        return self._catalog.find(name).map

    def start(self, slot: int, game: Game) -> None:
        self._refuse_a_fork()
        description = json.dumps(self._describe(game)).encode()
        # Slots are usually started in turn, so the next ones can load OpenRA meanwhile.
        for ahead in self._slots[slot : slot + self._workers]:
            ahead.worker()
        self.orders["length"][slot], self._staged[slot] = 0, bool(game.placements)
        self._store(slot, self._slots[slot].start(description))

    def step(self, active: NDArray[np.bool_]) -> dict[int, str]:
        self._refuse_a_fork()
        slots = np.flatnonzero(active).tolist()
        run = map if min(len(slots), self._workers) <= 1 else self._threads.map
        causes = list(run(self._step, slots))
        return {slot: cause for slot, cause in zip(slots, causes, strict=True) if cause is not None}

    def census(self, slot: int) -> Counter[str]:
        """The actors and orders of the slot's game so far, counted by OpenRA's names for them."""
        self._refuse_a_fork()
        return Counter(json.loads(self._slots[slot].ask(Message.CENSUS)))

    def replay(self, slot: int, names: tuple[str, str]) -> bytes | None:
        """The slot's game so far as an `.orarep` file, with these names for the seats.

        None if a real client could not play it: without the content that `art` is read from, if the game
        has placements, or if it failed.
        """
        self._refuse_a_fork()
        if not self.art.frames or self._staged[slot] or not self._slots[slot].playing:
            return None
        request = json.dumps([short_name(name) for name in names]).encode()
        return base64.b64decode(self._slots[slot].ask(Message.REPLAY, request))

    def pid(self, slot: int) -> int:
        """The process id of the slot's worker."""
        return self._slots[slot].worker().pid

    def close(self) -> None:
        # The threads stop first, because one whose worker is closed in mid-step would start another.
        self._threads.shutdown(cancel_futures=True)
        for slot in self._slots:
            slot.close()

    def _refuse_a_fork(self) -> None:
        if any(slot.inherited for slot in self._slots):
            raise InputError(
                "these OpenRA games belong to the process that forked this one; make a new env here"
            )

    def _step(self, slot: int) -> str | None:
        if not self._slots[slot].playing:
            return "the slot holds no game"
        orders = self.orders[slot]
        lengths = orders["length"].clip(0, MAX_ORDERS)
        items = orders["items"]
        given = b"".join(
            length.tobytes() + items[seat, :length].tobytes() for seat, length in enumerate(lengths)
        )
        orders["length"] = 0
        try:
            self._store(slot, self._slots[slot].step(given))
        except EngineError as error:
            return str(error)
        return None

    def _store(self, slot: int, reply: bytes) -> None:
        # The copy is made as bytes, because numpy would copy the records slowly, field by field.
        data = np.frombuffer(reply, np.uint8)
        self.frames[slot].view(np.uint8)[:] = data[: REPLY["frames"].itemsize]
        self.seconds[slot : slot + 1].view(np.uint8)[:] = data[-SECONDS.itemsize :]

    def _describe(self, game: Game) -> dict[str, Any]:
        installed = self._catalog.find(game.map)
        if not 0 <= game.seed < 2**31:
            raise InputError(f"a game's seed is from 0 to 2**31 - 1, not {game.seed}")
        for seat in game.seats:
            check_handicap(seat.handicap)
            if seat.stock_bot not in (None, *STOCK_BOTS):
                raise unknown("OpenRA bot", str(seat.stock_bot), STOCK_BOTS)
        width, height = installed.map.width, installed.map.height
        for each in game.placements:
            if each.seat not in range(SEATS) or each.kind not in range(KINDS) or not MODELLED[each.kind]:
                raise InputError(f"{each} needs seat 0 or 1 and a kind from the roster")
            if not (0 <= each.x < width and 0 <= each.y < height):
                raise InputError(f"{each} is off {installed.map.name}, which is {width} by {height} cells")
        return {
            "map": installed.file,
            "seed": int(game.seed),
            "seats": [asdict(seat) for seat in game.seats],
            "placements": [
                {"seat": int(each.seat), "actor": NAMES[each.kind], "x": int(each.x), "y": int(each.y)}
                for each in game.placements
            ],
        }
