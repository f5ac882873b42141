"""Finding a Spec by its name, or from a Policy."""

from functools import cache
from importlib import import_module
from pathlib import Path

from ..bridge.errors import InputError, unknown
from . import plugins
from .interface import FEATURE_LIMIT, NOOP, Commander, SeatArrays, Spec
from .missing_spec import check_plays_v0

__all__ = ["FEATURE_LIMIT", "NOOP", "Commander", "SeatArrays", "Spec", "find_spec"]

DEFAULT_SPEC = "v0"
"""What a Policy, a checkpoint or a recipe plays if it does not say."""


def find_spec(spec: Spec | str) -> Spec:
    """A shipped Spec such as `v1`, or a user's as `py:module:name`."""
    if isinstance(spec, Spec):
        return spec
    if not plugins.is_plugin(spec):
        return _shipped(spec.strip().lower())
    if not isinstance(found := plugins.load(spec), Spec):
        raise InputError(f"{spec} is not a Spec")
    return found


def spec_of(policy: object) -> Spec:
    """The Spec that a Policy names in its `spec`. One that names none must not be written for `v1`."""
    if isinstance(spec := getattr(policy, "spec", None), Spec | str):
        return find_spec(spec)
    check_plays_v0(policy)
    return find_spec(DEFAULT_SPEC)


@cache
def _shipped(name: str) -> Spec:
    """A shipped Spec is the `SPEC` of `spec.py` in the folder of its name. It is imported on first use."""
    names = sorted(path.parent.name for path in Path(__file__).parent.glob("*/spec.py"))
    if name not in names:
        raise unknown("Spec", name, [*names, "py:module:name"])
    spec: Spec = import_module(f".{name}.spec", __package__).SPEC
    return spec
