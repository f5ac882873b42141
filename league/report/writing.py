"""Choosing which report to write, and where."""

import os
from pathlib import Path

from ...bridge.errors import InputError
from ...bridge.paths import expanded
from ...evaluation.outputs import Output, check_replaceable
from ..files.folder import SeasonFolder, is_season
from .comparison import write_comparison
from .findings import Findings
from .groups import grouped, seasons_in
from .page import REPLAYS, write_season_page


def write_report(
    folder: str | os.PathLike[str], *others: str | os.PathLike[str], out: str | os.PathLike[str] | None = None
) -> Path:
    """Write a season's report, or a comparison of several seasons, and return its path.

    A folder is a season, which may still be running, or holds seasons, as an ablation's does. Without `out`,
    the one folder gets a `report.html`. Only an earlier page of the same kind is ever replaced.
    """
    folders = [expanded(each) for each in (folder, *others)]
    seasons = list(dict.fromkeys(path.resolve() for each in folders for path in seasons_in(each)))
    if out is None and others:
        raise InputError("a report of several folders needs --out FILE.html")
    path = SeasonFolder(folders[0]).report_path if out is None else expanded(out)
    alone = len(seasons) == 1 and any(map(is_season, folders))
    _check(path, SeasonFolder(seasons[0]).report_path if alone else None)
    if alone:
        found = Findings(SeasonFolder(seasons[0]))
        write_season_page(found, path, found.finished)
    else:
        write_comparison(grouped(seasons), path)
    return path


def _check(path: Path, own_report: Path | None) -> None:
    """`own_report` is where the season keeps its report. It is None for a comparison."""
    real = path.parent.resolve() / path.name
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"--out needs a file whose name ends in .html, not {path}")
    if blocking := [each for each in real.parents if each.is_file()]:
        raise InputError(f"cannot write {path}: {blocking[0]} is a file")
    if real == own_report:
        return
    report = is_season(real.parent) and real == SeasonFolder(real.parent).report_path
    if report or (real.parent.name == REPLAYS and is_season(real.parent.parent)):
        raise InputError(f"{path} belongs to a season; choose another --out")
    check_replaceable(path, "report", Output.SEASON_REPORT if own_report else Output.COMPARISON)
