"""A leaderboard as a table for a paper, in Markdown or LaTeX. Names stay text in both."""

import re
from collections.abc import Callable

from ...evaluation.ratings.leaderboard import Leaderboard
from ..printable import printable

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_MARKDOWN = re.compile(r"[<>&\\`*_\[\]|~$@{}^]|:(?=//|[\w+-]+:)|(?<=www)\.", re.IGNORECASE)
"""Markup, and the characters by which a renderer finds addresses and emoji."""
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\`{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"},
}


def markdown_table(board: Leaderboard) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN.sub(lambda found: _ENTITIES.get(found[0], f"\\{found[0]}"), text)

    header, *rows = _cells(board, ("μ", "σ", "μ−3σ"), escaped)
    rule = [":---" if column == 1 else "---:" for column in range(len(header))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)) + f"\n{board.caption()}\n"


def latex_table(board: Leaderboard) -> str:
    """A `tabular` to `\\input`, which needs no package. Its caption is left to the author, as a comment."""

    def escaped(text: str) -> str:
        # Two hyphens would become a dash, and two apostrophes a quotation mark.
        return re.sub(r"([-',])(?=\1)", r"\1{}", text.translate(str.maketrans(_LATEX)))

    header, *rows = _cells(board, (r"$\mu$", r"$\sigma$", r"$\mu-3\sigma$"), escaped)
    head, *body = (" & ".join(row) + r" \\" for row in (header, *rows))
    start = rf"\begin{{tabular}}{{rl{'r' * (len(header) - 2)}}}"
    caption = printable(board.caption()).replace("μ", "mu")
    return "\n".join(
        (f"% {caption}", start, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", "")
    )


TABLES = {".md": markdown_table, ".markdown": markdown_table, ".tex": latex_table}
"""By the ending of the file's name."""


def _cells(board: Leaderboard, symbols: tuple[str, ...], escaped: Callable[[str], str]) -> list[list[str]]:
    apart, mixed = board.groups > 1, board.mixed
    rows = [
        [
            str(place),
            escaped(printable(player.name)),
            *(f"{value:.2f}" for value in (player.mu, player.sigma, player.rating)),
            str(player.games),
            *[str(player.group)] * apart,
            *[escaped(printable(player.spec or "-"))] * mixed,
        ]
        for place, player in enumerate(board, 1)
    ]
    return [["Rank", "Player", *symbols, "Games", *["Group"] * apart, *["Spec"] * mixed], *rows]
