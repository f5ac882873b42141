"""Finding out which package a node lacks. Ray reports a worker's failed import only as text."""

from contextlib import suppress
from importlib import import_module

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ....bridge.errors import InputError

_SECONDS = 30


def check_installed(module: str) -> None:
    """Raises InputError if a node with CPUs misses a package that importing `module` needs."""

    # A local function is pickled by value, so it runs even on a node that lacks this package.
    def missing() -> str | None:
        try:
            import_module(module)
        except ModuleNotFoundError as error:
            return error.name
        return None

    probe = ray.remote(missing)
    for node in ray.nodes():
        if node["Alive"] and node["Resources"].get("CPU"):
            place = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
            with suppress(RayError):  # the node may have been lost meanwhile
                call = probe.options(num_cpus=0, scheduling_strategy=place).remote()
                if name := ray.get(call, timeout=_SECONDS):
                    raise InputError(
                        f"the cluster's node {node['NodeManagerAddress']} lacks the module {name}; "
                        "install openra-league on each"
                    )
