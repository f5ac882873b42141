"""A season's metrics reach an Observer, and through the examples Weights & Biases and MLflow, offline."""

import json
import runpy
import struct
import sys
from pathlib import Path

import pytest
from seasons import SMALL, Stop, play_small

from openra_league.league import SeasonFolder

EXAMPLES = Path(__file__).parents[2] / "examples"
DUO = {"steps": 300, "learners.hunter.role": "main_exploiter", "learners.hunter.updates": 1}
DUO |= {"env.max_ticks": 400}
BLOCK = 32768


@pytest.fixture
def logged(workplace, monkeypatch):
    """Runs an example with these environment variables, and returns its season."""

    def run(example, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        keys = SMALL | DUO | {"learners.main.role": "main"}
        Path("small.toml").write_text(
            "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        )
        monkeypatch.setattr(sys, "argv", [example, "run", "small.toml"])
        runpy.run_path(str(EXAMPLES / example), run_name="__main__")
        return SeasonFolder("run")

    return run


def records_in(data):
    """W&B's file is a log of LevelDB's kind: after a header, records that are cut at the ends of blocks."""
    place, record = 7, b""
    while place + 7 <= len(data):
        if (left := -place % BLOCK) < 7:
            place += left
        _, length, kind = struct.unpack_from("<IHB", data, place)
        record, place = record + data[place + 7 : place + 7 + length], place + 7 + length
        if kind in (1, 4):  # a whole record, or its last part
            yield record
            record = b""


def test_an_observer_gets_each_round_once_with_its_rating_even_across_an_interruption(tmp_path):
    class Keeper(Stop):
        def round_logged(self, entry):
            entries.append(entry)

    entries = []
    with pytest.raises(KeyboardInterrupt):
        play_small(tmp_path, DUO, observer=Keeper(3))
    assert {entry.round for entry in entries} == {1}
    season = play_small(tmp_path, DUO, observer=Keeper(-1))
    play_small(tmp_path, DUO | {"steps": 400}, observer=Keeper(-1))
    assert entries == season.rounds() and {entry.learner for entry in entries} == {"main", "hunter"}
    assert {"rating/mu", "loss/value", "actions/noop"} <= entries[-1].scalars.keys()


def test_the_example_logs_every_learners_rounds_to_wandb(logged, workplace):
    folders = {f"WANDB_{name}": workplace for name in ("DIR", "CONFIG_DIR", "CACHE_DIR", "DATA_DIR")}
    season = logged("log_wandb.py", WANDB_MODE="offline", WANDB_ERROR_REPORTING="false", **folders)
    import wandb
    from wandb.proto.wandb_internal_pb2 import Record

    wandb.teardown()
    (file,) = workplace.glob("wandb/offline-run-*/*.wandb")
    records = map(Record.FromString, records_in(file.read_bytes()))
    rows = [
        {"/".join(item.nested_key) or item.key: json.loads(item.value_json) for item in each.history.item}
        for each in records
        if each.HasField("history")
    ]
    assert len(rows) == len(season.rounds()) > 2
    for row, entry in zip(rows, season.rounds(), strict=True):
        assert row[f"{entry.learner}/steps"] == entry.steps
        assert row[f"{entry.learner}/loss/value"] == entry.metrics["loss/value"]


def test_the_example_logs_every_learners_rounds_to_mlflow(logged, workplace):
    store = {"MLFLOW_TRACKING_URI": (workplace / "store").as_uri(), "MLFLOW_ALLOW_FILE_STORE": "true"}
    season = logged("log_mlflow.py", MLFLOW_DISABLE_TELEMETRY="true", **store)
    import mlflow

    run = mlflow.last_active_run()
    assert run.data.params["steps"] == "300" and "main/score/bot_blitz" in run.data.metrics
    for learner in ("main", "hunter"):
        history = mlflow.MlflowClient().get_metric_history(run.info.run_id, f"{learner}/loss/value")
        assert [(each.step, each.value) for each in history] == [
            (each.steps, each.metrics["loss/value"]) for each in season.rounds() if each.learner == learner
        ]
