"""The coordinator's side, with Workers in this process standing in for Ray's."""

import pickle
import socket
import sys
from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pytest
import ray
from networks import opinionated, policy_of
from ray.exceptions import OutOfMemoryError, RayActorError, RayError
from seasons import TINY

from openra_league.agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from openra_league.agents.storage import checksum
from openra_league.bridge.errors import EngineError, InputError
from openra_league.envs.config import EnvConfig
from openra_league.evaluation import LocalExecutor, Match, Player
from openra_league.league.compute import worker
from openra_league.league.compute.actors import GroupActors
from openra_league.league.compute.executor import GroupExecutor
from openra_league.league.compute.group import Group
from openra_league.league.compute.launchers.cluster import RayLauncher
from openra_league.league.compute.launchers.launcher import GroupConfig
from openra_league.league.compute.trainer import GroupTrainer
from openra_league.league.compute.trainer_config import TrainerConfig
from openra_league.league.recipes.loading import load_recipe

CONFIG = EnvConfig(max_ticks=6000, maps=("generated-1",))


class InProcess:
    """Answers each call at once. `meddle(number, method, result)` may alter the result, or raise."""

    def __init__(self, number, meddle):
        self._worker, self._number, self._meddle = worker.Worker("10.0.0.7"), number, meddle

    def answer(self, message, own):
        future, result = Future(), pickle.loads(pickle.dumps(self._worker.answer(message, own)))
        try:
            future.set_result(self._meddle(self._number, pickle.loads(message)[0], result))
        except RayError as error:
            future.set_exception(error)
        return future

    def kill(self):
        self._worker.close()


@pytest.fixture
def hire(monkeypatch):
    def group(meddle, note=print, size=2):
        launcher, numbers = RayLauncher("unused"), iter(range(100))
        launcher.start = lambda config: [InProcess(next(numbers), meddle) for _ in range(config.size)]
        return Group(launcher, GroupConfig(size), note)

    monkeypatch.setattr(ray, "is_initialized", lambda: True)
    monkeypatch.setattr(ray, "cluster_resources", lambda: {"CPU": 2})
    monkeypatch.setattr(ray, "put", lambda value: value)
    monkeypatch.setattr(ray, "get", lambda call, timeout: call())
    monkeypatch.setattr(worker, "REPORT_SECONDS", 0)
    return group


def play(executor):
    return Match(Player.bot("blitz"), Player.bot("idle"), games=8).play(executor).to_json()


@pytest.mark.parametrize("death", [RayActorError(), OutOfMemoryError("killed")], ids=["crash", "memory"])
def test_a_lost_worker_costs_only_its_unfinished_games(hire, death):
    returned, notes = [], []

    def die_after_one_report(number, method, result):
        if method == "play":
            if number == 0 and returned:
                raise death
            returned.extend(index for index, *_ in result)
        return result

    with LocalExecutor(CONFIG) as local:
        assert play(GroupExecutor(hire(die_after_one_report, notes.append), CONFIG)) == play(local)
    assert sorted(returned) == list(range(8)) and len(notes) == 1


def test_games_that_kill_every_worker_end_the_match(hire):
    def die(number, method, result):
        if method == "play":
            raise RayActorError
        return result

    with pytest.raises(EngineError, match="workers were lost over the same games"):
        play(GroupExecutor(hire(die), CONFIG))


@pytest.mark.parametrize(("part", "words"), [("config", "config"), ("engine", "engine build")])
def test_a_worker_that_would_play_differently_is_refused_by_name(hire, part, words):
    def differ(number, method, result):
        return result | {part: "other"} if (number, method) == (1, "fingerprint") else result

    with pytest.raises(InputError, match=rf"worker \d+ on .* \(10.0.0.7\) is refused: its {words} is other"):
        play(GroupExecutor(hire(differ), CONFIG))


def test_a_node_that_lacks_a_package_is_named_when_a_worker_fails_to_start(hire, monkeypatch):
    def fail(number, method, result):
        raise RayActorError

    def probe(function):
        return SimpleNamespace(options=lambda **_: SimpleNamespace(remote=lambda: function))

    pool = hire(fail)
    node = {"Alive": True, "Resources": {"CPU": 1}, "NodeID": "a" * 56, "NodeManagerAddress": "10.0.0.7"}
    monkeypatch.setattr(ray, "nodes", lambda: [node])
    monkeypatch.setattr(ray, "remote", probe)
    with pytest.raises(EngineError, match="died 4 times over as they started"):
        pool.members()
    monkeypatch.setitem(sys.modules, worker.__name__, None)
    with pytest.raises(InputError, match=rf"node 10.0.0.7 lacks the module {worker.__name__}"):
        pool.members()


def test_a_rollout_from_other_weights_is_an_error(hire):
    def stale(number, method, result):
        return (result[0], "old") if (number, method) == (1, "collect") else result

    actors = GroupActors(hire(stale), ActorConfig(CONFIG, (0,)), envs=2)
    with pytest.raises(EngineError, match="played with other weights"):
        actors.collect(RolloutRequest(2, opinionated("mlp").policy(), Lineup()))()


def test_a_lost_workers_envs_go_on_with_new_games_against_the_rounds_lineup(hire):
    deaths, notes = [], []

    def die(number, method, result):
        if (number, method) == (1, "collect") and deaths:
            raise deaths.pop()
        return result

    actors = GroupActors(hire(die, notes.append), ActorConfig(EnvConfig(max_ticks=400), (0,)), envs=2)
    lineup = Lineup({"idle": Player.bot("idle")}, {"idle": 1})
    request = RolloutRequest(30, opinionated("mlp").policy(), lineup)
    first = actors.collect(request)()
    deaths.append(RayActorError())
    second = actors.collect(request)()
    assert second.game[second.env == 1].min() == first.game[first.env == 1].max() + 1 > 2
    assert len(second) == 60 and {game.opponent for game in second.games} == {"idle"} and len(notes) == 1


@pytest.mark.parametrize("during", ["learn", "learned"])
def test_a_learner_whose_worker_is_lost_goes_on_from_its_last_update(hire, during):
    seen, notes = [], []

    def die_in_the_second_update(number, method, result):
        seen.append(method)
        if number == 0 and seen.count(during) == 2:
            raise RayActorError
        return result

    own = load_recipe("default", TINY | {"ppo.kl_to_teacher": 0, "device": "cpu"})
    config = TrainerConfig.of(own)
    trainers = config.trainer(), GroupTrainer(hire(die_in_the_second_update, notes.append, size=1), config)
    actors = GroupActors(hire(lambda *call: call[-1]), ActorConfig(CONFIG, (0,), both_sides=True), envs=2)
    rollout = actors.collect(RolloutRequest(20, policy_of(trainers[0].network), Lineup()))()
    here, there = (
        (
            [each.update(rollout, 0, np.random.default_rng(seed)) for seed in range(3)],
            checksum(None, each.network.weights() | each.state()),
        )
        for each in trainers
    )
    assert here == there and len(notes) == 1


def test_a_bad_address_is_named_at_once(command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in ("local", f"127.0.0.1:{closed.getsockname()[1]}"):
            run = command("match", "bot:blitz", "bot:idle", "--ray", address)
            assert run.status == 2 and f"cannot use the Ray cluster at {address}" in run.err
