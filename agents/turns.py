"""The bots, the MLP and the GRU as compiled turns for `BatchEnv.play_solo`. Each chooses as `act` does."""

import numpy as np

from ..bridge.arrays import Array
from ..bridge.calls import Call, make
from ..bridge.kernels import helper, kernel, recorded
from ..envs.batch import BatchEnv
from ..envs.policy import RANDOM_NUMBERS, Observations, Policy, memory_size
from ..envs.solo import is_compiled
from ..envs.spec import NOOP, spec_of
from .bots import Idle, Random, Scripted, ScriptedV1
from .networks.inference import NetworkPolicy
from .scripts import Scripts


def has_turn(policy: Policy | None) -> bool:
    """A subclass has none, nor has an object with an `act` of its own, since they may act otherwise."""
    if "act" in getattr(policy, "__dict__", ()):
        return False
    if type(policy) is NetworkPolicy:
        return policy.architecture.built_in and not policy.needs_entities and is_compiled(spec_of(policy))
    if type(policy) is Scripts:
        return len(policy.scripts) == 1
    return type(policy) in (Idle, Random, Scripted, ScriptedV1) and is_compiled(spec_of(policy))


def turn_of(
    policy: Policy | None,
    env: BatchEnv,
    memory: Array,
    first_column: int = 0,
    random: Array | None = None,
    chances: Array | None = None,
) -> Call:
    """It keeps its memory in `memory` [row, …], from `first_column` on, and takes `random` or else the env's.

    `chances` [1, action] gets each action's probability. A bot is sure of its own, or of `noop` if masked.
    """
    spec, rows = spec_of(policy), 2 * env.slots
    arrays, action = env.arrays(spec), np.zeros(1, np.int64)
    own = Observations(
        np.zeros((1, len(spec.features)), np.float32),
        np.ones((1, len(spec.actions)), np.bool_),
        np.zeros((1, RANDOM_NUMBERS), np.float32),
        np.zeros((1, memory_size(policy)), np.float32),
    )
    units = spec.units
    if isinstance(policy, NetworkPolicy):
        chances = np.zeros(own.action_mask.shape, np.float32) if chances is None else chances
        calls, units = policy.calls(own, action, chances), np.ones_like(units)
    else:
        calls = _bot_calls(policy, own, action)
        if chances is not None:
            calls.append(Call(_be_sure, own.action_mask, action, chances))
    seen = (arrays.observation, arrays.action_mask, env.random if random is None else random)
    shared = [*(each.reshape(rows, -1) for each in seen), memory]
    copies = [own.observation[0], own.action_mask[0], own.random[0], own.memory[0]]
    return Call(_take_turn, 0, 0, *shared, first_column, units, *copies, calls, action)


def _bot_calls(bot: Policy | None, own: Observations, action: Array) -> list[Call]:
    if isinstance(bot, Random):
        return [Call(_take_any, own.action_mask, own.random, action)]
    if not isinstance(bot, Scripted | ScriptedV1 | Scripts):
        return []
    ((rules, (plan, views, *_)),) = recorded(lambda: bot.act(own))
    views, boldness = own.observation[0].view(views.dtype), own.memory[0, :1]
    return [
        Call(_embolden, boldness, own.random),
        Call(rules, plan, views, own.action_mask, boldness, action),
    ]


@kernel
def _take_turn(
    row: int,
    step: int,
    observations: Array,
    masks: Array,
    randoms: Array,
    memories: Array,
    first_column: int,
    units: Array,
    observation: Array,
    mask: Array,
    random: Array,
    memory: Array,
    calls: Array,
    action: Array,
) -> int:
    """Copies one row to where the `calls` read it."""
    for column in range(len(observation)):
        observation[column] = observations[row, column] * units[column]
    for column in range(len(mask)):
        mask[column] = masks[row, column]
    for column in range(len(random)):
        random[column] = randoms[row, column]
    for column in range(len(memory)):
        memory[column] = memories[row, first_column + column]
    for index in range(len(calls)):
        make(calls[index])
    for column in range(len(memory)):
        memories[row, first_column + column] = memory[column]
    return int(action[0])


@kernel
def _embolden(boldness: Array, random: Array) -> None:
    """As `bots.follow` does."""
    if boldness[0] == 0:
        boldness[0] = np.float32(0.8) + np.float32(0.4) * random[0, 0]


@kernel
def _take_any(mask: Array, random: Array, action: Array) -> None:
    action[0] = draw(mask[0], random[0, 0])


@kernel
def _be_sure(mask: Array, action: Array, chances: Array) -> None:
    for each in range(chances.shape[1]):
        chances[0, each] = 0
    chances[0, action[0] if mask[0, action[0]] else NOOP] = 1


@helper
def draw(weights: Array, random: float) -> int:
    """`policy.sample` for one row."""
    total = below = 0.0
    for action in range(len(weights)):
        total += weights[action]
    drawn = 0
    for action in range(len(weights)):
        below += weights[action]
        drawn += below <= random * total
    return drawn
