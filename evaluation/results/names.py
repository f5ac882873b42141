"""One spelling for each player, however the tables write it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..ratings.scores import Scores
from .cells import folded

_SHOWN = 5


def one_spelling(
    tables: Sequence[Scores], known: Iterable[str] = (), note: Callable[[str], None] | None = None
) -> list[Scores]:
    """Names that differ only in case become one: a `known` name, or else the one with the most games."""
    uses = Counter[str]()
    for table in tables:
        games = np.bincount(np.concatenate((table.a, table.b)), minlength=len(table.names))
        uses.update(dict(zip(table.names, games.tolist(), strict=True)))
    exact = dict.fromkeys(known)
    usual = {folded(name): name for name in reversed(exact)}
    spellings = {
        name: name if name in exact else usual.setdefault(folded(name), name)
        for name in sorted(uses, key=lambda each: (-uses[each], each))
    }
    if note and (merged := [f"{name} as {new}" for name, new in spellings.items() if name != new]):
        more = f" and {len(merged) - _SHOWN} more" * (len(merged) > _SHOWN)
        note(f"Case does not matter in names: read {', '.join(merged[:_SHOWN])}{more}.")
    return [table.renamed(spellings) for table in tables]
