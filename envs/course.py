"""The course of a game: how each side opened, how its economy and army grew, and what the map was like.

The play loop writes it step by step, from both seats' Frames, so it is the same on both engines.
"""

from collections.abc import Iterable

import numpy as np

from ..bridge.arrays import Array, Record, raw
from ..bridge.calls import Call
from ..bridge.engine import TICKS_PER_SECOND
from ..bridge.kernels import helper, kernel
from ..bridge.units import BUILDING, COST, FIGHTS, KINDS, ROLE, Kind, Role
from .commander.survey import BANDS, gap_squared
from .interface import SeatArrays

OPENING_TICKS = 180 * TICKS_PER_SECOND
FIRST_PERIOD = 30 * TICKS_PER_SECOND
SAMPLES = 33
CREDITS = 25
"""A Course counts credits in this unit, so that they fit in two bytes."""
HOME_WALK = 22.0
"""Cells. A refinery at an ore field that is further than this from the spawn is an expansion."""
_MOST = 2**16 - 1
_TELLING = BUILDING & ~np.isin(range(KINDS), (Kind.YARD, Kind.POWER, Kind.ADVANCED_POWER, Kind.OIL_DERRICK))
"""[kind]: the buildings that tell one opening from another."""

SAMPLE = np.dtype(
    [
        ("earned", "<u2"),  # since the start
        ("cash", "<u2"),
        ("army", "<u2"),
        ("worth", "<u2"),  # all that it owns, except cash
        ("lost", "<u2"),  # since the start
        ("lost_away", "<u2"),  # the part of `lost` that fell while most of its army was away from its base
        ("expansions", "<u2"),
    ]
)
COURSE = np.dtype(
    [
        ("period", "<i4"),  # ticks between samples; it doubles whenever the samples run out
        ("last", "<u2"),  # the index of the sample that holds the end of the game
        ("cells", "<u2"),  # the map's area
        ("walk", "<u2"),  # cells from one spawn to the other
        ("ore_fields", "<u2"),
        ("buildings", "u1", (2, 8)),  # [seat]: the Kinds of its first telling buildings in order, and then 0
        ("infantry", "<u2", (2,)),  # [seat]: what it trained in the opening
        ("vehicles", "<u2", (2,)),  # the same, aircraft included
        ("samples", SAMPLE, (SAMPLES, 2)),  # [index, seat]: the state at tick `index * period`
    ]
)
"""Game logs store these bytes, so a change to the layout needs a new format of the log."""
_HEAD = COURSE.itemsize - COURSE["samples"].itemsize
_SEEN = np.dtype(
    [("own", "i2", (KINDS,)), ("lost", "i8"), ("lost_away", "i8"), ("expansions", "i4"), ("away", "?")],
    align=True,
)
"""What a seat had at the step before."""


class Chronicle:
    """Writes the Course of the game in each of an env's slots."""

    def __init__(self, arrays: SeatArrays) -> None:
        self._courses, self._seen = np.zeros(len(arrays.held), COURSE), np.zeros(arrays.held.shape, _SEEN)
        sources = arrays.frames, arrays.books, arrays.geographies
        self.note = Call(_note, self._courses, self._seen, *sources)
        """Adds the present step to the Courses of some slots."""

    def take(self, slot: int) -> bytes:
        """The Course of the game that has ended in a slot, up to its last sample. The slot is cleared."""
        self.note(slot, slot + 1)
        record = self._courses[slot : slot + 1]
        course = record.tobytes()[: _HEAD + (int(record["last"][0]) + 1) * 2 * SAMPLE.itemsize]
        raw(record)[:] = raw(self._seen[slot])[:] = 0
        return course


def read_courses(courses: Iterable[bytes]) -> Array:
    """An array of COURSE. It is all 0 for a game whose Course was not recorded, or is damaged."""
    read = np.frombuffer(bytearray().join(each.ljust(COURSE.itemsize, b"\0") for each in courses), COURSE)
    unknown = (read["buildings"] >= KINDS).any((1, 2))
    read[(read["period"] < FIRST_PERIOD) | (read["last"] >= SAMPLES) | unknown] = 0
    return read


@kernel
def _note(
    first: int, last: int, courses: Array, seen: Array, frames: Array, books: Array, maps: Array
) -> None:
    for slot in range(first, last):
        course, tick, geography = courses[slot], frames[slot, 0].tick, maps[slot, 0]
        if not course.period:
            course.period, course.cells = FIRST_PERIOD, geography.width * geography.height
            course.walk, course.ore_fields = geography.length, geography.field_count
        while tick > (SAMPLES - 1) * course.period:
            _halve(course)
        # Each step overwrites the next sample that is due, which so ends as the last state before its time.
        while tick > course.last * course.period:
            course.last += 1
            _copy_sample(course, course.last - 1, course.last)
        for seat in range(2):
            frame, survey, before = frames[slot, seat], books[slot, seat].survey, seen[slot, seat]
            if survey.own[Kind.REFINERY] != before.own[Kind.REFINERY]:
                before.expansions = _count_expansions(frame, survey, maps[slot, seat])
            if tick <= OPENING_TICKS:
                _note_opening(course, seat, survey, before)
            before.own[Kind.REFINERY] = survey.own[Kind.REFINERY]
            _note_sample(course.samples[course.last, seat], frame, survey, before)


@helper
def _halve(course: Record) -> None:
    """Keep every second sample, and the last."""
    last = (course.last + 1) // 2
    for index in range(last + 1):
        _copy_sample(course, min(2 * index, course.last), index)
    course.period, course.last = 2 * course.period, last


@helper
def _copy_sample(course: Record, source: int, target: int) -> None:
    for seat in range(2):
        course.samples[target, seat] = course.samples[source, seat]


@helper
def _note_opening(course: Record, seat: int, survey: Record, before: Record) -> None:
    for kind in range(KINDS):
        for _ in range(survey.own[kind] - before.own[kind]):
            if _TELLING[kind]:
                for place in range(course.buildings.shape[1]):
                    if not course.buildings[seat, place]:
                        course.buildings[seat, place] = kind
                        break
            elif FIGHTS[kind]:
                trained = course.infantry if ROLE[kind] == Role.INFANTRY else course.vehicles
                trained[seat] += COST[kind] // CREDITS
        before.own[kind] = survey.own[kind]


@helper
def _note_sample(sample: Record, frame: Record, survey: Record, before: Record) -> None:
    if before.away:
        before.lost_away += frame.totals.lost - before.lost
    forward = 0
    for band in range(BANDS // 2, BANDS):
        forward += survey.band_army[band]
    before.lost, before.away = frame.totals.lost, 2 * forward > survey.army_value
    sample.earned, sample.cash = _units(frame.totals.earned), _units(frame.cash)
    sample.army, sample.worth = _units(survey.army_value), _units(survey.assets - frame.cash)
    sample.lost, sample.lost_away = _units(before.lost), _units(before.lost_away)
    sample.expansions = before.expansions


@helper
def _units(credits: int) -> int:
    return min(max(credits // CREDITS, 0), _MOST)


@helper
def _count_expansions(frame: Record, survey: Record, geography: Record) -> int:
    """How many ore fields beyond its home are the nearest field to one of its refineries."""
    worked = count = 0
    for index in range(survey.base_count if geography.field_count else 0):
        actor, nearest = frame.own[survey.base[index]], 0
        if actor.kind != Kind.REFINERY:
            continue
        for field in range(geography.field_count):
            if gap_squared(actor, geography.fields[field]) < gap_squared(actor, geography.fields[nearest]):
                nearest = field
        if nearest and geography.fields[nearest].walk > HOME_WALK and not worked >> nearest & 1:
            worked, count = worked | 1 << nearest, count + 1
    return count
