"""The parent's end of a worker process."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from ..engine import Rules
from ..errors import EngineError
from .compiler import HOST, RUNTIME_CONFIG, compile_host
from .dotnet import find_sdk
from .install import ASSEMBLIES, Install
from .layout import REPLY, layout_hash
from .worker import Message, receive, send

_RUNTIME_ENVIRONMENT = {
    # By default, hot methods are recompiled only once no new ones appear, which can take several games.
    "DOTNET_TC_CallCountingDelayMs": "0",
    # The size is in hexadecimal. By default it follows the CPU's cache, and can be hundreds of MB a worker.
    "DOTNET_GCgen0size": "1000000",
    # This turns off the debugger's pipes, which a killed worker would leave behind.
    "DOTNET_EnableDiagnostics": "0",
}


class WorkerLost(EngineError):
    """A worker crashed or hung. Unlike an exception in the game, that may not happen a second time."""


@dataclass(frozen=True)
class Launch:
    """How to start a worker."""

    script: Path
    hello: dict[str, Any] = field(default_factory=dict)
    """What the worker needs besides its config."""
    patience: float = 120.0
    """Seconds without an answer after which a worker counts as hung."""


def openra_launch(install: Install, support: Path | None = None) -> Launch:
    """`support` is a folder for OpenRA to write to."""
    sdk = find_sdk()
    host = compile_host(install, sdk)
    paths = {"binaries": install.binaries, "engine": install.engine, "support": support or host / "support"}
    hello = {
        "dotnet_root": str(sdk.root),
        "runtime_config": str(host / RUNTIME_CONFIG),
        "assemblies": [*(str(install.binaries / name) for name in ASSEMBLIES), str(host / HOST)],
        "paths": {name: str(path) for name, path in paths.items()},
    }
    return Launch(Path(__file__).with_name("worker.py"), hello)


def host_config(
    rules: Rules, all_traits: bool = False, frames: Mapping[str, int] = {}, network: bool = False
) -> dict[str, Any]:
    """`frames` is `Art.frames`. A network game keeps all traits, since they count in its sync hash."""
    names = ("decision_ticks", "cash", "fog", "short_game", "crates")
    mod = {"all_traits": all_traits or network, "frames": dict(frames), "network": network}
    return {name: getattr(rules, name) for name in names} | mod


def _config_hash(config: object) -> str:
    return hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:16]


class Worker:
    """A process that starts loading at once. The first `call` waits for it, and any failed call ends it."""

    def __init__(self, launch: Launch, config: dict[str, Any]) -> None:
        self._patience, self.parent = launch.patience, os.getpid()
        self._expected: dict[str, Any] | None = {
            "config": _config_hash(config),
            "layout": layout_hash(),
            "reply_bytes": REPLY.itemsize,
        }
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the process)
        self._process = subprocess.Popen(
            # -P keeps the script's folder, and so our module names, off the worker's import path.
            [sys.executable, "-P", launch.script, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            env=_RUNTIME_ENVIRONMENT | dict(os.environ),
        )
        self._requests = cast(BinaryIO, self._process.stdin)
        self._replies = cast(BinaryIO, self._process.stdout)
        self._watch = _Watch(self._process)
        self.close = weakref.finalize(self, _end, self._process, self._output, self._watch, os.getpid())
        # A worker that is already dead is reported by the first call, with its output.
        with contextlib.suppress(OSError):
            send(self._requests, Message.HELLO, json.dumps(launch.hello | {"config": config}).encode())

    @property
    def pid(self) -> int:
        return self._process.pid

    def call(self, message: Message, payload: bytes = b"") -> bytes:
        try:
            if self._expected:
                self._check(json.loads(self._answer()), self._expected)
                self._expected = None
            return self._answer(message, payload)
        except BaseException:
            # An interrupt closes the worker too, or the next call would read this request's reply.
            self.close()
            raise

    def _answer(self, request: Message | None = None, payload: bytes = b"") -> bytes:
        self._watch.deadline = time.monotonic() + self._patience
        try:
            if request is not None:
                send(self._requests, request, payload)
            message, reply = receive(self._replies)
        except (EOFError, OSError) as error:
            raise WorkerLost(self._post_mortem()) from error
        finally:
            self._watch.deadline = None
        if message == Message.FAILED:
            raise EngineError(f"OpenRA failed: {reply.decode().strip()}")
        return reply

    @staticmethod
    def _check(hello: dict[str, Any], expected: dict[str, Any]) -> None:
        found = hello | {"config": _config_hash(hello["config"])}
        for name, value in expected.items():
            if found[name] != value:
                raise EngineError(f"mismatch in a worker's {name}: it has {found[name]}, its parent {value}")

    def _post_mortem(self) -> str:
        if self._watch.fired:
            return f"the OpenRA worker hung: no answer in {self._patience:g} s"
        self._process.kill()
        status = self._process.wait()
        self._output.seek(0)
        said = self._output.read()[-2000:].decode(errors="replace").strip()
        return f"the OpenRA worker crashed with exit status {status}" + (f":\n{said}" if said else "")


class _Watch:
    """Kills a process that misses its deadline, which ends the read that waits for it on any platform."""

    _INTERVAL = 0.5

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.deadline: float | None = None
        self.fired = False
        self.stopped = threading.Event()
        threading.Thread(target=self._run, args=(process,), daemon=True).start()

    def _run(self, process: subprocess.Popen[bytes]) -> None:
        while not self.stopped.wait(self._INTERVAL):
            if (deadline := self.deadline) is not None and time.monotonic() > deadline:
                self.fired = True
                process.kill()


def _end(process: subprocess.Popen[bytes], output: IO[bytes], watch: _Watch, owner: int) -> None:
    # A fork inherits this finalizer, but not the worker.
    if os.getpid() != owner:
        return
    watch.stopped.set()
    process.kill()
    # Closing the pipe flushes it, which fails if the worker is dead.
    with contextlib.suppress(OSError), process:
        output.close()
    process.wait()
