"""A network's forward and backward passes over a rollout's steps, in shards.

A CPU's threads take a shard each. The shards do not depend on the machine, and their gradients are added in a
fixed order, so any number of threads gives the same weights. A GPU takes one shard after another, and replays
a CUDA graph for each if the network and the loss are built in.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.threads import Threads
from ..networks.devices import captured, side_stream
from ..networks.layers import Backward, Layers
from ..networks.network import Network

Rows = Mapping[str, Tensor]
"""Named tensors with a row for each step, such as `observation`, `mask` and `entities`."""
Loss = Callable[[Tensor, Rows], tuple[Tensor, Mapping[str, Tensor]]]
"""Takes a network's outputs [steps, logits and then the value], and returns the loss's gradient with respect
to them, and its terms. Its Rows also have `counted`, which is false for padding, and `factors`.
"""
_Sums = dict[Tensor | str, Tensor]
"""The gradient of each parameter that has one, and the loss's terms by name."""
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_CPU_STEPS, _GPU_STEPS, _UNDIVIDED_STEPS = 1024, 4096, 16_384
"""The most steps in a shard. On a CPU, fewer would hold the GIL too often, and more leave cores idle."""
FEWEST_SHARDS, _FEWEST_STEPS = 4, 256
"""A small minibatch, such as the critic's, is still shared among so many threads, down to so many steps."""
_WAVE = 64
"""The most shards whose gradients are held at once."""


class Shard(NamedTuple):
    steps: Array
    memory: Tensor | None = None
    """For a recurrent network, the first memory of each sequence. Steps are packed as in `Network.unroll`."""
    sizes: tuple[int, ...] = ()
    counted: bool = True
    """False for the stand-in of a learner process that has no step of a minibatch."""


class Passes:
    def __init__(
        self, network: Network, threads: Threads | None = None, read: Callable[[Rows], Tensor] | None = None
    ) -> None:
        """`read` puts the network's observation together, if that is not the Rows' own."""
        self._network, self._layers, self._read = network, Layers.of(network), read
        self.parameters = [each for each in network.module.parameters() if each.requires_grad]
        on_cpu = network.device.type == "cpu"
        self._threads = threads if threads and on_cpu and network.divisible else Threads(1)
        self._size = (_CPU_STEPS if on_cpu else _GPU_STEPS) if network.divisible else _UNDIVIDED_STEPS
        self._fewest = FEWEST_SHARDS if on_cpu and network.divisible else 1
        self._graphs: dict[object, tuple[Rows, Callable[[], _Sums]]] = {}

    def cut(self, units: Array, steps: int) -> list[Array]:
        """The steps or trajectories of each shard. Together they have that many `steps`."""
        count = max(-(-steps // self._size), min(round(steps / _FEWEST_STEPS), self._fewest))
        return np.array_split(units, max(min(count, len(units)), 1))

    def shards(self, steps: Array) -> list[Shard]:
        """For a network without memory."""
        if not len(steps):
            return [Shard(np.zeros(1, np.int64), counted=False)]
        return list(map(Shard, self.cut(steps, len(steps))))

    def outputs(self, data: Rows, shards: Sequence[Shard]) -> Iterator[tuple[Tensor, Tensor | None]]:
        """Each shard's outputs, and the memory after its sequences, without gradients."""

        @torch.no_grad()
        def forward(shard: Shard) -> tuple[Tensor, Tensor | None]:
            return self._forward(self._gather(data, shard.steps), shard)[:2]

        return self._each(forward, shards)

    def differentiate(
        self, data: Rows, shards: Sequence[Shard], loss: Loss, factors: Sequence[float], additive: bool = True
    ) -> dict[str, Tensor]:
        """Add the loss's gradient to each `grad`, and return its terms.

        An `additive` loss is a sum over steps, so each shard computes its own part. Any other is called once.
        """
        constants = {"factors": self._network.tensor(np.array(factors, np.float32))}
        if additive:
            one = self._replayed if self._network.graphed else self._at_once
            parts = self._each(partial(one, data, constants, loss), shards)
        else:
            parts = self._in_two_stages(data, constants, loss, shards)
        sums: _Sums = {}
        for part in parts:
            if known := [key for key in part if key in sums]:
                torch._foreach_add_([sums[key] for key in known], [part[key] for key in known])
            # Fused Adam needs each gradient to be laid out in memory as its parameter is.
            sums |= {
                key: torch.empty_like(value if isinstance(key, str) else key).copy_(value)
                for key, value in part.items()
                if key not in sums
            }
        for parameter in self.parameters:
            if parameter.grad is None:
                parameter.grad = sums.get(parameter)
            else:
                parameter.grad = parameter.grad.to_dense().add_(sums.get(parameter, 0))
        return {name: term for name, term in sums.items() if isinstance(name, str)}

    def _at_once(self, data: Rows, constants: Rows, loss: Loss, shard: Shard) -> _Sums:
        counted = self._network.tensor(np.full(len(shard.steps), shard.counted))
        return self._sums(loss, {**self._gather(data, shard.steps), **constants, "counted": counted}, shard)

    def _replayed(self, data: Rows, constants: Rows, loss: Loss, shard: Shard) -> _Sums:
        """A graph has fixed inputs, so the steps are padded to a power of two and copied into those."""
        count, tensor = max(1 << (len(shard.steps) - 1).bit_length(), 256), self._network.tensor
        counted = tensor(np.arange(count) < len(shard.steps) * shard.counted)
        rows = {**self._gather(data, np.resize(shard.steps, count)), **constants, "counted": counted}
        if (loss, count) not in self._graphs:
            stream = side_stream(self._network.device, urgent=False)
            self._graphs[loss, count] = rows, captured(partial(self._sums, loss, rows, shard), stream)
        inputs, replay = self._graphs[loss, count]
        for name, each in inputs.items():
            each.copy_(rows[name])
        return replay()

    def _in_two_stages(
        self, data: Rows, constants: Rows, loss: Loss, shards: Sequence[Shard]
    ) -> Iterator[_Sums]:
        passes = list(self._each(lambda shard: self._forward(self._gather(data, shard.steps), shard), shards))
        rows = self._gather(data, steps := np.concatenate([shard.steps for shard in shards]))
        counted = self._network.tensor(np.full(len(steps), shards[0].counted))
        outputs = torch.cat([each for each, _, _ in passes])
        gradient, terms = loss(outputs, {**rows, **constants, "counted": counted})
        parts = gradient.split([len(shard.steps) for shard in shards])
        yield dict(terms.items())
        yield from self._each(lambda at: _Sums(passes[at][2](parts[at]).items()), range(len(shards)))

    def _sums(self, loss: Loss, rows: Rows, shard: Shard) -> _Sums:
        outputs, _, backward = self._forward(rows, shard)
        gradient, terms = loss(outputs, rows)
        return dict([*backward(gradient).items(), *terms.items()])

    def _forward(self, rows: Rows, shard: Shard) -> tuple[Tensor, Tensor | None, Backward]:
        network = self._network
        observation = network.read(self._read(rows) if self._read else rows["observation"])
        if self._layers:
            outputs, by_hand = self._layers.forward(observation)
            return outputs, None, by_hand
        nothing = observation[:, :0]
        mask = rows.get("mask", nothing).clone()  # A user's network may write to it.
        if shard.memory is None:
            logits, values, memory = network.step(observation, mask, nothing, rows)
        else:
            logits, values, memory = network.unroll(observation, mask, shard.memory, list(shard.sizes), rows)
        outputs = torch.cat((logits, values[:, None]), dim=1).float()

        def backward(gradient: Tensor) -> dict[Tensor, Tensor]:
            if not network.divisible:  # It has one thread, which may add to each `grad` directly.
                torch.autograd.backward(outputs, gradient)
                return {}
            found = torch.autograd.grad(outputs, self.parameters, gradient, allow_unused=True)
            pairs = zip(self.parameters, found, strict=True)
            return {key: each.to_dense() for key, each in pairs if each is not None}

        return outputs.detach(), memory, backward

    def _gather(self, data: Rows, steps: Array) -> Rows:
        index = self._network.tensor(steps)
        return {name: each.index_select(0, index) for name, each in data.items()}

    def _each(self, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
        """The results in order. One thread makes each only when it is wanted, as a graph overwrites them."""
        wave = _WAVE if self._threads.workers > 1 else 1
        for first in range(0, len(items), wave):
            yield from self._threads.map(work, items[first : first + wave])
