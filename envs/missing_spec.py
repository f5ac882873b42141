"""Noticing a Policy that was written for `v1` but states no `spec`, and so would play `v0`.

The two Specs number their actions differently, so such a Policy may play nonsense without ever failing.
Its code is therefore inspected before it plays. Where that shows nothing, its first fault carries a hint.
"""

import dis
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

from ..bridge.errors import InputError
from .interface import Spec
from .v0 import actions as v0_actions
from .v0 import features as v0_features
from .v1 import actions as v1_actions
from .v1 import features as v1_features

_ADVICE = 'a Policy with no `spec` plays v0, so add `spec = "v1"` to it'
_HINT = f" (if it was written for v1: {_ADVICE})"
_PACKAGE = __name__.partition(".")[0]
_MODULES = {
    "v0": ("envs.v0", "envs.red_alert_v0", "envs.actions", "envs.features"),
    "v1": ("envs.v1", "envs.red_alert_v1"),
}
_TABLES = {
    id(table): spec
    for spec, actions, features in (("v0", v0_actions, v0_features), ("v1", v1_actions, v1_features))
    for table in (actions.ACTION_NAMES, features.FEATURE_NAMES)
}
_V0_FEATURES = set(v0_features.FEATURE_NAMES) - set(v1_features.FEATURE_NAMES)
_V1_FEATURES = set(v1_features.FEATURE_NAMES) - set(v0_features.FEATURE_NAMES)
_AMBIGUOUS = range(v1_actions.Action.BUILD_AIRFIELD, v1_actions.ACTIONS)
"""The numbers that are one action in `v1`, and another or none in `v0`."""
_MOST_ITEMS, _MOST_PARTS = 100, 5000
"""The inspection reads this many items of a container, and this many objects in all."""
_passed = WeakValueDictionary[int, Any]()
"""The Policies that need no second inspection, by their `id`."""


def check_plays_v0(policy: object) -> None:
    """Raise InputError if a Policy, which states no `spec`, was evidently written for `v1`."""
    if policy is None or _is_ours(type(policy).__module__) or id(policy) in _passed:
        return
    parts = _parts(policy)
    used, name = {_spec_of(part) for part in parts} & _MODULES.keys(), type(policy).__name__
    if used == {"v1"}:
        raise InputError(f"{name} uses v1's actions or features, but {_ADVICE}")
    if not used and _relies_on_numbers(parts) and _module_is_for_v1(policy):
        raise InputError(f'{name} is in a module that imports v1, but {_ADVICE}, or `spec = "v0"` to keep v0')
    with suppress(TypeError):  # some objects allow no weak references
        _passed[id(policy)] = policy


def check_feature(spec: Spec, name: str) -> None:
    """Raise InputError if a Policy that plays `v0` asks for a feature that only `v1` has."""
    if name in _V1_FEATURES and spec.name == "v0" and name not in spec.features:
        raise InputError(f"only v1 has the feature {name!r}; {_ADVICE}")


def hint_for_action(policy: object, action: int) -> str:
    """The words to add to the fault of an action outside the action space, if `v1` has that action."""
    return _HINT if action in _AMBIGUOUS and not _states_spec(policy) else ""


def hint_for_error(policy: object, error: BaseException) -> str:
    """The words to add to the fault of an error, if arrays of the wrong width could have caused it."""
    if _states_spec(policy) or isinstance(error, InputError):
        return ""
    mismatch = isinstance(error, ValueError | RuntimeError) and "observation" in _words(_parts(policy))
    return _HINT if mismatch or isinstance(error, IndexError) else ""


def _states_spec(policy: object) -> bool:
    return isinstance(getattr(policy, "spec", None), Spec | str)


def _is_ours(module: str | None) -> bool:
    return str(module).partition(".")[0] == _PACKAGE


def _spec_of(part: object) -> str | None:
    """The Spec that an object belongs to: an Action, a table of names, a module or another Policy."""
    if id(part) in _TABLES:
        return _TABLES[id(part)]
    kind = type(part)
    if kind is Spec:
        return str(vars(part)["name"])
    if hasattr(kind, "act") and (_states_spec(part) or _is_ours(kind.__module__)):
        spec = getattr(part, "spec", "v0")
        return spec if isinstance(spec, str) else spec.name
    # A string counts because an import inside a function leaves the module's name in its code.
    module = part if kind is str else part.__name__ if isinstance(part, ModuleType) else kind.__module__
    module = part.__module__ if isinstance(part, type) else module
    for name, prefixes in _MODULES.items():
        if f"{module}.".startswith(tuple(f"{_PACKAGE}.{prefix}." for prefix in prefixes)):
            return name
    return None


def _relies_on_numbers(parts: list[Any]) -> bool:
    """Whether code may pick actions or features by number. If it does not, it plays any Spec correctly."""
    words = _words(parts)
    numbered = "observation" in words or any(type(part) is int and part in _AMBIGUOUS for part in parts)
    return numbered and words.isdisjoint(_V0_FEATURES)


def _module_is_for_v1(policy: object) -> bool:
    """Whether the Policy's module imports `v1` alone, and holds no other bot that would explain that."""
    values = list(getattr(getattr(policy, "act", None), "__globals__", {}).values())
    if any(isinstance(each, type) and hasattr(each, "act") and _states_spec(each) for each in values):
        return False
    # `from red_alert_v1 import gym_env` gives a method of an object that knows its Spec.
    forms = [each.__self__ for each in values if type(each) is MethodType and _is_ours(each.__module__)]
    imported = {*map(_spec_of, values), *(getattr(each, "spec", None) for each in forms)}
    return imported - {None} == {"v1"}


def _words(parts: list[Any]) -> set[str]:
    return {part for part in parts if type(part) is str}


def _parts(policy: object) -> list[Any]:
    """The Policy, and all that its attributes and its code refer to, also through the user's other code."""
    act = getattr(policy, "act", None)
    homes = {str(getattr(each, "__module__", "")).partition(".")[0] for each in (type(policy), act)}
    homes -= {_PACKAGE, *sys.stdlib_module_names}
    parts, seen = [policy, act], {id(policy), id(act)}
    for part in islice(parts, _MOST_PARTS):  # the list grows as it is read
        for each in _references(part, homes):
            if id(each) not in seen:
                seen.add(id(each))
                parts.append(each)
    return parts


def _references(part: Any, homes: set[str]) -> Iterator[Any]:
    """What an object refers to. Libraries' code is not entered, nor is a Policy that states its own Spec."""
    if _spec_of(part):
        return
    if isinstance(part, dict):
        yield from (each for item in islice(part.items(), _MOST_ITEMS) for each in item)
    elif isinstance(part, list | tuple | set | frozenset):
        yield from islice(part, _MOST_ITEMS)
    elif isinstance(part, MethodType | staticmethod | classmethod):
        yield part.__func__
    elif isinstance(part, property | partial):
        yield part.fget if isinstance(part, property) else (part.func, part.args, part.keywords)
    elif isinstance(part, FunctionType) and _is_users(part.__module__, homes):
        yield from _used_by(part)
    elif isinstance(part, type) and _is_users(part.__module__, homes):
        yield from (value for name, value in vars(part).items() if name != "__firstlineno__")
        yield from part.__bases__
    elif _is_ours(type(part).__module__):
        yield getattr(part, "policy", None)  # a Player's
    elif not isinstance(part, ModuleType) and _is_users(type(part).__module__, homes):
        yield type(part)
        yield from getattr(part, "__dict__", {}).values()
    if isinstance(attributes := getattr(part, "__dict__", None), dict) and "__wrapped__" in attributes:
        yield attributes["__wrapped__"]


def _used_by(function: FunctionType) -> Iterator[Any]:
    """A function's defaults, closure, names, constants and globals, and what it takes from modules."""
    yield from (function.__defaults__, function.__kwdefaults__)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the cell is still empty
            yield cell.cell_contents
    codes, value = [function.__code__], None
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        yield from (*code.co_names, *code.co_consts)
        for instruction in dis.get_instructions(code):
            if instruction.opname == "LOAD_GLOBAL":
                yield (value := function.__globals__.get(instruction.argval))
            elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
                yield (value := vars(value).get(instruction.argval))
            else:
                value = None


def _is_users(module: str | None, homes: set[str]) -> bool:
    """Whether a module is in the Policy's own package, or is a file that is not installed with Python."""
    file = getattr(sys.modules.get(module or ""), "__file__", None) or sys.prefix
    installed = _is_ours(module) or file.startswith((sys.prefix, sys.base_prefix))
    return str(module).partition(".")[0] in homes or not installed
