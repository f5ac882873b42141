"""Finding the seasons to compare, and which of them are seeds of one recipe."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from ...bridge.errors import InputError
from ...evaluation.outputs import is_study
from ..files.folder import SeasonFolder, is_season
from ..recipes.loading import flattened
from .figures import listed
from .findings import Findings

_SEED_FOLDER = re.compile(r"seed-\d+")
_EXPLOITER_FOLDER = re.compile(r"seed-\d+-exploiter")
_IMMATERIAL = ("seed", "device", "threads")


@dataclass(frozen=True)
class Group:
    name: str
    seasons: Sequence[Findings]

    @property
    def settings(self) -> dict[str, str]:
        return _settings(self.seasons[0])


def seasons_in(folder: Path) -> list[Path]:
    """The folder itself, or the seasons up to two levels down, as in an ablation.

    Exploiters, and the first season that lies inside another, are left out.
    """
    if is_season(folder):
        return [folder]
    if folder.is_file():
        raise InputError(f"report takes a season's folder, and {folder} is a file. {_instead(folder)}")
    if not folder.is_dir():
        raise InputError(f"{folder} is not a season: there is no such folder")
    if is_study(folder):
        raise InputError(
            f"{folder} is the work of `exploit`, whose page is {SeasonFolder(folder).report_path}. "
            "To write that page again, repeat the exploit command."
        )
    below = (path.parent for depth in ("*/", "*/*/") for path in folder.glob(f"{depth}season.json"))
    found = sorted(
        path for path in below if not _EXPLOITER_FOLDER.fullmatch(path.name) and not is_season(path.parent)
    )
    if not found:
        raise InputError(f"{folder} is not a season, and holds none: there is no season.json")
    return found


def grouped(paths: Sequence[Path]) -> list[Group]:
    """An ablation's variant is a group. So are other seasons whose recipes differ in the seed alone."""
    groups: dict[object, list[Findings]] = {}
    for path in paths:
        found = Findings(SeasonFolder(path))
        key: object = (
            path.parent if _SEED_FOLDER.fullmatch(path.name) else None,
            *sorted(_settings(found).items()),
        )
        if any(each.recipe["seed"] == found.recipe["seed"] for each in groups.get(key, [])):
            key = path  # a repeated seed says nothing new about luck, so it gets a line of its own
        groups.setdefault(key, []).append(found)
    if len({each.season.engine for members in groups.values() for each in members}) > 1:
        raise InputError("results from different engines are never compared; give seasons of one engine")
    # Each name gets more of its path until all the names differ.
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        names = [_name([each.season.path for each in members], depth) for members in groups.values()]
        if len(set(names)) == len(names):
            break
    return [Group(name, members) for name, members in zip(names, groups.values(), strict=True)]


def _instead(file: Path) -> str:
    """What the user who asked for a report on this file probably wanted."""
    name = quote(str(file))
    if is_season(file.parent) and file.suffix.lower() in (".json", ".html", ".sqlite"):
        return f"For its season, type: openra-league report {quote(str(file.parent))}"
    match file.suffix.lower():
        case ".html" | ".htm":
            return "Open it in a browser, or name the page to write with --out."
        case ".toml":
            return "Name the folder that `season` or `ablate` was given as --out."
        case ".safetensors":
            return f"To measure this player, type: openra-league match {name} bot:steady"
        case ".py":
            return f"To measure a bot in it, type: openra-league match py:{file.stem}:CLASS bot:steady"
    return f"To rate the results in it, type: openra-league rank {name}"


def _name(paths: Sequence[Path], depth: int) -> str:
    variants = [path.parent for path in paths if _SEED_FOLDER.fullmatch(path.name)]
    if variants:
        own = "/".join(variants[0].parts[-depth:])
        return own if depth < 3 else f"{own}/{paths[0].name}"
    return listed(list(dict.fromkeys("/".join(path.parts[-depth:]) for path in paths)), 2)


def _settings(found: Findings) -> dict[str, str]:
    """The recipe under its dotted keys."""
    values = ((key, value) for key, value in flattened(found.recipe) if value is not None)
    return {key: json.dumps(value, ensure_ascii=False) for key, value in values if key not in _IMMATERIAL}
