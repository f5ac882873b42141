"""Sharing a batch between threads. Kernels release the GIL, so they really run at once."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache


def usable_cores() -> int:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1


class Threads:
    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._pool = ThreadPoolExecutor(workers - 1) if workers > 1 else None

    def run(self, kernel: Callable[..., None], count: int, *arguments: object) -> None:
        """Call `kernel(first, last, *arguments)` on ranges that together cover `range(count)`."""
        if self._pool is None or count < 2:
            kernel(0, count, *arguments)
            return
        waiting = iter(_ranges(count, self.workers))

        def work() -> None:
            for first, last in waiting:
                kernel(first, last, *arguments)

        others = [self._pool.submit(work) for _ in range(min(self.workers, count) - 1)]
        try:
            work()
        finally:
            for other in others:
                if not other.cancel():
                    other.result()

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
