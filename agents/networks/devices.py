"""Where torch computes."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

import torch

from ...bridge.errors import InputError
from ...bridge.threads import Threads

_Result = TypeVar("_Result")
_exclusive = Lock()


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


def torch_pool(workers: int, device: torch.device) -> Threads:
    """Threads that compute as `torch_threads` says. A GPU is fed by the caller's thread alone."""

    def prepare() -> None:
        torch.get_num_threads()  # A new thread takes up torch's setting only when it is asked for it.
        torch.set_flush_denormal(True)

    return Threads(workers if device.type == "cpu" else 1, prepare)


@cache
def side_stream(device: torch.device, urgent: bool) -> "torch.cuda.Stream | None":
    """A GPU has one for updates, and an urgent one for the networks that games wait for."""
    return torch.cuda.Stream(device, priority=-int(urgent)) if device.type == "cuda" else None


@contextmanager
def exclusively(stream: "torch.cuda.Stream | None") -> Iterator[None]:
    """Compute on that stream and its GPU, while no other thread serves a network or captures a graph.

    Many releases of torch refuse to replay any graph while another is being captured.
    """
    with _exclusive:
        if stream is not None:
            torch.cuda.set_device(stream.device)  # A new thread starts on GPU 0, and would take memory there.
        with torch.cuda.stream(stream):
            yield


def captured(work: Callable[[], _Result], stream: "torch.cuda.Stream | None") -> Callable[[], _Result]:
    """A CUDA graph of `work`, which one launch replays, into the same tensors each time.

    `work` must read tensors that stay in place, and never wait for the GPU. With no GPU, it is just called.
    """
    if stream is None:
        return work
    gc.collect()  # If an old graph were freed during the capture, the capture would fail.
    stream.wait_stream(torch.cuda.current_stream(stream.device))
    with exclusively(stream):
        work()  # Libraries set themselves up at their first call, which cannot be captured.
        # cuBLAS keeps one workspace for each stream, which torch may free along with any graph. Clearing
        # them before and after gives this graph a workspace in its own memory.
        torch._C._cuda_clearCublasWorkspaces()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            result = work()
        torch._C._cuda_clearCublasWorkspaces()

    def replay() -> _Result:
        graph.replay()
        return result

    return replay
