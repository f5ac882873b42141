"""Where torch computes."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ...bridge.errors import InputError


def choose_device(device: str) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise InputError(f'device = "cuda", but torch {torch.__version__} {cause}; use "cpu" or "auto"')
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Compute on `count` threads, and flush denormal numbers to zero.

    Adam's moving averages decay into denormals, on which a CPU is slow.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)
