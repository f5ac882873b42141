"""Printing why a player loses."""

from typing import TYPE_CHECKING

from .output import Grid, say

if TYPE_CHECKING:
    from ...evaluation.analysis import Analysis

MOST_LEVELS = 21
"""A factor with more levels than this is not printed, since each has too few games."""


def print_breakdowns(found: "Analysis") -> None:
    """A factor that never varied is left out, except for the openings, whose names say something."""
    breakdowns = found.breakdowns
    rows = [
        (
            factor.replace("_", " "),
            level,
            str(each.games),
            f"{each.score:.3f}",
            "{:.3f} to {:.3f}".format(*each.interval),
        )
        for factor, levels in breakdowns.items()
        if (not factor.endswith("opening")) < len(levels) <= MOST_LEVELS
        for level, each in levels.items()
    ]
    say("")
    Grid(("split", "", "games", "score", "95% interval"), rows, left=(0, 1)).print()
    if len(breakdowns["map"]) > MOST_LEVELS:
        say(f"--json also gives the score on each of the {len(breakdowns['map'])} maps.")


def print_findings(found: "Analysis", briefly: bool = False) -> None:
    """`briefly` leaves out what may be true of any player, and the times."""
    from ...evaluation.analysis.sentences import SHARED, decisions, nothing_found

    lines = [each.text for each in found.findings]
    if not briefly and found.shared_findings:
        lines += [SHARED, *(f"  {each.text}" for each in found.shared_findings)]
    elif not briefly and not lines:
        lines.append(nothing_found(found))
    if found.loss_kinds:
        lines.append(
            "Its losses: " + ", ".join(f"{kind} {count}" for kind, count in found.loss_kinds.items()) + "."
        )
    if lines := list(filter(None, [*lines, decisions(found) * (not briefly)])):
        say("")
        say(f"Why {found.name} loses")
        for line in lines:
            say(f"  {line}")
