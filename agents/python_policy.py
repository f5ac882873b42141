"""Making the Policy that `py:module:name` stands for."""

from numbers import Integral

from ..bridge.errors import InputError
from ..envs import plugins
from ..envs.config import EnvConfig
from ..envs.goals import Goal
from ..envs.policy import Policy
from ..envs.spec import spec_of

MAX_MEMORY_SIZE = 2**20


def python_policy(name: str) -> Policy:
    """`name` is a Policy, or a class or function that makes one without arguments.

    Raises BrokenCodeError if the code is there and gives no Policy that can be seated.
    """
    found = plugins.load(name)
    with plugins.running(name, "load"):
        if isinstance(found, type) or (callable(found) and not isinstance(found, Policy)):
            found = found()
        problem = _problem(found)
    if problem:
        raise plugins.BrokenCodeError(f"{name}{problem}")
    policy: Policy = found
    return policy


def _problem(policy: object) -> str | None:
    if not callable(getattr(policy, "act", None)):
        return " is not a Policy: it has no act(batch) method"
    size, goal = getattr(policy, "memory_size", 0), getattr(policy, "goal", None)
    if not isinstance(size, Integral | float) or not 0 <= float(size) <= MAX_MEMORY_SIZE:
        return f": memory_size must be a number from 0 to {MAX_MEMORY_SIZE:,}, not {size!r}"
    if not isinstance(goal, Goal | None):
        return f": goal must be a Goal or None, not {goal!r}"
    try:
        spec_of(policy)
        EnvConfig().showing(policy)
    except InputError as error:
        return f": {error}"
    return None
