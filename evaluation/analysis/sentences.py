"""What a page and the terminal both say of an Analysis, besides its findings."""

import numpy as np

from .analysis import Analysis

SHARED = "These may be true of any player, since its opponents did not clearly do otherwise:"
FEW_GAMES = 200


def nothing_found(found: Analysis) -> str:
    text = "No map, faction, seat or opening changes its score by more than noise could."
    return text + " More games may show something." * (len(found.games) < FEW_GAMES)


def decisions(found: Analysis) -> str:
    """When the games were decided, or nothing if that is not known."""
    parts = [
        f"half of its {result} were decided by minute {round(np.median(minutes), 1):g}"
        for result, minutes in found.decided_by_result.items()
    ]
    return f"{', and '.join(parts).capitalize()}." if parts else ""
