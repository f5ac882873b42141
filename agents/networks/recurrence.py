"""A GRU through whole sequences. On a CPU the loop over time is compiled, both forwards and backwards.

A minibatch holds a few long sequences, so torch's own loop spends its time on calls and not on arithmetic.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from ...bridge.kernels import kernel
from .compiled import dense, gates

_RESET, _KEEP, _NEW, _KEPT, _BEFORE = _TRACED = range(5)
"""What each step keeps for the backward pass: its gates, the memory's part in the new value, the old memory.
"""


def unroll_gru(gru: nn.GRU, inputs: Tensor, memory: Tensor, sizes: list[int]) -> tuple[Tensor, Tensor]:
    """The memory after each step, and after each sequence. Rows are packed as in `Network.unroll`."""
    if len(sizes) == 1:  # Unlike a packed sequence, this can be exported for any number of rows.
        memory = torch.gru_cell(inputs, memory, *gru.parameters())
        return memory, memory
    if not sizes or not inputs.is_cpu or inputs.dtype != torch.float32:
        remembered, last = gru(PackedSequence(inputs, torch.tensor(sizes)), memory[None])
        return remembered.data, last[0]
    packed = sum(sizes) == len(inputs) and min(sizes) >= 0
    if not packed or memory.shape != (max(sizes), gru.hidden_size):  # Kernels check no bounds.
        raise InputError(f"{len(inputs)} rows and a memory of {tuple(memory.shape)} don't fit the sizes")
    input_weight, weight, input_bias, bias = gru.parameters()
    seen = nn.functional.linear(inputs, input_weight, input_bias)
    return _Loop.apply(seen, memory, weight, bias, np.array(sizes))  # type: ignore[no-any-return,no-untyped-call]


class _Loop(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, seen: Tensor, memory: Tensor, weight: Tensor, bias: Tensor, sizes: Array
    ) -> tuple[Tensor, Tensor]:
        rows, width = len(seen), memory.shape[1]
        remembered, trace = seen.new_empty(rows, width), seen.new_empty(rows, len(_TRACED), width)
        last, layer = memory.clone(memory_format=torch.contiguous_format), torch.cat((bias[None], weight.T))
        tensors = seen, layer.flatten(), seen.new_empty(3 * width), last, remembered, trace
        _forwards(sizes, np.arange(width), *(each.detach().numpy() for each in tensors))
        context.save_for_backward(weight, trace)
        context.sizes = sizes
        return remembered, last

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, by_remembered: Tensor, by_last: Tensor) -> tuple[Tensor | None, ...]:
        weight, trace = context.saved_tensors
        rows, _, width = trace.shape
        by_seen, by_kept = trace.new_empty(2, rows, 3 * width)
        by_memory = by_last.clone(memory_format=torch.contiguous_format)
        layer = torch.cat((weight.new_zeros(1, width), weight)).flatten()
        tensors = (
            trace,
            layer,
            by_remembered.contiguous(),
            weight.new_empty(width),
            by_memory,
            by_seen,
            by_kept,
        )
        _backwards(context.sizes, np.arange(3 * width), *(each.numpy() for each in tensors))
        return by_seen, by_memory, by_kept.T @ trace[:, _BEFORE], by_kept.sum(dim=0), None


@kernel
def _forwards(
    sizes: Array,
    columns: Array,
    seen: Array,
    layer: Array,
    kept: Array,
    memories: Array,
    remembered: Array,
    trace: Array,
) -> None:
    row, width = 0, len(columns)
    for size in sizes:
        for sequence in range(size):
            memory, step = memories[sequence], trace[row]
            dense(layer, memory, columns, width, kept)
            for column in range(width):
                reset, keep, new = gates(seen[row], kept, column)
                step[_RESET, column], step[_KEEP, column], step[_NEW, column] = reset, keep, new
                step[_KEPT, column], step[_BEFORE, column] = kept[2 * width + column], memory[column]
                memory[column] = remembered[row, column] = new + keep * (memory[column] - new)
            row += 1


@kernel
def _backwards(
    sizes: Array,
    columns: Array,
    trace: Array,
    layer: Array,
    by_remembered: Array,
    through_gates: Array,
    by_memories: Array,
    by_seen: Array,
    by_kept: Array,
) -> None:
    """`by_x` is the loss's gradient with respect to x.

    `by_memories` starts as the gradient for each sequence's last memory, and ends as that for its first.
    """
    row, width, one = len(trace), len(through_gates), np.float32(1)
    for time in range(len(sizes) - 1, -1, -1):
        for sequence in range(sizes[time] - 1, -1, -1):
            row -= 1
            by_memory, step, seen, kept = by_memories[sequence], trace[row], by_seen[row], by_kept[row]
            for column in range(width):
                reset, keep, new = step[_RESET, column], step[_KEEP, column], step[_NEW, column]
                gradient = by_memory[column] + by_remembered[row, column]
                by_new = gradient * (one - keep) * (one - new * new)
                seen[column] = kept[column] = by_new * step[_KEPT, column] * reset * (one - reset)
                by_keep = gradient * (step[_BEFORE, column] - new) * keep * (one - keep)
                seen[width + column] = kept[width + column] = by_keep
                seen[2 * width + column], kept[2 * width + column] = by_new, by_new * reset
                by_memory[column] = gradient * keep
            dense(layer, kept, columns, 3 * width, through_gates)
            for column in range(width):
                by_memory[column] += through_gates[column]
