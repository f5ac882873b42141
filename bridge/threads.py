"""Sharing a batch between threads. Kernels release the GIL, so they really run at once."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's limit."""
    import loky

    return int(loky.cpu_count())


class Threads:
    """The calling thread is one of the `workers`, so work that is shared out may share out more."""

    def __init__(self, workers: int, prepare: Callable[[], None] | None = None) -> None:
        """Each of the other threads calls `prepare` when it starts."""
        self.workers = workers
        self._pool = ThreadPoolExecutor(workers - 1, initializer=prepare) if workers > 1 else None

    def begin(self, work: Callable[..., _Result], *arguments: object) -> Callable[[], _Result]:
        """Offer `work` to another thread. Calling the result waits for it, or does it if none has begun."""
        if self._pool is None:
            return partial(work, *arguments)
        call = self._pool.submit(work, *arguments)
        return lambda: work(*arguments) if call.cancel() else call.result()

    def map(self, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """The result for each item, in order."""
        results: list[Any] = [None] * len(items)
        waiting = iter(range(len(items)))

        def take() -> None:
            for index in waiting:
                results[index] = work(items[index])

        others = [self.begin(take) for _ in range(min(self.workers, len(items)) - 1)]
        try:
            take()
        finally:
            deque(waiting, 0)  # After an error, no thread takes another item.
            for finish in others:
                finish()
        return results

    def run(self, kernel: Callable[..., None], count: int, *arguments: object) -> None:
        """Call `kernel(first, last, *arguments)` on ranges that together cover `range(count)`."""
        if self._pool is None or count < 2:
            kernel(0, count, *arguments)
        else:
            self.map(lambda span: kernel(*span, *arguments), _ranges(count, self.workers))

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()


@cache
def _ranges(count: int, workers: int) -> tuple[tuple[int, int], ...]:
    """Split `range(count)` into ever smaller ranges, so that threads with unequal games end together."""
    ranges, first = [], 0
    while first < count:
        size = max((count - first) // (workers + 1), count // (16 * workers), 1)
        ranges.append((first, min(first + size, count)))
        first += size
    return tuple(ranges)
