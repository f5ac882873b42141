"""These run in order, and share real processes, as starting a pair costs seconds."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from networks import policy_of
from seasons import LEAGUE, PARTS, TINY, Notes, assert_alike, outcome, play_tiny

from openra_league.agents.algorithms.trainer import ALGORITHMS
from openra_league.agents.player import Player
from openra_league.agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from openra_league.agents.storage import checksum
from openra_league.bridge.errors import EngineError, InputError
from openra_league.league.compute import watch
from openra_league.league.compute.backends import open_compute
from openra_league.league.compute.launchers import local
from openra_league.league.compute.trainer_config import TrainerConfig
from openra_league.league.files.folder import SeasonFolder
from openra_league.league.recipes.loading import load_recipe
from openra_league.league.season import run
from openra_league.league.season.status import Observer

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
ROOT = Path(__file__).parents[2]
RNG = np.random.default_rng
SEASON = LEAGUE | {"ppo.envs": 5, "ppo.minibatch": 32, "steps": 1400}


class Uneven(torch.nn.Module):
    """One layer has a gradient in the first process alone, and one in neither. A buffer counts the rows."""

    def __init__(self, spec):
        super().__init__()
        self.used, self.rare, self.unused = (
            torch.nn.Linear(len(spec.features), len(spec.actions)) for _ in range(3)
        )
        self.register_buffer("rows", torch.zeros((), dtype=torch.int64))

    def forward(self, observation, mask, memory):
        logits = self.used(observation.tanh())
        self.rows += len(observation)
        if torch.distributed.is_initialized() and torch.distributed.get_rank() == 0:
            logits = logits + 0.01 * self.rare(observation.tanh())
        return logits, logits.sum(dim=1), memory


def children(parent=None):
    found = psutil.Process(parent).children()
    return [each for each in found if any(word.endswith("launchers.child") for word in each.cmdline())]


def gone(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 60
    while any(map(alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not any(map(alive, processes))


@pytest.fixture(scope="module")
def pair():
    with open_compute(1, learner_processes=2) as compute:
        yield compute


@pytest.fixture
def in_pair(pair, monkeypatch):
    """Seasons with two learner processes take the shared ones."""
    monkeypatch.setattr(
        run, "open_compute", lambda *given: nullcontext(pair) if given[-1] == 2 else open_compute(*given)
    )


def play_spread(out, observer=None, changes=SEASON):
    run.run_season(out, load_recipe("default", TINY | changes), {}, 1, observer, learner_processes=2)
    return SeasonFolder(out)


def learner(compute, changes):
    """Five envs: one process has two and the other three, and GRPO's group spans both."""
    small = {"ppo.envs": 5, "ppo.group": 5, "ppo.minibatch": 32, "ppo.epochs": 2, "ppo.kl_to_teacher": 0}
    own = load_recipe("default", TINY | small | changes)
    trainer = compute.trainer(TrainerConfig.of(own))
    setup = ActorConfig(
        own.training_env(), (0,), group=trainer.algorithm.group, both_sides=bool(trainer.critic)
    )
    return trainer, compute.training_actors(setup, own.ppo.envs)


def request_for(trainer, lineup=Lineup()):  # noqa: B008
    return RolloutRequest(40, policy_of(trainer.network), lineup)


def held(trainer):
    """Checksums of the weights that the processes hold, and checksums of their states."""
    learned = trainer.group.ask(trainer.group.members(), "learned", trainer.key, True).values()
    return [[checksum(None, arrays) for arrays in part] for part in zip(*learned, strict=True)]


@pytest.mark.parametrize("encoder", ["mlp", "gru"])
@pytest.mark.parametrize(
    "way", [*({"algorithm": each} for each in ALGORITHMS), {"ppo.critic": "own"}], ids=str
)
def test_two_processes_make_the_update_that_one_makes_and_hold_the_same_weights(pair, way, encoder):
    changes = way | {"network.encoder": encoder, "optimiser": "adam"}  # Rounding would turn SOAP's axes.
    with open_compute(1) as here:
        (one, alone), (two, spread) = learner(here, changes), learner(pair, changes)
    before, request = one.network.weights(), request_for(one)
    with closing(alone):
        played, shared = (each.collect(request)() for each in (alone, spread))
    expected, metrics = one.update(played, 0.5, RNG(0)), two.update(shared, 0.5, RNG(0))
    assert (len(shared), shared.games) == (len(played), played.games)
    assert np.array_equal(shared.action, played.action) and not len(shared.observation)
    assert metrics.keys() == expected.keys()
    for name in expected.keys() - {"value/explained_variance", "policy/tied_games"}:
        assert metrics[name] == pytest.approx(expected[name], rel=1e-3, abs=1e-5), name

    after = two.network.weights()
    assert np.abs(after["policy.weight"] - before["policy.weight"]).max() > 1e-4
    for ours, theirs in ((one.network.weights(), after), (one.state(), two.state())):
        assert ours.keys() == theirs.keys()
        assert all(np.allclose(theirs[name], ours[name], rtol=1e-4, atol=5e-6) for name in ours)
    assert held(two) == [[checksum(None, after)] * 2, [checksum(None, two.state())] * 2]


def test_a_gradient_that_one_process_lacks_is_summed_and_one_that_all_lack_stays_none(pair):
    trainer, actors = learner(pair, {"network.encoder": f"py:{__name__}:Uneven", "ppo.critic": "own"})
    trainer.update(actors.collect(request_for(trainer))(), 0, RNG(0))
    assert {name.split(".")[1] for name in trainer.state()} == {"used", "rare"}
    assert [len(set(each)) for each in held(trainer)] == [1, 1]


def test_all_leave_out_an_update_for_which_one_process_has_no_steps(pair):
    trainer, actors = learner(pair, {})
    group, before, rollout = trainer.group, held(trainer), actors.collect(request_for(trainer))()
    calls = {
        member: member.send(group.pack("learn", trainer.key, own, 0, RNG(0)))
        for member, own in zip(group.members(), (None, replace(rollout, action=[])), strict=True)
    }
    (first, steps), second = group.gather(calls).values()
    assert (first, second) == ({}, ({}, 0)) and steps > 0 and held(trainer) == before


def test_the_processes_listen_on_loopback_alone(pair):
    learner(pair, {})
    addresses = {each.laddr.ip for process in children() for each in process.net_connections()}
    assert addresses == {"127.0.0.1"}


def test_a_process_shows_progress_while_it_plays_and_learns_and_none_when_idle(pair):
    trainer, actors = learner(pair, {})
    progress = trainer.group.members()[1].process.progress
    first, idle = progress().result(), progress().result()
    rollout, played = actors.collect(request_for(trainer))(), progress().result()
    trainer.update(rollout, 0, RNG(0))
    assert first == idle < played < progress().result()


def test_a_policy_that_cannot_be_pickled_is_named_as_the_cause(pair):
    class Streaming:
        lines = (line for line in ())

        def act(self, batch):
            return np.zeros(len(batch), np.int64)

    trainer, actors = learner(pair, {})
    with pytest.raises(InputError, match=r"a Policy or part of your own cannot be sent.*generator"):
        actors.collect(request_for(trainer, Lineup({"it": Player("it", Streaming())}, {"it": 1})))


def test_users_own_parts_and_opponents_reach_the_processes(in_pair, workplace):
    shutil.copytree(ROOT / "examples", workplace, dirs_exist_ok=True)
    small = {"steps": 400, "env.max_ticks": 800, "league.opponents": ["py:my_bot:Riflemen"], "ppo.horizon": 8}
    for count in (1, 2):
        run.run_season(str(count), load_recipe("my_parts.toml", PARTS | small), learner_processes=count)
    assert_alike(SeasonFolder(workplace / "2"), SeasonFolder(workplace / "1"))


def test_a_season_is_that_of_one_process_with_overlap_and_without(in_pair, tmp_path):
    ends = []
    for overlap in (True, False):
        changes = SEASON | {"ppo.overlap": overlap, "ppo.learning_rate": 0.003, "ppo.average": 0}
        changes |= {"optimiser": "adam"}  # SOAP's axes magnify rounding.
        one = play_tiny(tmp_path / f"one-{overlap}", changes)
        assert_alike(play_spread(tmp_path / f"two-{overlap}", changes=changes), one)
        ends.append(one)
    with pytest.raises(AssertionError):
        assert_alike(*ends)


class Sabotage(Observer):
    """Signals the second process after the first update of a round, with the next rollout under way."""

    def __init__(self, round, number):
        self._round, self._number, self.processes = round, number, []

    def progress(self, status):
        if status.round == self._round and status.doing == "training main" and not self.processes:
            self.processes = sorted(children(), key=lambda each: each.pid)
            self.processes[1].send_signal(self._number)


def test_a_season_stops_when_a_process_hangs_or_dies_and_resumes_with_any_number(in_pair, tmp_path):
    undisturbed, out = play_spread(tmp_path / "undisturbed"), tmp_path / "season"
    stop, kill = Sabotage(2, signal.SIGSTOP), Sabotage(3, signal.SIGKILL)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(EngineError) as hang:
        patch.setattr(watch, "SILENT_SECONDS", 3)
        play_spread(out, stop)
    assert re.search(rf"2 of 2, pid {stop.processes[1].pid} .* no sign of life for 3 s", str(hang.value))
    assert gone(stop.processes)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(EngineError, match=r"2 of 2.* was killed"):
        patch.setattr(run, "open_compute", open_compute)
        play_spread(out, kill)
    assert gone(kill.processes)
    so_far = outcome(SeasonFolder(out))["rounds"]
    assert so_far[-1][0] == 2 and so_far == outcome(undisturbed)["rounds"][: len(so_far)]

    run.run_season(out, observer=(notes := Notes()))
    assert "after round 2" in notes.text
    assert_alike(SeasonFolder(out), undisturbed)


@pytest.mark.parametrize("stopped", [False, True])
def test_the_processes_die_with_a_coordinator_that_is_killed(tmp_path, stopped):
    script = f"from {local.__name__} import *; (it,) = LocalLauncher().start(GroupConfig(1))"
    command = [sys.executable, "-uc", f"{script}; it.progress().result(); print(); input()"]
    environment = {"TMPDIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | environment, start_new_session=True, **pipes) as parent:
        parent.stdout.readline()
        (process,) = children(parent.pid)
        if stopped:
            process.suspend()
            while process.status() != psutil.STATUS_STOPPED:
                time.sleep(0.01)
        parent.kill()
    try:
        assert gone([process]) and (stopped or not any(tmp_path.iterdir()))
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.mark.parametrize(
    ("count", "changes", "told"),
    [
        (
            3,
            {"ppo.envs": 2},
            "each of 3 learner processes needs a game of its own, and main has ppo.envs = 2",
        ),
        (2, {"learners.second.ppo.envs": 1}, "second has ppo.envs = 1"),
        (10**6, {}, "GB of memory"),
        (0, {}, "--learner-processes"),
    ],
)
def test_a_number_that_cannot_work_is_refused_before_anything_is_written(command, count, changes, told):
    settings = (f"--set={key}={json.dumps(value)}" for key, value in changes.items())
    result = command("season", "--out", "season", "--learner-processes", count, *settings)
    assert result.status == 2 and told in " ".join(result.err.split()) and not Path("season").exists()


def test_each_process_needs_a_gpu_of_its_own_unless_the_cpu_is_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    with open_compute(learner_processes=3) as compute:
        compute.check(load_recipe("default", {"device": "cpu"}))
        with pytest.raises(InputError, match="a GPU of its own, and there are 2"):
            compute.check(load_recipe("default"))
