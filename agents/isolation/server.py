"""What runs in a player's process: load its Policy, and answer one game at a time."""

import os
import sys
import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ...bridge.errors import InputError
from ...envs import plugin_files, plugins
from ...envs.faults import Fault, attempt
from ...envs.policy import Observations, Policy, memory_size
from ...envs.spec import Spec, find_spec, spec_of
from ...envs.views import VIEWS, view_attributes
from ..checkpoint import Checkpoint
from ..python_policy import python_policy
from .wire import Wire

ARRAYS = ("observation", "action_mask", "random", "memory", *VIEWS)


def serve(wire: Wire) -> None:
    """Until the wire is closed."""
    request, _ = wire.receive()
    sys.path[:] = request["path"]
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    try:
        policy = _load(request["name"], request["checkpoint"])
    except plugins.BrokenCodeError as error:
        fault = Fault.of(error.__cause__) if error.__cause__ else Fault("illegal", "")
        wire.send({"fault": asdict(replace(fault, cause=str(error).partition("\n")[0][:1000]))})
        return
    except InputError as error:
        wire.send({"missing": str(error)})
        return
    spec = spec_of(policy)
    wire.send(_traits(policy, spec))
    with plugin_files.beside(plugins.split(request["name"])[0]):
        while True:
            _move(wire, policy, spec)


def _load(name: str, checkpoint: str | None) -> Policy:
    if checkpoint is None:
        return python_policy(name)
    saved = Checkpoint.load(checkpoint)
    plugins.provide({saved.architecture.encoder: plugins.load(name)})
    with plugins.running(name, "make"):
        return saved.policy()


def _traits(policy: Policy, spec: Spec) -> dict[str, Any]:
    goal, shipped = getattr(policy, "goal", None), None
    with suppress(InputError):
        shipped = spec.name if not plugins.is_plugin(spec.name) and find_spec(spec.name) is spec else None
    return {
        "spec": shipped,
        "memory_size": memory_size(policy),
        "views": view_attributes(policy),
        "goal": goal and goal.model_dump(),
    }


def _move(wire: Wire, policy: Policy, spec: Spec) -> None:
    layout, data = wire.receive()
    arrays: dict[str, Any] = {
        name: np.ndarray(shape, dtype, data, offset) for name, (shape, dtype, offset) in layout.items()
    }
    batch, began = Observations(**arrays, spec=spec), time.perf_counter()
    answer = attempt(policy, batch)
    seconds = time.perf_counter() - began
    if isinstance(answer, Fault):
        wire.send({"fault": asdict(answer), "seconds": seconds})
    else:
        wire.send({"action": int(answer[0]), "seconds": seconds}, batch.memory.tobytes())
