"""A player in an ordinary OpenRA multiplayer game, against a person or anything else that joins."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from ...agents.player import Player
from ...bridge.engine import Game, Rules
from ...bridge.errors import InputError
from ...bridge.maps import TUNING_MAPS
from ...bridge.openra.network.engine import NetworkEngine, Start, lobby_faction
from ...bridge.openra.network.venue import Venue
from ...envs.arena import Arena, Fixture, by_seat
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.results import Outcome

__all__ = ["NetworkGame", "NetworkResult", "Venue"]


@dataclass(frozen=True)
class NetworkResult:
    outcome: Outcome
    """The agent's outcome. It is `failed` if the game was cut short, and `error` then says why."""
    ticks: int
    in_sync: bool
    replay: Path | None
    player: str
    opponent: str
    map: str
    handicaps: tuple[int, int]
    """The agent's handicap, then the opponent's."""
    error: str | None
    country: str = ""
    """The country that the agent played."""
    forfeit: bool = False
    """Whether the agent won because its opponent left."""
    departures: tuple[str, ...] = ()
    """Each way in which the game differed from a league game. A game with any should not be rated."""

    def to_json(self) -> dict[str, Any]:
        """What `play --json` prints."""
        return vars(self) | {"outcome": self.outcome.value, "replay": self.replay and str(self.replay)}


class NetworkGame:
    """`NetworkGame(player, Venue.host()).play()` plays one game, and leaves.

    `map` is the first map of a hosted lobby. When joining, it is a map file that the lobby may choose. The
    `.orarep` goes into the folder `replays`. `on_line` is given the chat and the server's messages.
    `faction` is `allies`, `soviet` or a country. Without it the lobby draws one.
    """

    def __init__(
        self,
        player: Player,
        venue: Venue,
        map: str | os.PathLike[str] | None = None,
        replays: str | os.PathLike[str] = ".",
        on_line: Callable[[str], None] = lambda _: None,
        faction: str | None = None,
    ) -> None:
        if player.stock_bot:
            raise InputError(f"{player.name} is OpenRA's own; add it to a slot of any lobby instead")
        self.player, self.venue, self._replays, self._on_line = player, venue, Path(replays), on_line
        self._faction = None if faction is None else lobby_faction(faction)
        first = map or (TUNING_MAPS[0] if venue.hosting else None)
        pace = {"decision_ticks": player.rules.get("decision_ticks", Rules.decision_ticks)}
        self._config = EnvConfig.parse({"engine": "openra", "maps": first or (), **pace})
        self.map = self._config.maps[0] if first else None
        self.result: NetworkResult | None = None
        """Set once a game that began has ended, even if `play` is interrupted."""

    def play(self, on_lobby: Callable[[Venue], None] = lambda _: None) -> NetworkResult:
        """Play the game. `on_lobby` is called once the agent has joined. Errors in the lobby are raised."""
        engine, start = NetworkEngine(Rules(self._config.decision_ticks), self._on_line), None
        try:
            with closing(engine):
                if engine.art.problem:
                    self._on_line(f"warning: {engine.art.problem}")
                self._check_replays()
                self._warm_up()
                on_lobby(engine.enter(self.venue, self.player.name, self.map, self._faction))
                self._play(engine, start := engine.wait_for_start())
                engine.finish()
        finally:
            if start:
                self.result = self._result(engine, start)
        assert self.result
        return self.result

    def _check_replays(self) -> None:
        try:
            self._replays.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=self._replays).close()
        except OSError as error:
            raise InputError(f"cannot save a replay in {self._replays}: {error.strerror}") from None

    def _warm_up(self) -> None:
        """Compile the commander now. That can take a minute, and a real game would not wait."""
        with BatchEnv(self._config, 1, spec=self.player.spec) as env:
            arena = Arena(env)
            arena.start(0, self._fixture(Game(self._config.map_pool[0], 0), 0))
            arena.step()

    def _fixture(self, game: Game, seat: int) -> Fixture:
        return Fixture(
            game, by_seat(seat, self.player.policy, None), names=by_seat(seat, self.player.name, None)
        )

    def _play(self, engine: NetworkEngine, start: Start) -> None:
        env = BatchEnv(self._config, 1, engine=engine, spec=self.player.spec)
        # The features go on counting down to the limit that the agent trained with, but the game has none.
        env.config = env.config.model_copy(update={"max_ticks": 2**30})
        arena = Arena(env)
        arena.start(0, self._fixture(start.game, start.seat))
        while not engine.frames["lost"].any() and engine.ending is None:
            arena.step()

    def _result(self, engine: NetworkEngine, start: Start) -> NetworkResult:
        own, other = (engine.frames[0, seat] for seat in (start.seat, 1 - start.seat))
        ending = engine.finish()
        if ending.error or not (own["lost"] or other["lost"]):
            outcome = Outcome.FAILED
        else:
            outcome = Outcome.WIN if own["won"] else Outcome.LOSS if other["won"] else Outcome.DRAW
        replay = None
        if engine.replay:
            replay = self._replays.resolve() / f"play-{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.orarep"
            replay.write_bytes(engine.replay)
        handicaps = start.game.seats[start.seat].handicap, start.game.seats[1 - start.seat].handicap
        names = self.player.name, start.opponent, start.title
        return NetworkResult(
            outcome,
            int(own["tick"]),
            ending.in_sync,
            replay,
            *names,
            handicaps,
            ending.error,
            start.country,
            engine.forfeit and outcome is Outcome.WIN,
            start.departures,
        )
