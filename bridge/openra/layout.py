"""The bytes that cross to the host, and the C# declarations generated from their numpy dtypes."""

import hashlib
import math
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np

from ..frame import ACTOR, BLOCK, BLOCKS, DERRICK, FRAME, NO_KIND, QUEUE, SUPPORT_POWER, TOTALS, Holder
from ..maps import MAX_DERRICKS, MAX_SIDE, Terrain
from ..orders import ORDER, ORDERS, PLACE_RADIUS, Verb
from ..units import NAMES, NO_QUEUE, QUEUE_OF, QUEUES, Faction, Kind, SupportPower

SEATS = 2
SECONDS = np.dtype([("orders", "f8"), ("ticks", "f8"), ("frames", "f8")])
"""The time that the host spent on each part of one step."""
REPLY = np.dtype([("frames", FRAME, (SEATS,)), ("seconds", SECONDS)], align=True)

_STRUCTS: dict[np.dtype[Any], str] = {
    ACTOR: "ActorRecord",
    QUEUE: "QueueRecord",
    SUPPORT_POWER: "PowerRecord",
    DERRICK: "DerrickRecord",
    TOTALS: "Totals",
    FRAME: "Frame",
    ORDER: "OrderRecord",
    ORDERS: "Orders",
    SECONDS: "Seconds",
    REPLY: "Reply",
}
_SCALARS = {
    "b1": "bool",
    "u1": "byte",
    "i2": "short",
    "u2": "ushort",
    "i4": "int",
    "i8": "long",
    "f4": "float",
    "f8": "double",
}
_CONSTANTS = {
    "Seats": SEATS,
    "MaxSide": MAX_SIDE,
    "Block": BLOCK,
    "Blocks": BLOCKS,
    "MaxDerricks": MAX_DERRICKS,
    "NoKind": NO_KIND,
    "NoQueue": NO_QUEUE,
    "Queues": QUEUES,
    "PlaceRadius": PLACE_RADIUS,
}


def _pascal(name: str) -> str:
    return name.title().replace("_", "")


def _enum(codes: type[IntEnum]) -> str:
    members = ", ".join(f"{_pascal(code.name)} = {code.value}" for code in codes)
    return f"enum {codes.__name__} {{ {members} }}"


def _struct(dtype: np.dtype[Any], name: str) -> Iterator[str]:
    yield f"[StructLayout(LayoutKind.Explicit, Size = {dtype.itemsize})] struct {name} {{"
    for key, (field, offset, *_) in (dtype.fields or {}).items():
        declared = _STRUCTS.get(field.base) or _SCALARS[field.base.str[1:]]
        if field.shape:
            array = f"{_pascal(key)}Array"
            yield f"\t[InlineArray({math.prod(field.shape)})] public struct {array} {{ {declared} first; }}"
            declared = array
        yield f"\t[FieldOffset({offset})] public {declared} {_pascal(key)};"
    yield "}"


@cache
def _declarations() -> str:
    roster = ", ".join(f'"{name}"' for name in NAMES)
    lines = [
        "using System.Runtime.CompilerServices;",
        "using System.Runtime.InteropServices;",
        "namespace OpenRALeague;",
        *(_enum(codes) for codes in (Faction, Kind, Verb, Terrain, SupportPower, Holder)),
        *(line for dtype, name in _STRUCTS.items() for line in _struct(dtype, name)),
        "static partial class Layout {",
        *(f"\tpublic const int {name} = {value};" for name, value in _CONSTANTS.items()),
        f"\tpublic static readonly string[] RosterNames = [{roster}];",
        f"\tpublic static readonly int[] RosterQueues = {QUEUE_OF.tolist()};",
        "}",
    ]
    return "\n".join(lines)


def layout_hash() -> str:
    return hashlib.sha256(_declarations().encode()).hexdigest()[:16]


def layout_source() -> str:
    stamp = f'static partial class Layout {{ public const string Hash = "{layout_hash()}"; }}'
    return f"{_declarations()}\n{stamp}\n"
