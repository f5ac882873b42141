"""These run in order: each leaves the cluster as the next one needs it."""

import json
import os
import re
import shutil
from pathlib import Path
from signal import SIGKILL, SIGSTOP

import pytest
import ray_nodes
from ray_nodes import ADDRESS, COMMAND, OTHER, Cluster
from seasons import PARTS, TINY, assert_alike, outcome, play_tiny

from openra_league.league.files.folder import SeasonFolder

ROOT = Path(__file__).parents[3]
pytestmark = pytest.mark.skipif(not ray_nodes.available(), reason="needs root, unshare, nsenter and ip")
DUO = {"learners.hunter.role": "main_exploiter", "learners.hunter.updates": 1, "ppo.kl_to_teacher": 0.1}
WORKER = "ray::RayWorker"


def has_torch(process):
    """Learner processes load torch, and workers that only play do not."""
    return any("libtorch" in each.path for each in process.memory_maps())


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
    return folder


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, work):
    nodes = Cluster(tmp_path_factory.mktemp("nodes"))
    try:
        nodes.start()
        nodes.join(hidden=work)
        yield nodes
    finally:
        nodes.close()


def test_a_season_that_loses_a_node_goes_on_from_the_same_weights_as_a_local_one(cluster, work):
    local = outcome(play_tiny(work / "local", DUO | {"steps": 6000}))
    changes = [f"--set={key}={json.dumps(value)}" for key, value in (TINY | DUO | {"steps": 6000}).items()]
    season = cluster.head.spawn(*COMMAND, "season", "--out", work / "ray", "--ray", ADDRESS, *changes)
    told = ""
    while "round 5 " not in told and (line := season.stderr.readline()):
        told += line
    cluster.other.kill()
    told += season.communicate(timeout=300)[1]
    assert season.returncode == 0, told
    assert f"({OTHER}); its unfinished work goes to the others" in told

    # A worker that played even one rollout with stale weights would have changed all that follows.
    spread = outcome(folder := SeasonFolder(work / "ray"))
    assert spread["rounds"][:12] == local["rounds"][:12]
    assert spread["players"]["main-002"] == local["players"]["main-002"]
    assert sum(each.steps for each in folder.rounds()[-2:]) >= 6000
    assert len(set(spread["games"])) == len(spread["games"]) > 2 * len(spread["players"])


def test_a_match_with_a_users_bot_is_the_same_on_ray_and_imports_ray_only_there(cluster, work):
    cluster.join(hidden=work)
    match = ("match", "py:my_bot:Riflemen", work / "local", "--games", 12, "--max-ticks", 6000, "--json")
    without_ray = f"import sys; sys.modules['ray'] = None; {COMMAND[-1]}"
    local = cluster.head.run(*COMMAND[:-1], without_ray, *match, cwd=work)
    assert cluster.head.run(*COMMAND, *match, "--ray", ADDRESS, cwd=work) == local
    assert len({game["digest"] for game in json.loads(local)["results"]}) == 12


def test_users_own_parts_travel_to_a_node_that_cannot_see_their_files(cluster, work):
    small = PARTS | {"steps": 400, "env.max_ticks": 800, "ppo.envs": 2, "ppo.horizon": 8}
    season = (
        *COMMAND,
        "season",
        "my_parts.toml",
        *(f"--set={key}={json.dumps(value)}" for key, value in small.items()),
    )
    cluster.head.run(*season, "--out", "parts-ray", "--ray", ADDRESS, cwd=work)
    # torch's rounding depends on the batch, so each env gets a lane here, as each has a worker on Ray.
    lanes = f"from openra_league.agents.rollouts import actor; actor._LANE_SLOTS = 1; {COMMAND[-1]}"
    local = (*COMMAND[:-1], lanes, *season[len(COMMAND) :])
    cluster.head.run(*local, "--out", "parts-local", "--workers", 2, cwd=work)
    assert outcome(SeasonFolder(work / "parts-ray")) == outcome(SeasonFolder(work / "parts-local"))


def test_learner_processes_on_two_nodes_stop_when_one_hangs_or_dies_and_resume(cluster, work, workplace):
    changes = TINY | {"steps": 4000, "env.max_ticks": 800, "ppo.horizon": 8, "league.snapshot_steps": 2000}
    changes |= {"league.opponents": ["py:my_bot:Riflemen"], "reward": "py:my_reward:Explorer"}
    changes |= {"optimiser": "adam", "ppo.learning_rate": 0.0008}  # SOAP's axes magnify rounding.
    settings = [f"--set={key}={json.dumps(value)}" for key, value in changes.items()]
    # Once they have started, the test need not wait a minute for them.
    impatient = (
        "from openra_league.league.compute import watch;"
        "from openra_league.league.season.status import Budget;"
        "begin = Budget.begin_round;"
        "Budget.begin_round = lambda self: setattr(watch, 'SILENT_SECONDS', 5) or begin(self);"
    )
    spread = (*COMMAND[:-1], impatient + COMMAND[-1], "season", "--out", "spread", *settings)
    for number, words in ((SIGSTOP, "gave no sign of life for 5 s"), (SIGKILL, "was killed")):
        season = cluster.head.spawn(*spread, "--ray", ADDRESS, "--learner-processes", 2, cwd=work)
        told = ""
        while len(re.findall(r"round [1-9]\d* ", told)) < 2 and (line := season.stderr.readline()):
            told += line
        remote = [each for each in cluster.other.processes(WORKER) if has_torch(each)]
        assert len(remote) == 1, told
        remote[0].send_signal(number)
        told += season.communicate(timeout=300)[1]
        assert season.returncode == 1 and f"({OTHER}), {words}" in told, told
    shutil.copytree(work, workplace, dirs_exist_ok=True)
    assert_alike(play_tiny(workplace / "spread", changes), play_tiny(workplace / "alone", changes))
    assert not cluster.head.processes(WORKER) + cluster.other.processes(WORKER)


def test_nothing_has_tried_to_reach_an_outside_address(cluster):
    assert (cluster.head.calls_outside(), cluster.other.calls_outside()) == (0, 0)


def test_a_node_with_other_code_is_refused_by_name(cluster, work, tmp_path):
    for package in ("bridge", "envs", "agents", "evaluation", "league", "configs"):
        shutil.copytree(ROOT / package, tmp_path / "openra_league" / package)
    shutil.copy(ROOT / "__init__.py", tmp_path / "openra_league")
    with (tmp_path / "openra_league" / "agents" / "bots.py").open("a") as file:
        file.write("# edited\n")
    cluster.other.kill()
    cluster.join(hidden=work, PYTHONPATH=os.pathsep.join((str(tmp_path), os.environ.get("PYTHONPATH", ""))))
    rank = cluster.head.spawn(*COMMAND, "rank", "bot:blitz", "bot:idle", "--ray", ADDRESS)
    told = rank.communicate(timeout=300)[1]
    assert rank.returncode == 2 and f"({OTHER}) is refused: its code version is" in told, told
