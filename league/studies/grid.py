"""A matrix's grid: every combination of its keys' values, each with a name that can be a folder's."""

import json
import math
import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from ...agents.storage import checksum
from ..recipes.loading import flattened

MOST_POINTS = 1000
_LONGEST_NAME = 150
_PLAIN = re.compile(r"[a-z0-9+-]([a-z0-9_.+-]*[a-z0-9])?")


def checked_grid(grid: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The grid under dotted keys. Raises ValueError unless each has a list of different values."""
    axes = dict(flattened(grid))
    for key, values in axes.items():
        if key == "seed":
            raise ValueError("seed: list the seeds in `seeds`, outside [grid]")
        if not isinstance(values, list) or not values:
            raise ValueError(f"{key} needs a list of values, such as [1, 2]")
    if (size := math.prod(map(len, axes.values()))) > MOST_POINTS:
        raise ValueError(f"it has {size:,} combinations, and may have {MOST_POINTS:,}")
    for key, values in axes.items():
        if twice := [value for place, value in enumerate(values) if value in values[:place]]:
            raise ValueError(f"{key} has the value {twice[0]!r} twice")
    return axes


def points_of(axes: Mapping[str, list[Any]]) -> dict[str, dict[str, Any]]:
    """Each combination, by a name such as `epochs=2,gamma=0.99`. An empty grid has one, named "".

    A name does not depend on the order of the keys or on the other values, so that a grid may grow.
    """
    ends = [key.rpartition(".")[2] for key in axes]
    titles = {key: end if ends.count(end) == 1 else key for key, end in zip(axes, ends, strict=True)}
    named = {}
    for values in product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        name = ",".join(f"{_word(titles[key])}={_word(point[key])}" for key in sorted(axes))
        named[name if len(name) <= _LONGEST_NAME else _hashed(name, _LONGEST_NAME)] = point
    return named


def _word(value: object) -> str:
    """A value as part of a folder's name. Where that loses something, a hash keeps the names apart."""
    if isinstance(value, list) and value and all(isinstance(each, int) for each in value):
        return "x".join(map(str, value))
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
    return text if _PLAIN.fullmatch(text) else _hashed(text, 30, re.sub(r"[^a-z0-9]+", "-", text.lower()))


def _hashed(text: str, length: int, shown: str | None = None) -> str:
    return f"{(shown or text)[:length].strip('-')}-{checksum(text)[:6]}".lstrip("-")
