"""A built-in or a user's torch module, behind the one interface that training uses."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from ...envs import plugins
from ...envs.entities import EntityList
from ...envs.spec import Spec, find_spec
from ..settings import NEWEST
from .architecture import Architecture
from .built_in import BuiltInNetwork, squash
from .divisible import is_divisible

Outputs = tuple[Tensor, Tensor, Tensor]
Views = Mapping[str, Tensor]
"""`entities` and `minimap` by name. A network takes those that it needs, and ignores any other key."""
_TRIAL_ROWS = 3


class Module(Protocol):
    """A user's network: a `torch.nn.Module` that is made as `Module(spec, **options)`.

    It may set `memory_size` (default 0). With the class attribute `needs_entities` or `needs_minimap`,
    `forward` also gets `entities` or `minimap`. It may have `unroll`, as `Network.unroll`, if it can do that
    faster than step by step.
    """

    def forward(self, observation: Tensor, mask: Tensor, memory: Tensor) -> Outputs:
        """Logits [rows, actions], values [rows] and the next memory [rows, memory_size]."""


class Network:
    def __init__(self, architecture: Architecture, seed: int = 0, spec: Spec | str = NEWEST) -> None:
        self.architecture, self.spec, self.device = architecture, find_spec(spec), torch.device("cpu")
        self.views = architecture.views(self.spec)
        listed = self.views.get("entities")
        self._codes: Tensor | None = None
        """If it learned on other kinds than its Spec's, this turns each kind into one that it knows."""
        if isinstance(listed, EntityList) and listed.kinds != self.spec.entity_kinds:
            self._codes = torch.from_numpy(listed.codes)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.module = _module(architecture, self.spec)
            self.memory_size = int(getattr(self.module, "memory_size", 0))
            self.divisible = architecture.built_in or self._try_out()
            """Whether threads may run it at once, each on some of a minibatch's rows."""

    @property
    def graphed(self) -> bool:
        """Whether its passes are replayed as CUDA graphs. A user's Python may do what a replay leaves out."""
        return self.device.type == "cuda" and self.architecture.built_in and not self.memory_size

    def tensor(self, array: Array) -> Tensor:
        """The array on the network's device."""
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def blank(self, rows: int) -> tuple[Tensor, Tensor, Tensor, Views]:
        """Arguments for `step` with so many rows."""
        return (
            torch.zeros(rows, len(self.spec.features), device=self.device),
            torch.ones(rows, len(self.spec.actions), dtype=torch.bool, device=self.device),
            torch.zeros(rows, self.memory_size, device=self.device),
            {
                name: self.tensor(np.zeros((rows, *view.shape), view.dtype))
                for name, view in self.views.items()
            },
        )

    def to(self, device: torch.device) -> "Network":
        # A plain "cuda" would mean each thread's own current GPU, so the device is given its number.
        self.module, self.device = self.module.to(device), torch.empty(0, device=device).device
        self._codes = None if self._codes is None else self._codes.to(device)
        if device.type == "cuda":  # Otherwise a convolution's gradient differs from run to run.
            torch.backends.cudnn.deterministic = True
        return self

    def read(self, observation: Tensor) -> Tensor:
        """Preprocess observations for `step` and `unroll`."""
        return squash(observation) if self.architecture.built_in else observation

    def step(self, observation: Tensor, mask: Tensor, memory: Tensor, views: Views) -> Outputs:
        logits, values, memory = self.module(observation, mask, memory, **self._own(views))
        return logits, values.reshape(-1), memory

    def unroll(
        self, observation: Tensor, mask: Tensor, memory: Tensor, sizes: list[int], views: Views
    ) -> Outputs:
        """Whole sequences, from each one's first `memory` to its last.

        Rows are packed as torch packs them: the longest sequence first, and `sizes[t]` rows for step t.
        """
        if callable(unroll := getattr(self.module, "unroll", None)):
            outputs: Outputs = unroll(observation, mask, memory, sizes, **self._own(views))
            return outputs
        logits, values, ended, first = [], [], [], 0
        for size in sizes:
            rows, first = slice(first, first + size), first + size
            ended.append(memory[size:])
            seen = {name: views[name][rows] for name in self.views}
            logit, value, memory = self.step(observation[rows], mask[rows], memory[:size], seen)
            logits.append(logit)
            values.append(value)
        return torch.cat(logits), torch.cat(values), torch.cat([memory, *reversed(ended)])

    def weights(self) -> dict[str, Array]:
        """A copy of the weights, which further training leaves alone."""
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.module.state_dict().items()}

    def load_weights(self, weights: Mapping[str, Array]) -> None:
        try:
            self.module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        except RuntimeError as error:
            raise InputError(f"the weights don't fit {self.architecture.encoder}: {error}") from None

    def _own(self, views: Views) -> Views:
        own = {name: views[name] for name in self.views}
        if self._codes is not None:
            kinds = self._codes[own["entities"][..., :1].long()]
            own["entities"] = torch.cat((kinds, own["entities"][..., 1:]), dim=-1)
        return own

    def _try_out(self) -> bool:
        """Check a user's network. Returns whether it is `divisible`."""
        name, rows, actions = self.architecture.encoder, _TRIAL_ROWS, len(self.spec.actions)
        wanted = [(rows, actions), (rows,), (rows, self.memory_size)]
        try:
            with torch.no_grad():
                self.module.eval()
                shapes = [tuple(output.shape) for output in self.step(*self.blank(rows))]
            self.module.train()
            if shapes == wanted:
                return not self.memory_size and is_divisible(self.module, self._sample_outputs)
        except Exception as error:
            raise InputError(
                f"{name}.forward({', '.join(('observation, mask, memory', *self.views))}) must return "
                f"logits, values and memory, but fails with {plugins.describe(error)}"
            ) from error
        raise InputError(f"for {rows} rows, {name} must return the shapes {wanted}, not {shapes}")

    def _sample_outputs(self, varied: bool) -> Tensor:
        observation, mask, memory, views = self.blank(_TRIAL_ROWS)
        observation[-1] = varied
        logits, values, _ = self.step(observation, mask, memory, views)
        return torch.cat((logits, values[:, None]), dim=1)


def _module(architecture: Architecture, spec: Spec) -> nn.Module:
    if architecture.built_in:
        return BuiltInNetwork(spec, architecture)
    found = plugins.load(name := architecture.encoder)
    if not (isinstance(found, type) and issubclass(found, nn.Module)):
        raise InputError(f"{name} is not a subclass of torch.nn.Module")
    module: nn.Module = plugins.make(name, "forward", spec, **architecture.options)
    return module
