"""One game that waits for a model's replies."""

from dataclasses import replace

import numpy as np

from ...bridge.errors import InputError
from ...bridge.openra.engine import OpenRAEngine
from ...envs.adapters.text_replies import MEMORY_SIZE, is_due, read_reply
from ...envs.adapters.text_state import describe
from ...envs.arena import Arena, PolicyError, by_seat
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.results import GameResult, Outcome
from ...envs.spec import NOOP
from ...evaluation.matches.executor import Pairing, check_players
from ...evaluation.replays import Recorder, Replay


class TextGame:
    """Between calls, it has ended or stands at a step in which a TextPolicy would ask its model."""

    def __init__(self, config: EnvConfig, pairing: Pairing, seat: int) -> None:
        """The model has `seat`, and the Policy that `pairing` names for that seat is not used."""
        check_players(pairing.players, config)
        self.pairing, self.seat, self.acted = pairing, seat, False
        self._env = BatchEnv(config, slots=1, spec="v1")
        self._arena, self._recorder = Arena(self._env), Recorder()
        self._fault: str | None = None
        """What went wrong in the opponent's code. The game then has no result."""
        self._memory = np.zeros((1, MEMORY_SIZE), np.float32)
        self._features, self._mask = self._env.observation[:, seat], self._env.action_mask[:, seat]
        policies = by_seat(seat, None, pairing.players[1 - seat].policy)
        try:
            self._arena.start(0, replace(pairing.fixture(), policies=policies))
            self._recorder.watch(0, 0, self._arena)
            self._skip()
        except BaseException:
            self.close()
            raise

    @property
    def running(self) -> bool:
        return bool(self._env.running[0])

    def describe(self) -> str:
        return describe(self._features[0], self._mask[0])

    def act(self, text: str) -> None:
        """Play on until the model's next choice. A wrong reply is refused, and no time passes."""
        reply = read_reply(text)
        if reply is None or not self._mask[0, reply.action]:
            names = self._env.spec.actions
            problem = (
                f"{names[reply.action]} is not legal now" if reply else f"{text!r:.80} is not one action"
            )
            legal = ", ".join(names[each] for each in np.flatnonzero(self._mask[0]).tolist())
            raise InputError(f"{problem}; the legal actions are: {legal}")
        self.acted = True
        reply.remember(self._memory[0])
        self._step(reply.action)
        self._skip()

    def finish(self) -> tuple[GameResult, Replay]:
        """The result and the replay. If the game is still running, the model has lost it."""
        resigned, self._env.running[0] = self.running, False
        result, engine, names = self._env.result(0), self._env.engine, self.pairing.names
        if resigned:
            result = replace(result, outcomes=by_seat(self.seat, Outcome.LOSS, Outcome.WIN))
        if self._fault:
            result = replace(result, outcomes=(Outcome.FAILED, Outcome.FAILED), error=self._fault)
        orarep = engine.replay(0, names) if isinstance(engine, OpenRAEngine) else None
        return result, replace(self._recorder.finish(0, result, names), orarep=orarep)

    def close(self) -> None:
        self._env.close()

    def _skip(self) -> None:
        while self.running and not is_due(self._features, self._mask, self._memory)[0]:
            self._step(NOOP)

    def _step(self, action: int) -> None:
        self._arena.actions[0, self.seat] = action
        try:
            self._arena.step()
        except PolicyError as error:
            self._fault, self._env.running[0] = str(error).partition("\n")[0], False
        else:
            self._recorder.watch(0, 0, self._arena)
