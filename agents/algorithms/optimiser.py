"""Optimisers, and the interface to the learner processes whose gradients are summed before each step."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Protocol, cast

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from ...bridge.threads import Threads
from ...envs import plugins
from .adam import Adam
from .soap import Soap

Groups = list[dict[str, Any]]
"""torch's parameter groups. Each also has its `share` of the learning rate, and its parameters' `names`."""
_EPS = 1e-5


class Peers(Protocol):
    """The processes that make one learner's updates together."""

    rank: int
    count: int

    def total(self, array: Array) -> Array:
        """The sum of every process's `array`."""

    def sum_gradients(self, parameters: Iterable[Tensor]) -> None:
        """Make each `grad` the sum of every process's."""


class _Alone:
    rank, count = 0, 1

    def total(self, array: Array) -> Array:
        return array

    def sum_gradients(self, parameters: Iterable[Tensor]) -> None:
        """Do nothing, since a lone process's gradients are already the sum."""


ALONE: Peers = _Alone()


class Optimiser:
    """The base class of optimisers, which by itself is Adam.

    To use another of torch's, override `make`. For any other, override `step`, `state` and `restore`.
    """

    def __init__(self, groups: Groups, **options: Any) -> None:
        self.groups = groups
        self.parameters = {
            name: each for group in groups for name, each in zip(group["names"], group["params"], strict=True)
        }
        self.optimizer = self.make(groups, **options)

    def make(self, groups: Groups, **options: Any) -> torch.optim.Optimizer:
        options = {"eps": _EPS, "fused": True, **options}
        return torch.optim.Adam(groups, **options)

    def step(self, learning_rate: float) -> None:
        """Apply the parameters' gradients, which are summed over the learner processes and clipped."""
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate * group["share"]
        self.optimizer.step()

    def state(self) -> dict[str, Array]:
        return {
            f"{moment}.{name}": np.array(value.cpu().numpy() if isinstance(value, Tensor) else value)
            for name, parameter in self.parameters.items()
            for moment, value in self.optimizer.state.get(parameter, {}).items()
            if value is not None
        }

    def restore(self, state: Mapping[str, Array]) -> None:
        """Take up a `state()`. An empty one starts afresh."""
        self.optimizer.state.clear()
        for key, array in state.items():
            moment, _, name = key.partition(".")
            parameter = self.parameters[name]
            self.optimizer.state[parameter][moment] = torch.tensor(array, device=parameter.device)


class _Made(Optimiser):
    """Wraps whatever `maker(groups, **options)` returns."""

    def make(self, groups: Groups, **options: Any) -> torch.optim.Optimizer:
        return cast(torch.optim.Optimizer, options.pop("maker")(groups, **options))


def make_optimiser(
    name: str, groups: Groups, options: Mapping[str, Any], threads: Threads | None = None
) -> Optimiser:
    """`adam`, `soap`, or as `py:module:name` a subclass of Optimiser or of `torch.optim.Optimizer`."""
    if not plugins.is_plugin(name):
        try:
            if name == "soap":
                return _Made(groups, maker=partial(Soap, threads=threads), **options)
            return Optimiser(groups, **options) if options else _Made(groups, maker=Adam, eps=_EPS)
        except (TypeError, ValueError) as error:
            raise InputError(f"options.optimiser: {error}") from None
    found = plugins.load(name)
    if not isinstance(found, type) or not issubclass(found, Optimiser | torch.optim.Optimizer):
        raise InputError(f"{name} is neither an Optimiser nor a torch.optim.Optimizer")
    if issubclass(found, torch.optim.Optimizer):
        return _Made(groups, maker=partial(plugins.make, name, "step"), **options)
    optimiser: Optimiser = plugins.make(name, "step", groups, **options)
    return optimiser
