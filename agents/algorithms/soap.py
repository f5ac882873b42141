"""SOAP (Vyas et al., arXiv 2409.11321): Adam along the principal axes of each weight matrix's gradients.

A game's features rise and fall together, so a few directions hold most of a gradient. Adam's steps must stay
small for those, and then hardly move the rest. Along the axes each direction gets a step of its own size.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

from ...bridge.threads import Threads
from ..networks.layers import product

MOMENTUM, SQUARES = 0.9, 0.99
"""The decay of the moving averages of the gradient and of its square (Adam's β₁ and β₂)."""
SAMPLE, REFRESH = 4, 64
"""Every SAMPLE-th gradient is added to the covariances, and the axes are computed again every REFRESH steps.
"""
COVARIANCE = 0.97
"""The decay of the covariances at each such gradient."""
WIDEST = 4096
"""A matrix with a longer side, such as a large embedding, would need too large a covariance."""
_BLOCK_WORK, _MOST_BLOCKS = 2**23, 4
"""A block of a product has at least this many multiplications, so that it is worth another thread."""
_SIDES = ("outputs", "inputs")


class Soap:
    """Its `param_groups`, `state` and `step` are as a torch optimiser's. All but matrices get plain Adam."""

    def __init__(
        self, groups: list[dict[str, Any]], eps: float = 1e-7, threads: Threads | None = None
    ) -> None:
        if not isinstance(eps, float | int) or not eps > 0:
            raise ValueError(f"eps is a number above 0, not {eps!r}")
        self.param_groups, self._eps = groups, eps
        self._threads = threads or Threads(1)
        self.state = defaultdict[Tensor, dict[str, Tensor]](dict)

    def step(self) -> None:
        pairs = [(each, group["lr"]) for group in self.param_groups for each in group["params"]]
        self._threads.map(lambda pair: self._move(*pair), pairs)

    @torch.no_grad()
    def _move(self, parameter: Tensor, rate: float) -> None:
        if parameter.grad is not None:
            parameter.sub_(self._direction(parameter.grad.float(), self.state[parameter]), alpha=rate)

    def _direction(self, gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
        if not state:
            state["step"] = torch.zeros((), dtype=torch.int64)
            state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
        state["step"] = state["step"].cpu() + 1  # Reading it from a GPU would make each step wait.
        step, matrix = int(state["step"]), gradient.ndim == 2 and max(gradient.shape) <= WIDEST
        turned = self._onto_axes(gradient, state) if "inputs_axes" in state else gradient
        state["mean"].lerp_(turned, 1 - MOMENTUM)
        state["square"].lerp_(turned.square(), 1 - SQUARES)
        size = (state["square"] / (1 - SQUARES**step)).sqrt_().add_(self._eps)
        direction = state["mean"] / size.mul_(1 - MOMENTUM**step)
        if "inputs_axes" in state:
            direction = self._off_axes(direction, state)
        if matrix and (step < REFRESH or step % SAMPLE == 0):
            for side, rows in zip(_SIDES, (gradient, gradient.T), strict=True):
                state[side] = COVARIANCE * state.get(side, 0) + self._product(rows, rows)
            if step % REFRESH == 0 or step in (8, 24):
                self._find_axes(state)
        return direction

    def _onto_axes(self, matrix: Tensor, state: dict[str, Tensor]) -> Tensor:
        return self._product(state["outputs_axes"], self._product(state["inputs_axes"], matrix))

    def _off_axes(self, matrix: Tensor, state: dict[str, Tensor]) -> Tensor:
        return self._product(state["outputs_axes"].T, self._product(state["inputs_axes"].T, matrix))

    def _find_axes(self, state: dict[str, Tensor]) -> None:
        """Compute the covariances' eigenvectors, as rows, and rotate the moving averages onto them."""
        turns = []
        for side in _SIDES:
            covariance = state[side].double()
            axes = torch.linalg.eigh(covariance).eigenvectors.T.float().contiguous()
            old = state.get(f"{side}_axes")
            turns.append(axes if old is None else self._product(axes, old))
            state[f"{side}_axes"] = axes
        outputs, inputs = turns
        state["mean"] = self._product(outputs, self._product(inputs, state["mean"]))
        state["square"] = self._product(outputs.square(), self._product(inputs.square(), state["square"]))

    def _product(self, left: Tensor, right: Tensor) -> Tensor:
        """left · rightᵀ. On a CPU, threads share a large one, in blocks that depend only on its size."""
        blocks = min(left.numel() * len(right) // _BLOCK_WORK, _MOST_BLOCKS)
        if blocks < 2 or not left.is_cpu:
            return product(left, right)
        return torch.cat(self._threads.map(lambda rows: product(rows, right), left.chunk(blocks)))
