"""Learner processes on this machine."""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from multiprocessing import Pipe
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
import psutil

from ....bridge.errors import InputError
from ....envs.plugin_files import package_of

_PROCESS_BYTES = 200_000_000
"""A low estimate of the memory that a learner process needs before it plays any game."""


class _Channel:
    """A pipe to a process. A thread writes and reads it, as either blocks if the process is stopped."""

    def __init__(self) -> None:
        self._ours, self.theirs = Pipe()
        self._thread = ThreadPoolExecutor(1, "learner-process")

    def ask(self, message: object) -> Future[Any]:
        def exchange() -> Any:
            self._ours.send(message)
            return self._ours.recv()

        return self._thread.submit(exchange)

    def close(self) -> None:
        self._thread.shutdown(wait=False)


class LocalLauncher:
    def __init__(self, count: int) -> None:
        if sys.platform == "win32":
            raise InputError("learner processes on one machine need Linux or macOS; use WSL, or --ray")
        if count * _PROCESS_BYTES > (memory := psutil.virtual_memory().total):
            raise InputError(
                f"{count} learner processes would need over {count * _PROCESS_BYTES / 1e9:,.0f} GB "
                f"of memory, and this machine has {memory / 1e9:,.0f} GB"
            )
        self.count = count
        self._channels: list[tuple[_Channel, _Channel]] = []
        self._stack = ExitStack()

    def gpus(self) -> Sequence[int]:
        import torch

        return range(torch.cuda.device_count())

    def start(self, gpu: bool) -> str:
        folder = self._stack.enter_context(TemporaryDirectory(prefix="openra-league-"))
        for _ in range(self.count):
            self._channels.append(channels := (_Channel(), _Channel()))
            ends = [channel.theirs.fileno() for channel in channels]
            # Unlike multiprocessing, this does not run the user's script again. The child has a process
            # group of its own, so Ctrl-C does not reach it, and the operating system ends it if its parent
            # dies while it is stopped.
            process = subprocess.Popen(
                [sys.executable, "-Pum", f"{__package__}.child", folder, *map(str, (os.getpid(), *ends))],
                stdin=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                pass_fds=ends,
                process_group=0,
            )
            for channel in channels:
                channel.theirs.close()
                self._stack.callback(channel.close)
            self._stack.callback(process.wait)
            self._stack.callback(process.kill)
        return str(Path(folder) / "store")

    def pack(self, message: object, modules: Iterable[str]) -> tuple[list[str], bytes]:
        """Code that the processes cannot import, such as a script's classes, is pickled by value."""
        for name in set(modules) & sys.modules.keys() - {"__main__"}:
            top, by_path = name.partition(".")[0], package_of(name)
            if by_path or not any(finder.find_spec(top, None) for finder in sys.meta_path):
                cloudpickle.register_pickle_by_value(sys.modules[by_path or name])
        return list(sys.path), cloudpickle.dumps(message)

    def call(self, rank: int, packed: Any) -> Future[bytes]:
        return self._channels[rank][0].ask(packed)

    def pulse(self, rank: int) -> Future[int]:
        return self._channels[rank][1].ask(None)

    def close(self) -> None:
        self._stack.close()
        self._channels.clear()
