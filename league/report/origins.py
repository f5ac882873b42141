"""What each player of a season is, and where its learner started."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...agents.checkpoint import CHECKPOINT_FORMAT
from ...agents.storage import read_bytes, unpack
from ...bridge.errors import InputError
from ..files.folder import SeasonFolder
from .figures import short

Kind = Literal["script", "untrained", "cloned", "imported", "trained"]


@dataclass(frozen=True)
class Origin:
    kind: Kind
    learner: str = ""
    """Empty unless it is one of the season's own snapshots."""
    steps: int | None = None
    round: int | None = None
    source: str = ""
    """The teacher of a clone, or where an import came from."""
    readable: bool = True

    def __str__(self) -> str:
        if self.kind == "trained" and self.steps:
            return f"trained for {short(self.steps)} steps"
        text = f"{self.kind} from {self.source}" if self.source else self.kind
        return f"{text}, after {short(self.steps)} steps" if self.steps else text


def origins(season: SeasonFolder, rated: Iterable[str]) -> dict[str, Origin]:
    """The origin of each `rated` player and of every checkpoint. A learner's oldest snapshot comes first."""
    snapshots, imports = season.players(), season.imports()
    found = {}
    for name, path in imports.items():
        info = _info(path)
        known = info or {}
        found[name] = Origin(
            "imported", "", known.get("steps"), None, known.get("source", ""), info is not None
        )
    for name in sorted({*rated, *snapshots} - set(imports), key=lambda each: (len(each), each)):
        learner, _, number = name.rpartition("-")
        if ":" in name:
            found[name] = Origin("script")
        elif name in snapshots or (number.isdecimal() and not name.startswith("import.")):
            info = _info(snapshots[name]) if name in snapshots else None
            found[name] = _snapshot(season, learner or name, number, info, found)
        else:
            found[name] = Origin("imported", readable=False)
    return found


def starting_point(season: SeasonFolder, learner: str, players: Mapping[str, Origin]) -> str | None:
    """The player that has the weights with which `learner` began to train, if there is one."""
    inits = _inits(season)

    def basis(name: str) -> object:
        """Two learners with the same basis began from the same import or the same clone."""
        settings = season.recipe.get("learners", {}).get(name, {})
        return inits.get(name) or [settings.get(key) for key in ("spec", "network", "reward", "shaping")]

    starts = [(name, each) for name, each in players.items() if each.learner and each.kind != "trained"]
    own = [name for name, each in starts if each.learner == learner]
    # An exploiter saves no snapshot at the start, but may share a main agent's.
    shared = [
        name for name, each in starts if each.kind != "untrained" and basis(each.learner) == basis(learner)
    ]
    return (own or shared)[-1] if own or shared else inits.get(learner)


def _snapshot(
    season: SeasonFolder,
    learner: str,
    number: str,
    info: Mapping[str, Any] | None,
    found: Mapping[str, Origin],
) -> Origin:
    init, first = _inits(season).get(learner), not number.strip("0")
    if info is None:  # go by its number: a main agent first saves its random weights, and then its clone
        cloned = not init and bool(season.recipe.get("cloning", {}).get("steps"))
        main = season.recipe.get("learners", {}).get(learner, {}).get("role", "main") == "main"
        trained = not (main and (first or (cloned and number.lstrip("0") == "1")))
        steps, round, teacher = None if trained else 0, None, season.record.get("teacher")
    else:
        steps, round, teacher = info.get("steps"), info.get("round"), info.get("teacher")
        trained = steps != 0
    kind: Kind
    if trained:
        kind, source = "trained", ""
    elif init:
        kind, source = "imported", (found[init].source if init in found else "") or init
    elif teacher and not first:  # a first snapshot may name a teacher that is only there for the KL term
        kind, source = "cloned", teacher["name"]
    else:
        kind, source = "untrained", ""
    return Origin(kind, learner, steps, round, source, info is not None)


def _inits(season: SeasonFolder) -> Mapping[str, str]:
    inits: Mapping[str, str] = season.record.get("roster", {}).get("inits", {})
    return inits


def _info(path: Path) -> Mapping[str, Any] | None:
    """Read a checkpoint's `info` without building its network, which might need a user's code."""
    try:
        info: Mapping[str, Any] = unpack(path, read_bytes(path), "checkpoint", CHECKPOINT_FORMAT)[0]["info"]
    except InputError:
        return None
    return info
