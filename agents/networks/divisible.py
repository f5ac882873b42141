"""Finds out whether threads may run a user's network at once, each on some of a minibatch's rows."""

from collections.abc import Callable
from itertools import chain

import torch
from torch import Tensor, nn

Forward = Callable[[bool], Tensor]
"""Returns the outputs for a few blank rows. Given True, it changes the last row's observation first."""


def is_divisible(module: nn.Module, forward: Forward) -> bool:
    """It must draw no random number, keep no state and treat each row by itself. Its weights stay the same.

    Dropout fails the first of these, and batch normalisation the others.
    """
    held, drawn = _held(module), torch.get_rng_state()
    copies = {key: each.detach().clone() for key, each in held.items() if isinstance(each, Tensor)}
    with torch.no_grad():
        first, second = forward(False), forward(True)
    now = _held(module)
    changed = [key for key, each in copies.items() if not _same(each, now.get(key))]
    for key in changed:
        if isinstance(tensor := now.get(key), Tensor):
            tensor.data = copies[key]
    return (
        not changed
        and list(map(id, held.values())) == list(map(id, now.values()))
        and torch.equal(drawn, torch.get_rng_state())
        and _same(first[:-1], second[:-1])
        and _returns_gradients(module, forward)
    )


def _held(module: nn.Module) -> dict[tuple[str, str], object]:
    """Every attribute, parameter and buffer of the module and of its parts."""
    return {
        (path, name): each
        for path, part in module.named_modules()
        for name, each in chain(
            vars(part).items(), part.named_parameters(recurse=False), part.named_buffers(recurse=False)
        )
    }


def _same(first: Tensor, second: object) -> bool:
    return isinstance(second, Tensor) and torch.equal(
        *(each.to_dense().nan_to_num() for each in (first, second))
    )


def _returns_gradients(module: nn.Module, forward: Forward) -> bool:
    """Each thread needs gradients of its own. Reentrant checkpointing only adds to the shared `grad`."""
    try:
        if parameters := [each for each in module.parameters() if each.requires_grad]:
            with torch.enable_grad():
                torch.autograd.grad(forward(False).sum(), parameters, allow_unused=True)
    except RuntimeError:
        return False
    return True
