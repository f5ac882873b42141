"""Checking where a result is to be written, before the work that leads to it."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from pathlib import Path

from ..bridge.errors import InputError
from ..bridge.paths import expanded

STUDY_RECORD, SNAPSHOTS_MARK = "exploit.json", ".snapshots"
"""These mark the folders of `exploit` and of `exploit --snapshots`."""
NETWORK_MARK = "openra-league-network"
"""An exported network and its description both hold this, near their start or their end."""
_SEASON_MARKS = ("season.json", "state.safetensors", "state.backup.safetensors")
"""Any one of these makes a folder a season's: the others can be restored from it."""
_SEASONS_OWN = {
    *_SEASON_MARKS,
    *(f"games.sqlite{ending}" for ending in ("", "-journal", "-wal", "-shm")),
    *("metrics.jsonl", "players", "imports", "tensorboard", ".lock", "report.html", "ablation.json"),
}
_STUDYS_OWN = {STUDY_RECORD, "report.html", "script.toml", "from-random.safetensors", "from-own.safetensors"}
_LADDERS_OWN = {"ladder.json", "games.sqlite", "entrants", "maps", "index.html", "replays"}
_PAGE = rb'<!doctype html>\s+<html lang="en"><head><meta charset="utf-8">.*"Content-Security-Policy".*<title>'
_SAMPLED_BYTES = 4096


class Output(Enum):
    """The kinds of file that a command may replace with a newer one. Each value matches such a file."""

    SEASON_REPORT = _PAGE + rb"Season "
    COMPARISON = _PAGE + rb"[\d,]+ seasons? compared<"
    MATCH_OR_RANKING_REPORT = _PAGE + rb"(Match: |Ranking of \d)"
    TABLE_OF_GAMES = rb"(\xef\xbb\xbf)?player_a,player_b,result,engine,ending,map,seed,"
    LEADERBOARD_TABLE = rb"\| Rank \| Player \| \xce\xbc \||% TrueSkill from .*\s+\\begin\{tabular\}"
    FIGURE = rb'<svg xmlns="http://www.w3.org/2000/svg" class="openra-league"'
    REPLAY_INDEX = rb'(?s)<!doctype html>.*<meta name="generator" content="openra-league replay index">'
    LEADERBOARD = rb"(\xef\xbb\xbf)?rank,name,mu,sigma,rating,games,group,"
    EXPORT = rb"(?s)PK.*feature_names\.npy.*action_names\.npy"  # a zip file lists its members at its end
    TEXT_EXPORT = rb'\{"format": \d+, "messages": \['
    EXPORTED_NETWORK = rb"(?s).*" + NETWORK_MARK.encode()

    def is_in(self, path: Path) -> bool:
        with path.open("rb") as file:
            start = file.read(_SAMPLED_BYTES)
            file.seek(max(path.stat().st_size - _SAMPLED_BYTES, len(start)))
            return bool(re.match(self.value, start + file.read()))


def check_output_file(path: Path, what: str, kind: Output | None = None) -> None:
    """Refuse a path that cannot be written, or whose file `check_replaceable` protects.

    `what` names the writer in messages, such as `--csv`.
    """
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: {what} needs a file in a folder that exists")
    check_replaceable(path, what, kind)
    if not os.access(path if path.exists() else Path(os.path.realpath(path)).parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def check_replaceable(path: Path, what: str, kind: Output | None) -> None:
    """Refuse a file of a season, study or ladder, and any file that is not an earlier output of that `kind`.

    A writer that adds to its file gives no `kind`, and checks the contents itself.
    """
    _check_unowned(path, what)
    if kind and path.is_file() and path.stat().st_size and not kind.is_in(path):
        raise InputError(
            f"{what} would overwrite {path}, which is not an earlier {kind.name.lower().replace('_', ' ')}; "
            "choose another name, or move that file away"
        )


def check_output_folder(path: Path, what: str) -> None:
    """Refuse a folder that cannot be made or written, or that is part of a season. It need not exist yet."""
    nearest = next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise InputError(f"{what} needs a folder, and {path} cannot be one")
    _check_unowned(path, what)
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write to {path}: permission denied")


def check_apart(written: Mapping[str, Path | None], read: Iterable[str] = ()) -> None:
    """Refuse to write two things to one path, or over an input. `written` has each option's path."""
    taken = {os.path.realpath(each): "an input" for each in filter(os.path.isfile, map(expanded, read))}
    for what, path in written.items():
        if path and (other := taken.setdefault(os.path.realpath(expanded(path)), what)) != what:
            raise InputError(f"{other} and {what} both name {path}; give each a file of its own")


def holds_season(folder: Path) -> bool:
    return _holds_any(folder, _SEASON_MARKS)


def is_study(folder: Path) -> bool:
    """Whether `exploit` works in this folder."""
    return _holds_any(folder, (STUDY_RECORD, SNAPSHOTS_MARK))


def _check_unowned(path: Path, what: str) -> None:
    # Either the path or a part of the season may be a link, so check it both as written and as resolved.
    for whole in (Path(os.path.realpath(path)), Path(os.path.abspath(path))):  # noqa: PTH100
        for folder in whole.parents:
            part = whole.relative_to(folder).parts[0].lower()  # some file systems ignore case
            replay = part == "replays" and whole.is_file()
            first = part == "first" and whole.parent == folder  # the first season protects its own files
            if (part in _SEASONS_OWN or replay or first) and holds_season(folder):
                raise InputError(f"{what} cannot write {path}: {part} belongs to the season in {folder}")
            if (part in _STUDYS_OWN or replay) and is_study(folder):
                raise InputError(f"{what} cannot write {path}: {part} belongs to the study in {folder}")
            if part in _LADDERS_OWN and (folder / "ladder.json").exists():
                raise InputError(f"{what} cannot write {path}: {part} belongs to the ladder in {folder}")


def _holds_any(folder: Path, names: Collection[str]) -> bool:
    return any((folder / name).exists() for name in names)
