"""The seat that a model holds from game to game. The model reads the docstrings of its tools."""

import random
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ...agents.player import Player
from ...bridge.errors import InputError
from ...envs import plugins
from ...envs.adapters.text_state import clock
from ...envs.config import EnvConfig
from ...envs.results import Outcome
from ...evaluation.matches.match import Match
from ...evaluation.replays import index_link, write_index, write_page
from ...evaluation.results.adding import ResultsTable
from ..players import load_player
from .game import TextGame

_ENDINGS = {
    Outcome.WIN: "You won",
    Outcome.LOSS: "You lost",
    Outcome.DRAW: "You drew",
    Outcome.TIMEOUT: "You drew at the time limit",
    Outcome.FAILED: "You have no result",
}


class ModelSeat:
    """Each game in which the model acted leaves a replay, and a row in the `table` under its `name`."""

    def __init__(
        self,
        name: str,
        opponent: Player,
        config: EnvConfig,
        replays: Path,
        table: ResultsTable | None,
        note: Callable[[str], None],
    ) -> None:
        # A Player needs a Policy. This one only holds the model's place, and is never asked.
        self._player = Player(name, Player.bot("steady").policy)
        self._opponent, self._config, self._replays, self._table = opponent, config, replays, table
        self._note = note
        self._game: TextGame | None = None
        self._ending = "No game has begun."

    def new_game(
        self,
        opponent: str | None = None,
        map: str | None = None,
        faction: str | None = None,
        seed: int | None = None,
    ) -> str:
        """Begin a game, and return its first state. Leaving a game in which you have acted loses it.

        All arguments are optional. `opponent` is a player such as bot:idle, bot:blitz, bot:steady, bot:master
        or champion. `map` is a map's name, and `faction` is allies or soviet. The `seed` draws what is left
        out, so the same seed gives the same game.
        """
        rival, seed = self._rival(opponent), random.randrange(10**6) if seed is None else seed
        match = Match(self._player, rival, seed=seed, faction=faction or None)
        changes = match.config.model_dump(exclude_defaults=True) | ({"maps": map} if map else {})
        config = EnvConfig.parse(self._config.model_dump() | changes)
        seat = match.terms.seat_of(index := seed % 2)
        game = TextGame(config, match.terms.pairing(index, self._player, rival, config), seat)
        left = self.leave()
        self._game = game
        return f"{left}You play {rival.name} on {game.pairing.game.map}, with seed {seed}.\n{self.observe()}"

    def observe(self) -> str:
        """The state and the legal actions, or the last game's result. No time passes."""
        if self._game and not self._game.running:
            self.leave()
        return self._game.describe() if self._game else f"{self._ending}\nCall new_game to play."

    def act(self, action: str) -> str:
        """Take one legal action by its name, and return the next state in which you have a choice.

        To skip ahead, add a wait: "build_power wait 5" plays 5 steps, and "build_power wait", or just "wait",
        plays until something happens.
        """
        if self._game is None:
            raise InputError(self.observe())
        self._game.act(action)
        return self.observe()

    def leave(self) -> str:
        """End the game, if there is one, and save it. Returns a line on how it ended, or nothing."""
        game, self._game = self._game, None
        if game is None:
            return ""
        with closing(game):
            if game.running and not game.acted:
                return ""
            result, replay = game.finish()
        outcome, rival = result.outcomes[game.seat], game.pairing.names[1 - game.seat]
        cause = f" ({result.error})" * bool(result.error)
        self._ending = (
            f"The game is over. {_ENDINGS[outcome]} against {rival} after {clock(result.ticks)}{cause}."
        )
        self._replays.mkdir(parents=True, exist_ok=True)
        page = self._replays / f"game-{time.strftime('%Y%m%d-%H%M%S')}-{result.digest[:8]}.html"
        write_page(replay, page, index_link(page))
        if replay.orarep:
            page.with_suffix(".orarep").write_bytes(replay.orarep)
        self._ending += f" The replay is {page}"
        self._note(self._ending)
        if self._table and outcome.score is not None:
            self._table.add(self._player.name, rival, outcome.score, result.engine)
        write_index(self._replays)
        return f"{self._ending}\n"

    def _rival(self, name: str | None) -> Player:
        if not name or name == self._opponent.name:
            return self._opponent
        if plugins.is_plugin(name.strip().lower()):
            raise InputError("a py: opponent runs code, so only the user can name one, with --opponent")
        return load_player(name, note=self._note)
