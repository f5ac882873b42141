"""Summing up a round, and writing it to metrics.jsonl and to TensorBoard."""

import io
import json
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import numpy as np
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from ...agents.rollouts.rollout import SELF, Rollout
from ...agents.storage import seal, write_atomically
from ...envs.results import Outcome
from ...envs.rewards.shaping import COMPONENTS
from ..files.folder import SEASON_FORMAT, Round, SeasonFolder


class Tally:
    """One learner's round so far."""

    def __init__(self, named: Sequence[str], actions: Sequence[str]) -> None:
        """Each of the `named` opponents gets a score of its own, and all others share `score/snapshots`."""
        self._named, self._values = {*named, SELF}, defaultdict[str, list[float]](list)
        self._names, self._actions = actions, np.zeros(len(actions), np.int64)
        self.games = self.failures = 0
        self.error = ""
        """Why the last failed game failed."""

    def add(self, rollout: Rollout, metrics: Mapping[str, float]) -> None:
        self._actions += np.bincount(rollout.action, minlength=len(self._actions))
        for name, value in metrics.items():
            self._values[name].append(value)
        for game in rollout.games:
            if game.outcome.score is None:
                self.failures, self.error = self.failures + 1, game.error or ""
                continue
            self.games += 1
            opponent = game.opponent if game.opponent in self._named else "snapshots"
            self._values[f"score/{opponent}"].append(game.outcome.score)
            self._values["games/ticks"].append(game.ticks)
            self._values["games/timeouts"].append(game.outcome is Outcome.TIMEOUT)
            for name, value in zip(COMPONENTS, game.components, strict=True):
                self._values[f"reward/{name}"].append(value)

    def metrics(self) -> dict[str, float]:
        means = {name: fmean(values) for name, values in sorted(self._values.items())}
        return means | {"games/finished": self.games, "games/failed": self.failures}

    def actions(self) -> dict[str, float]:
        shares = self._actions / max(self._actions.sum(), 1)
        return {name: round(share, 6) for name, share in zip(self._names, shares.tolist(), strict=True)}


class MetricsLog:
    """TensorBoard's files are rebuilt from metrics.jsonl on opening, so that they show each round once."""

    def __init__(
        self,
        folder: SeasonFolder,
        learners: Sequence[str],
        notes: Mapping[str, str],
        logged: Callable[[Round], None],
    ) -> None:
        """`notes` go to TensorBoard's text tab. `logged` is called with each round that is added."""
        self._folder, self._logged, rounds = folder, logged, folder.rounds()
        self._last = {entry.learner: entry.round for entry in rounds}
        self._began = time.time() - (rounds[-1].seconds if rounds else 0)
        if folder.metrics_path.exists() and not folder.metrics_path.read_bytes().endswith(b"\n"):
            _append(folder.metrics_path, b"\n")  # closes a line that was cut short
        for learner in learners:
            opening = [Event(wall_time=self._began, file_version="brain.Event:2"), _text(notes, self._began)]
            past = [self._scalars(entry) for entry in rounds if entry.learner == learner]
            self._events(learner).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._events(learner), _records(opening + past))

    def add(self, entry: Round) -> None:
        """Does nothing for a round that is already there."""
        if entry.round > self._last.get(entry.learner, -1):
            line = json.dumps(seal("round", SEASON_FORMAT, asdict(entry))) + "\n"
            _append(self._folder.metrics_path, line.encode())
            _append(self._events(entry.learner), _records([self._scalars(entry)]))
            self._last[entry.learner] = entry.round
            self._logged(entry)

    def _events(self, learner: str) -> Path:
        return self._folder.tensorboard_path / learner / "events.out.tfevents.season"

    def _scalars(self, entry: Round) -> Event:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in entry.scalars.items()]
        return Event(wall_time=self._began + entry.seconds, step=entry.steps, summary=Summary(value=values))


def _text(notes: Mapping[str, str], when: float) -> Event:
    event = Event(wall_time=when)
    for tag, text in notes.items():
        value = event.summary.value.add(tag=tag)
        value.metadata.plugin_data.plugin_name = "text"
        value.tensor.dtype = "DT_STRING"
        value.tensor.string_val.append(f"    {text}".replace("\n", "\n    ").encode())  # code, not Markdown
    return event


def _records(events: Sequence[Event]) -> bytes:
    stream = io.BytesIO()
    for event in events:
        RecordWriter(stream).write(event.SerializeToString())
    return stream.getvalue()


def _append(path: Path, data: bytes) -> None:
    with path.open("ab") as file:
        file.write(data)
