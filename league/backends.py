"""Choosing the Compute that a command asks for."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from ..bridge.errors import InputError
from .compute import Compute, LocalCompute

__all__ = ["open_compute"]


@contextmanager
def open_compute(
    workers: int | None = None, ray: str | None = None, note: Callable[[str], None] = lambda text: None
) -> Iterator[Compute]:
    """This machine, or the cluster at the address `ray`. `note` hears of lost workers."""
    if ray is None:
        yield LocalCompute(workers)
        return
    try:
        from .cluster import RayCompute
    except ModuleNotFoundError as error:
        if error.name != "ray":
            raise
        raise InputError("--ray needs Ray; install this package's `ray` extra, or: pip install ray") from None
    with closing(RayCompute(ray, workers, note)) as compute:
        yield compute
