"""A GRU's two passes over one shard of a minibatch: compiled, against torch's own."""

import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from openra_league.agents.networks.devices import torch_threads
from openra_league.agents.networks.recurrence import unroll_gru
from openra_league.league import load_recipe

REPEATS = 20


def cost(passes: Callable[[], Tensor]) -> float:
    """The least CPU time, in seconds."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        torch.autograd.backward(passes().sum())
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    recipe = load_recipe()
    width, ppo = recipe.network.hidden[-1], recipe.ppo
    gru, sizes = nn.GRU(width, width), [1024 // ppo.horizon] * ppo.horizon
    inputs, memory = torch.randn(sum(sizes), width, requires_grad=True), torch.zeros(sizes[0], width)
    with torch_threads(1):
        own = cost(lambda: gru(PackedSequence(inputs, torch.tensor(sizes)), memory[None])[0].data)
        compiled = cost(lambda: unroll_gru(gru, inputs, memory, sizes)[0])
    own, compiled = (each / sum(sizes) * 1e6 for each in (own, compiled))
    print(f"torch {own:.1f} µs a step, compiled {compiled:.1f} µs: {own / compiled:.1f} times as fast")


if __name__ == "__main__":
    main()
