"""Reading a season's folder. This is light: it needs neither torch nor an engine."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ...agents.checkpoint import SUFFIX, Checkpoint
from ...agents.storage import DamagedFileError, read_bytes, unseal
from ...bridge.engine import EngineName
from ...bridge.errors import InputError, unknown
from .migrations import stored_record, with_old_champion

__all__ = ["SEASON_FORMAT", "Round", "SeasonFolder", "is_season"]

SEASON_FORMAT = 3
"""The version of the folder's layout, its record, its metrics and its training state."""


@dataclass(frozen=True)
class Round:
    """What one learner did in one round. Round 0 is the warm start."""

    round: int
    learner: str
    steps: int
    """The learner's steps since the season began."""
    seconds: float
    """The time since the season began."""
    metrics: dict[str, float] = field(default_factory=dict)
    """Under their TensorBoard names, such as `loss/policy` or `score/bot:blitz`."""
    actions: dict[str, float] = field(default_factory=dict)
    """Each action's share of the learner's steps."""

    @property
    def scalars(self) -> dict[str, float]:
        """The metrics and the actions' shares together, as TensorBoard shows them."""
        return self.metrics | {f"actions/{name}": share for name, share in self.actions.items()}


def is_season(path: str | os.PathLike[str]) -> bool:
    return SeasonFolder(path).record_path.is_file()


class SeasonFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.record_path = self.path / "season.json"
        self.log_path = self.path / "games.sqlite"
        """The evaluation games, from which all ratings come."""
        self.players_path = self.path / "players"
        """The snapshots that this season trained."""
        self.imports_path = self.path / "imports"
        """Its copies of checkpoints from elsewhere, and of its `py:` players' source."""
        self.metrics_path = self.path / "metrics.jsonl"
        self.state_paths = (self.path / "state.safetensors", self.path / "state.backup.safetensors")
        self.tensorboard_path = self.path / "tensorboard"
        self.report_path = self.path / "report.html"
        self.first_path = self.path / "first"
        """The season that is played before this one, if its recipe has a `first_share`."""

    @classmethod
    def of_record(cls, path: Path) -> Self:
        """The season of this `season.json`, which may have been renamed, or passed on without its folder."""
        season = cls(path.parent if path.name == cls(path.parent).record_path.name else path)
        season.record_path = path
        return season

    @cached_property
    def record(self) -> dict[str, Any]:
        """`recipe` (resolved, with its `seed`), `roster`, `code_version`, `fingerprint` and `formats`.

        `budgets`, if it is there, lists the earlier budgets: each one's `steps`, and its last `round`.
        """
        if not self.record_path.is_file():
            raise InputError(f"{self.path} is not a season: it has no {self.record_path.name}")
        record: dict[str, Any] = unseal(
            self.record_path, read_bytes(self.record_path), "season", SEASON_FORMAT
        )
        return stored_record(record)

    @property
    def recipe(self) -> dict[str, Any]:
        """The resolved recipe, as JSON values. Its `env` is an EnvConfig."""
        return dict(self.record["recipe"])

    @property
    def recipe_as_meant(self) -> dict[str, Any]:
        """The recipe, with its players under the names that they have today."""
        old = self.record["code_version"].startswith("0.1.")
        return dict(with_old_champion(self.recipe)) if old else self.recipe

    @property
    def engine(self) -> EngineName:
        engine: EngineName = self.recipe["env"]["engine"]
        return engine

    def players(self) -> dict[str, Path]:
        """The learned players by name, such as `main-003`, each learner's oldest first."""
        return _checkpoints(self.players_path)

    def imports(self) -> dict[str, Path]:
        """The imported checkpoints, by the names that they have in this season."""
        return _checkpoints(self.imports_path)

    def checkpoint(self, name: str) -> Checkpoint:
        """A learned or imported player. A learned one's `info` has `learner`, `role`, `steps` and `round`."""
        for folder in (self.players_path, self.imports_path):
            if (path := folder / f"{name}{SUFFIX}").is_file():
                return Checkpoint.load(path)
        raise unknown(f"player of {self.path}", name, self.players() | self.imports())

    def rounds(self) -> list[Round]:
        """The rounds, in order. A line that is damaged or cut short is left out."""
        lines = self.metrics_path.read_bytes().splitlines() if self.metrics_path.is_file() else []
        rounds = {}
        for line in lines:
            try:
                entry = Round(**unseal(self.metrics_path, line, "round", SEASON_FORMAT))
            except DamagedFileError:
                continue
            rounds[entry.round, entry.learner] = entry
        return list(rounds.values())


def _checkpoints(folder: Path) -> dict[str, Path]:
    def order(path: Path) -> tuple[str, int, str]:
        learner, _, number = path.stem.rpartition("-")
        return learner, len(number), number

    return {path.stem: path for path in sorted(folder.glob(f"[!.]*{SUFFIX}"), key=order)}
