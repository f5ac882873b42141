"""Workers on this machine."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing import Pipe
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import cloudpickle
import psutil

from ....bridge.errors import InputError
from ....envs.plugin_files import package_of
from .launcher import GroupConfig, Launcher

_PROCESS_BYTES = 200_000_000
"""A low estimate of the memory that a learner process needs before it plays any game."""


class _Channel:
    """A pipe to a process. A thread writes and reads it, as either blocks if the process is stopped."""

    def __init__(self) -> None:
        self._ours, self.theirs = Pipe()
        self._thread = ThreadPoolExecutor(1, "worker")

    def ask(self, message: object) -> Future[Any]:
        def exchange() -> Any:
            self._ours.send(message)
            return self._ours.recv()

        return self._thread.submit(exchange)


class _Child:
    def __init__(self, folder: str) -> None:
        self._calls, self._pulses = _Channel(), _Channel()
        with self._calls.theirs as calls, self._pulses.theirs as pulses:
            ends = calls.fileno(), pulses.fileno()
            # Unlike multiprocessing, this does not run the user's script again. The child has a process
            # group of its own, so Ctrl-C does not reach it, and the operating system ends it if its parent
            # dies while it is stopped.
            self._process = subprocess.Popen(
                [sys.executable, "-Pum", f"{__package__}.child", folder, *map(str, (os.getpid(), *ends))],
                stdin=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                pass_fds=ends,
                process_group=0,
            )

    def answer(self, message: Any, own: tuple[object, ...]) -> Future[Any]:
        return self._calls.ask((message, own))

    def progress(self) -> Future[int]:
        return self._pulses.ask(None)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


class LocalLauncher(Launcher):
    def check_room(self, count: int) -> None:
        if sys.platform == "win32":
            raise InputError("learner processes on one machine need Linux or macOS; use WSL, or --ray")
        if count * _PROCESS_BYTES > (memory := psutil.virtual_memory().total):
            raise InputError(
                f"{count} learner processes would need over {count * _PROCESS_BYTES / 1e9:,.0f} GB "
                f"of memory, and this machine has {memory / 1e9:,.0f} GB"
            )

    def gpus(self) -> Sequence[int]:
        import torch

        return range(torch.cuda.device_count())

    def start(self, config: GroupConfig) -> list[_Child]:
        folder = mkdtemp(prefix="openra-league-")
        self.store_file = str(Path(folder) / "store")
        return [_Child(folder) for _ in range(config.size)]

    def pack(self, message: object, modules: Iterable[str]) -> tuple[list[str], bytes]:
        """Code that the workers cannot import, such as a script's classes, is pickled by value."""
        for name in set(modules) & sys.modules.keys() - {"__main__"}:
            top, by_path = name.partition(".")[0], package_of(name)
            if by_path or not any(finder.find_spec(top, None) for finder in sys.meta_path):
                cloudpickle.register_pickle_by_value(sys.modules[by_path or name])
        return list(sys.path), cloudpickle.dumps(message)

    def close(self) -> None:
        if self.store_file:
            shutil.rmtree(Path(self.store_file).parent, ignore_errors=True)
