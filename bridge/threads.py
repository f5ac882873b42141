"""Sharing a batch between threads. Kernels release the GIL, so they really run at once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


class Threads:
    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._pool = ThreadPoolExecutor(workers - 1) if workers > 1 else None

    def run(self, kernel: Callable[..., None], count: int, *arguments: object) -> None:
        """Call `kernel(first, last, *arguments)` on ranges that together cover `range(count)`."""
        parts = min(self.workers, count)
        if self._pool is None or parts < 2:
            kernel(0, count, *arguments)
            return
        edges = [count * part // parts for part in range(parts + 1)]
        others = [self._pool.submit(kernel, *edges[part : part + 2], *arguments) for part in range(1, parts)]
        try:
            kernel(0, edges[1], *arguments)
        finally:
            for other in others:
                other.result()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
