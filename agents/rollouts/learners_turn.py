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
    request: RolloutRequest, env: BatchEnv, references: References, memory: Array, luck: Array, buffer: Buffer
) -> Call:
    """`luck` is [slot, step], and has no columns unless it is to shift the learner's random numbers."""
    rows, actions = 2 * env.slots, env.action_mask.shape[2]
    observations, masks, randoms, potentials = (
        each.reshape(rows, -1) for each in (env.observation, env.action_mask, env.random, env.potentials)
    )
    advice, shifted = np.zeros((len(request.references), actions), np.float32), np.zeros_like(randoms)
    if request.policy is None:
        chances: Array = np.zeros(actions)
        choice = Call(_imitate, 0, 0, masks, randoms, advice, np.array([request.noise], np.float64), chances)
    else:
        chances = np.zeros(actions, np.float32)
        choice = turn_of(request.policy, env, memory, random=shifted, chances=chances[None])
    turns = [Call(_shift, 0, 0, randoms, luck, shifted), *references.turns(request.references, env, advice)]
    seen = observations, masks, potentials, advice, chances
    return Call(_learn_from, 0, 0, [*turns, choice], *seen, *buffer.columns())


@kernel
def _learn_from(
    row: int,
    step: int,
    turns: Array,
    observations: Array,
    masks: Array,
    potentials: Array,
    advice: Array,
    chances: Array,
    kept_observations: Array,
    kept_masks: Array,
    kept_unseen: Array,
    kept_actions: Array,
    kept_chances: Array,
    kept_advice: Array,
    used: Array,
) -> int:
    """The last of the `turns` is the one that counts."""
    action = 0
    for index in range(len(turns)):
        action = make_with(turns[index], row, step)
    _copy(observations[row], kept_observations[row, step])
    _copy(masks[row], kept_masks[row, step])
    if kept_unseen.shape[2]:
        unseen, features = kept_unseen[row, step], observations.shape[1]
        _copy(observations[row ^ 1], unseen)
        _copy(potentials[row], unseen[features:])
        _copy(potentials[row ^ 1], unseen[features + potentials.shape[1] :])
    for index in range(len(advice)):
        _copy(advice[index], kept_advice[row, step, index])
    kept_actions[row, step], kept_chances[row, step], used[row, step] = action, chances[action], True
    return action


@kernel
def _shift(row: int, step: int, randoms: Array, luck: Array, shifted: Array) -> None:
    for column in range(randoms.shape[1]):
        number = randoms[row, column] + luck[row // 2, step] if luck.shape[1] else randoms[row, column]
        shifted[row, column] = number - (number >= 1)


@kernel
def _imitate(
    row: int, step: int, masks: Array, randoms: Array, advice: Array, noise: Array, chances: Array
) -> int:
    legal = 0
    for action in range(len(chances)):
        legal += masks[row, action]
    for action in range(len(chances)):
        chances[action] = np.float32(1 - noise[0]) * advice[0, action] + noise[0] * masks[row, action] / legal
    return draw(chances, randoms[row, randoms.shape[1] - 1])


@helper
def _copy(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]
