"""A frozen network's logits for a batch, computed by torch on a CPU or a GPU."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from threading import Lock

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...envs.policy import Observations
from ...envs.spec import Spec
from .architecture import Architecture
from .devices import captured, exclusively, side_stream
from .network import Network

Serve = Callable[[Observations], tuple[Array, Array]]
"""Returns the logits and the next memory. It may write to the batch, and threads may call it at once."""
_Turn = Callable[[], AbstractContextManager[object]]
"""Makes threads take turns, on a GPU or at a network that may keep state."""
_ROWS = 192
"""A graph's number of rows. Both seats of an actor's lane fit into it."""
_graphs: dict[object, "_Graph"] = {}


def frozen(
    architecture: Architecture, weights: Mapping[str, Array], spec: Spec, device: str
) -> tuple[Serve, int]:
    """The function that serves those weights, and the size of its memory."""
    if device != "cpu" and architecture.built_in and architecture.encoder != "gru":
        if (key := (architecture.model_dump_json(), spec.identity, device)) not in _graphs:
            _graphs[key] = _Graph(Network(architecture, spec=spec).to(torch.device(device)))
        graph = _graphs[key]
        return partial(graph.serve, [torch.tensor(weights[name], device=device) for name in graph.weights]), 0
    network = Network(architecture, spec=spec).to(torch.device(device))
    network.load_weights(weights)
    network.module.eval()
    lock = Lock()
    turn: _Turn = nullcontext if network.divisible else lambda: lock
    if network.device.type == "cuda":
        turn = partial(exclusively, side_stream(network.device, urgent=True))
    return partial(_serve, network, turn), network.memory_size


@torch.no_grad()
def _serve(network: Network, turn: _Turn, batch: Observations) -> tuple[Array, Array]:
    torch.get_num_threads()  # A new thread takes up torch's setting only when it is asked for it.
    with turn():
        views = {name: network.tensor(batch.views[name]) for name in network.views}
        observation, mask, memory = map(network.tensor, (batch.observation, batch.action_mask, batch.memory))
        logits, _, memory = network.step(network.read(observation), mask, memory, views)
        return logits.float().cpu().numpy(), memory.cpu().numpy()


class _Graph:
    """One CUDA graph serves all the weights of an architecture, since each update brings new ones.

    It has a stream of its own, so that games don't wait for the update's kernels.
    """

    def __init__(self, network: Network) -> None:
        self._network, self.weights = network, network.module.state_dict()
        observation, mask, memory, views = network.blank(_ROWS)
        self._inputs = {"observation": observation, **views}
        self._loaded: list[Tensor] = []
        self._stream = side_stream(network.device, urgent=True)

        @torch.no_grad()
        def logits() -> Tensor:
            return network.step(network.read(observation), mask, memory, views)[0]

        self._replay = captured(logits, self._stream)

    def serve(self, weights: list[Tensor], batch: Observations) -> tuple[Array, Array]:
        inputs = [(held, getattr(batch, name)) for name, held in self._inputs.items()]
        logits = np.empty(batch.action_mask.shape, np.float32)
        with exclusively(self._stream):
            if weights is not self._loaded:
                torch._foreach_copy_(list(self.weights.values()), weights)
                self._loaded = weights
            for first in range(0, len(batch), _ROWS):
                result = torch.from_numpy(logits[first : first + _ROWS])
                for held, given in inputs:
                    held[: len(result)].copy_(
                        torch.as_tensor(given)[first : first + _ROWS], non_blocking=True
                    )
                result.copy_(self._replay()[: len(result)])
        return logits, batch.memory
