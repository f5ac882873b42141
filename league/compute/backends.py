"""Choosing the Compute that a command asks for."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from numbers import Integral

from ...bridge.errors import InputError
from .local import Compute
from .processes.compute import SpreadCompute
from .processes.group import Launcher
from .processes.local import LocalLauncher

__all__ = ["open_compute"]


@contextmanager
def open_compute(
    workers: int | None = None,
    ray: str | None = None,
    note: Callable[[str], None] = lambda text: None,
    learner_processes: int = 1,
) -> Iterator[Compute]:
    """This machine, or the cluster at the address `ray`. `note` hears of lost workers."""
    if not isinstance(learner_processes, Integral) or learner_processes < 1:
        raise InputError(f"learner_processes must be a whole number, 1 or more, not {learner_processes!r}")
    launcher: Callable[[int], Launcher]
    with ExitStack() as stack:
        if ray is None:
            compute, launcher = Compute(workers), LocalLauncher
        else:
            try:
                from .cluster import RayCompute, RayLauncher
            except ModuleNotFoundError as error:
                if error.name != "ray":
                    raise
                raise InputError(
                    "--ray needs Ray; install this package's `ray` extra, or: pip install ray"
                ) from None
            compute, launcher = stack.enter_context(closing(RayCompute(ray, workers, note))), RayLauncher
        if learner_processes > 1:
            spread = SpreadCompute(compute, launcher(int(learner_processes)), note)
            compute = stack.enter_context(closing(spread))
        yield compute
