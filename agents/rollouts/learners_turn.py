"""The learner's part in a step, as a compiled turn: ask the references, choose, and write it all down."""

import numpy as np

from ...bridge.arrays import Array
from ...bridge.calls import Call, make_with
from ...bridge.kernels import helper, kernel
from ...envs.batch import BatchEnv
from ..turns import draw, turn_of
from .buffer import Buffer
from .references import References
from .rollout import RolloutRequest


def learners_turn(
    request: RolloutRequest, env: BatchEnv, asker: References, memory: Array, luck: Array, buffer: Buffer
) -> Call:
    """`luck` [slot, step] is added to the learner's random numbers. It has no columns outside of groups."""
    rows, actions = 2 * env.slots, env.action_mask.shape[2]
    observations, masks, randoms, potentials = (
        each.reshape(rows, -1) for each in (env.observation, env.action_mask, env.random, env.potentials)
    )
    references, shifted = np.zeros((len(request.references), actions), np.float32), np.zeros_like(randoms)
    if request.policy is None:
        probabilities: Array = np.zeros(actions)
        choice = Call(
            _imitate, 0, 0, masks, randoms, references, np.array([request.noise], np.float64), probabilities
        )
    else:
        probabilities = np.zeros(actions, np.float32)
        choice = turn_of(request.policy, env, memory, random=shifted, probabilities=probabilities[None])
    turns = [Call(_shift, 0, 0, randoms, luck, shifted), *asker.turns(request.references, env, references)]
    seen = observations, masks, potentials, references, probabilities
    return Call(_learn_from, 0, 0, [*turns, choice], *seen, *buffer.columns())


@kernel
def _learn_from(
    row: int,
    step: int,
    turns: Array,
    observations: Array,
    masks: Array,
    potentials: Array,
    references: Array,
    probabilities: Array,
    kept_observations: Array,
    kept_masks: Array,
    kept_privileged: Array,
    kept_actions: Array,
    kept_probabilities: Array,
    kept_references: Array,
    used: Array,
) -> int:
    """Take the `turns` and record the step. The last turn is the learner's, and chooses the action."""
    action = 0
    for index in range(len(turns)):
        action = make_with(turns[index], row, step)
    _copy(observations[row], kept_observations[row, step])
    _copy(masks[row], kept_masks[row, step])
    if kept_privileged.shape[2]:
        privileged, features = kept_privileged[row, step], observations.shape[1]
        _copy(observations[row ^ 1], privileged)
        _copy(potentials[row], privileged[features:])
        _copy(potentials[row ^ 1], privileged[features + potentials.shape[1] :])
    for index in range(len(references)):
        _copy(references[index], kept_references[row, step, index])
    kept_actions[row, step], kept_probabilities[row, step], used[row, step] = (
        action,
        probabilities[action],
        True,
    )
    return action


@kernel
def _shift(row: int, step: int, randoms: Array, luck: Array, shifted: Array) -> None:
    for column in range(randoms.shape[1]):
        number = randoms[row, column] + luck[row // 2, step] if luck.shape[1] else randoms[row, column]
        shifted[row, column] = number - (number >= 1)


@kernel
def _imitate(
    row: int, step: int, masks: Array, randoms: Array, references: Array, noise: Array, probabilities: Array
) -> int:
    legal = 0
    for action in range(len(probabilities)):
        legal += masks[row, action]
    for action in range(len(probabilities)):
        probabilities[action] = (
            np.float32(1 - noise[0]) * references[0, action] + noise[0] * masks[row, action] / legal
        )
    return draw(probabilities, randoms[row, randoms.shape[1] - 1])


@helper
def _copy(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]
