"""The learner's part in a step: its references say what they would do, and then it chooses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...bridge.arrays import Array
from ...bridge.calls import Call, chain
from ...bridge.kernels import kernel
from ...envs.arena import Arena
from ...envs.faults import ask
from ...envs.policy import Observations, draw
from ...envs.spec import NOOP
from ...envs.turns import Turn, all_rows
from ..networks.inference import NetworkPolicy
from .rollout import RolloutRequest


class LearnersTurn:
    def __init__(
        self, request: RolloutRequest, arena: Arena, memories: Sequence[Array], luck: Array, ages: Array
    ) -> None:
        """`memories` are the learner's and then each reference's.

        A group's games share a seed. So `luck` [slot, the game's age], if it has columns, is added to the
        learner's random numbers, to make each game differ.
        """
        env, rows, self.memory = arena.env, 2 * arena.env.slots, memories[0]
        seen = all_rows(env, env.spec, self.memory)
        masks, randoms = seen.action_mask, seen.random
        actions, calls, turns = arena.actions.reshape(rows), list[Call](), []
        for player, memory in zip(request.references, memories[1:], strict=True):
            assert player.policy is not None
            answer = partial(_answer, arena, player.name)
            turns.append(
                turn := Turn(player.policy, replace(seen, memory=memory), np.zeros(rows, np.int64), answer)
            )
            calls.append(turn.call)
            if not isinstance(player.policy, NetworkPolicy):
                calls.append(Call(_be_sure, masks, turn.actions, turn.probabilities))
        self.references = [turn.probabilities for turn in turns]
        """Each reference's probabilities, [row, action]."""
        shifted = np.zeros_like(randoms)
        self._shift = Call(_shift, randoms, luck, ages, shifted)
        if request.policy is None:
            self.probabilities: Array = np.zeros(masks.shape, np.float32)
            noise = np.array([request.noise], float)
            calls.append(
                Call(_imitate, masks, randoms, self.references[0], noise, actions, self.probabilities)
            )
        else:
            answer = partial(_answer, arena, None)
            turns.append(turn := Turn(request.policy, replace(seen, random=shifted), actions, answer))
            self.probabilities = turn.probabilities
            calls += [self._shift, turn.call]
        self.call, self._waiting = chain(calls), [turn for turn in turns if turn.waits]
        self.waits, self.passes = bool(self._waiting), all(turn.passes for turn in self._waiting)

    def serve(self, rows: Array) -> None:
        self._shift(int(rows[0]), int(rows[-1]) + 1)
        for turn in self._waiting:
            turn.serve(rows)


def _answer(arena: Arena, name: str | None, turn: Turn, batch: Observations, rows: Array) -> Array:
    if not isinstance(turn.policy, NetworkPolicy):
        return ask(turn.policy, batch, name, lambda at: arena.game(rows[at]))
    actions, turn.probabilities[rows] = turn.policy.decide(batch)
    return actions


@kernel
def _shift(first: int, last: int, randoms: Array, luck: Array, ages: Array, shifted: Array) -> None:
    for row in range(first, last):
        age = ages[row // 2]
        for column in range(randoms.shape[1]):
            number = (
                randoms[row, column] + luck[row // 2, age] if age < luck.shape[1] else randoms[row, column]
            )
            shifted[row, column] = number - (number >= 1)


@kernel
def _be_sure(first: int, last: int, masks: Array, actions: Array, probabilities: Array) -> None:
    """A reference that is no network gives probability 1 to its action, or to `noop` if that is masked."""
    for row in range(first, last):
        for action in range(masks.shape[1]):
            probabilities[row, action] = 0
        probabilities[row, actions[row] if masks[row, actions[row]] else NOOP] = 1


@kernel
def _imitate(
    first: int,
    last: int,
    masks: Array,
    randoms: Array,
    taught: Array,
    noise: Array,
    actions: Array,
    probabilities: Array,
) -> None:
    """Do as the teacher would, but take a legal action at random at the rate `noise[0]`."""
    for row in range(first, last):
        legal = 0
        for action in range(masks.shape[1]):
            legal += masks[row, action]
        for action in range(masks.shape[1]):
            chance = noise[0] * masks[row, action] / legal
            probabilities[row, action] = np.float32(1 - noise[0]) * taught[row, action] + chance
        actions[row] = draw(probabilities[row], randoms[row, randoms.shape[1] - 1])
