"""All that a season needs to go on. Saving it is what ends a round; the other files follow from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...agents.checkpoint import SUFFIX
from ...agents.storage import DamagedFileError, pack, part_of, read_bytes, unpack, write_atomically
from ...bridge.arrays import Array
from ...evaluation.migrations import declared_versions
from ..files.folder import SEASON_FORMAT, SeasonFolder
from ..recipes.recipe import Recipe


@dataclass
class State:
    record: dict[str, Any]
    """A copy of season.json."""
    fingerprint: dict[str, str]
    """The fingerprint of the envs that played the last round."""
    specs: list[str] = field(default_factory=list)
    """The labels of the Specs in its training games."""
    round: int = 0
    seconds: float = 0.0
    steps: int = 0
    ended: list[float | None] | None = None
    """The minutes and steps at which the season ended, if it has."""
    snapshots: dict[str, str] = field(default_factory=dict)
    """The learner of each snapshot, oldest snapshot first."""
    learners: dict[str, dict[str, Any]] = field(default_factory=dict)
    rounds: list[dict[str, Any]] = field(default_factory=list)
    """The last round's metrics."""
    tensors: dict[str, Array] = field(default_factory=dict)
    """The learners' arrays under `NAME/`, and the files of the last round's snapshots under `/`."""

    def finished(self, recipe: Recipe) -> bool:
        """Whether the season has ended, and `recipe` gives it no more to do."""
        if self.ended is None:
            return False
        minutes, _ = self.ended
        if recipe.minutes is not None:
            return recipe.minutes <= max(minutes or 0, self.seconds / 60)
        return (recipe.steps or 0) <= self.steps

    def keep_file(self, name: str, data: bytes) -> None:
        self.tensors[name] = np.frombuffer(data, np.uint8)

    def part(self, prefix: str) -> dict[str, Array]:
        return part_of(self.tensors, prefix)

    def save(self, folder: SeasonFolder) -> None:
        """Write both copies, so that damage to one loses nothing, and then the new snapshots."""
        content = {name: value for name, value in vars(self).items() if name != "tensors"}
        data = pack("season state", SEASON_FORMAT, content, self.tensors)
        for path in folder.state_paths:
            write_atomically(path, data)
        folder.players_path.mkdir(exist_ok=True)
        for name, file in self.part("/").items():
            write_atomically(folder.players_path / f"{name}{SUFFIX}", file.tobytes())


def load_state(folder: SeasonFolder, warn: Callable[[str], None]) -> State | None:
    """The last saved state, from whichever copy is sound, or None if no round has ended yet."""
    if not any(path.exists() for path in folder.state_paths) and not folder.players():
        return None
    problems = []
    for path in folder.state_paths:
        try:
            content, tensors = unpack(path, read_bytes(path), "season state", SEASON_FORMAT)
        except DamagedFileError as error:
            problems.append(str(error))
            continue
        if problems:
            warn(f"{problems[0]}; going on from its backup")
        return State(**(content if "specs" in content else _from_format_1(content)), tensors=tensors)
    raise DamagedFileError(
        "\n".join(problems) + f"\nThe players are untouched: start a new season with --from {folder.path}"
    )


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Migrate a state of format 1, in which there was one Spec, an action took a byte, and no network had
    memory.
    """
    for learner in content["learners"].values():
        learner["spaces"] = content["fingerprint"]["spaces"]
        for env in learner["envs"]:
            actions = np.frombuffer(bytes.fromhex(env.pop("actions", "")), np.uint8)
            env.update(history=actions.astype("<u2").tobytes().hex(), own_memory=[[], []])
            env["references"] = env.pop("guides", [[], []])
    return content | {
        "specs": [declared_versions(content["fingerprint"], content["fingerprint"])["commander"]]
    }
