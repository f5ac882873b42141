"""The bots, the MLP and the GRU as compiled turns for `BatchEnv.play_solo`.

Each turn chooses the same action as the Policy's `act`.
"""

import numpy as np

from ..bridge.arrays import Array
from ..bridge.calls import Call, make
from ..bridge.kernels import helper, kernel, recorded
from ..envs.batch import BatchEnv
from ..envs.policy import RANDOM_NUMBERS, Observations, Policy, memory_size
from ..envs.solo import is_compiled
from ..envs.spec import NOOP, spec_of
from .bots import Idle, Random, Scripted
from .networks.inference import NetworkPolicy
from .scripts import Scripts


def has_turn(policy: Policy | None) -> bool:
    """Whether the Policy can run as a compiled turn.

    A subclass cannot, nor can an object with an `act` of its own, since either may act differently.
    """
    if "act" in getattr(policy, "__dict__", ()):
        return False
    if type(policy) is NetworkPolicy:
        return policy.architecture.built_in and not policy.needs_entities and is_compiled(spec_of(policy))
    if type(policy) is Scripts:
        return len(policy.scripts) == 1
    return type(policy) in (Idle, Random, Scripted) and is_compiled(spec_of(policy))


def turn_of(
    policy: Policy | None,
    env: BatchEnv,
    memory: Array,
    first_column: int = 0,
    random: Array | None = None,
    probabilities: Array | None = None,
) -> Call:
    """A compiled call that chooses the Policy's action for one row of `env`.

    The Policy keeps its memory in `memory` [row, …], from `first_column` on. It draws on `random`, or else on
    the env's random numbers. `probabilities` [1, action] receives its distribution: a bot gives probability 1
    to its action, or to `noop` if that action is masked.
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
        probabilities = (
            np.zeros(own.action_mask.shape, np.float32) if probabilities is None else probabilities
        )
        calls, units = policy.calls(own, action, probabilities), np.ones_like(units)
    else:
        calls = _bot_calls(policy, own, action)
        if probabilities is not None:
            calls.append(Call(_be_sure, own.action_mask, action, probabilities))
    seen = (arrays.observation, arrays.action_mask, env.random if random is None else random)
    shared = [*(each.reshape(rows, -1) for each in seen), memory]
    copies = [own.observation[0], own.action_mask[0], own.random[0], own.memory[0]]
    return Call(_take_turn, 0, 0, *shared, first_column, units, *copies, calls, action)


def _bot_calls(bot: Policy | None, own: Observations, action: Array) -> list[Call]:
    if isinstance(bot, Random):
        return [Call(_take_any, own.action_mask, own.random, action)]
    if not isinstance(bot, Scripted):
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
    """Copy one row to the arrays that the `calls` read, make the calls, and copy the memory back."""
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
    """Draw a bot's boldness at the start of a game, as `Scripted.act` does."""
    if boldness[0] == 0:
        boldness[0] = np.float32(0.8) + np.float32(0.4) * random[0, 0]


@kernel
def _take_any(mask: Array, random: Array, action: Array) -> None:
    action[0] = draw(mask[0], random[0, 0])


@kernel
def _be_sure(mask: Array, action: Array, probabilities: Array) -> None:
    for each in range(probabilities.shape[1]):
        probabilities[0, each] = 0
    probabilities[0, action[0] if mask[0, action[0]] else NOOP] = 1


@helper
def draw(weights: Array, random: float) -> int:
    """Draw an index in proportion to `weights`, as `policy.sample` does for each row."""
    total = below = 0.0
    for action in range(len(weights)):
        total += weights[action]
    drawn = 0
    for action in range(len(weights)):
        below += weights[action]
        drawn += below <= random * total
    return drawn
