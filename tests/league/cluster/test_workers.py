"""The coordinator's side, with Workers in this process standing in for Ray's."""

import pickle
import socket
import sys
from types import SimpleNamespace

import pytest
import ray
from networks import opinionated
from ray.exceptions import OutOfMemoryError, RayActorError, RayError

from openra_league.agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from openra_league.bridge.errors import EngineError, InputError
from openra_league.envs.config import EnvConfig
from openra_league.evaluation import LocalExecutor, Match, Player
from openra_league.league.compute.cluster import worker
from openra_league.league.compute.cluster.actors import RayActors
from openra_league.league.compute.cluster.executor import RayExecutor
from openra_league.league.compute.cluster.workers import WorkerPool

CONFIG = EnvConfig(max_ticks=6000, maps=("generated-1",))


class Remote:
    """Runs each call at once, on a copy of its arguments. `meddle(number, method, result)` may alter it."""

    def __init__(self, number, meddle):
        self._worker, self._number, self._meddle = worker.Worker(), number, meddle

    def __getattr__(self, method):
        def remote(*arguments):
            try:
                result = getattr(self._worker, method)(*pickle.loads(pickle.dumps(arguments)))
                result = self._meddle(self._number, method, result)
            except RayError as error:
                result = error
            return lambda: result

        return SimpleNamespace(remote=remote)


@pytest.fixture
def hire(monkeypatch):
    def get(call, timeout=None):
        if isinstance(call(), Exception):
            raise call()
        return call()

    def pool(meddle, note=print):
        numbers = iter(range(100))
        spawner = SimpleNamespace(remote=lambda: Remote(next(numbers), meddle))
        monkeypatch.setattr(ray, "remote", lambda _: SimpleNamespace(options=lambda **_: spawner))
        return WorkerPool(2, note)

    monkeypatch.setattr(ray, "get", get)
    monkeypatch.setattr(ray, "put", lambda value: value)
    monkeypatch.setattr(ray, "kill", lambda _: None)
    monkeypatch.setattr(ray, "wait", lambda calls, num_returns=1, timeout=None: (calls[:num_returns], []))
    monkeypatch.setattr(ray.util, "get_node_ip_address", lambda: "10.0.0.7")
    monkeypatch.setattr(worker, "REPORT_SECONDS", 0)
    return pool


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
        assert play(RayExecutor(hire(die_after_one_report, notes.append), CONFIG)) == play(local)
    assert sorted(returned) == list(range(8)) and len(notes) == 1


def test_games_that_kill_every_worker_end_the_match(hire):
    def die(number, method, result):
        if method == "play":
            raise RayActorError
        return result

    with pytest.raises(EngineError, match="workers were lost over the same games"):
        play(RayExecutor(hire(die), CONFIG))


@pytest.mark.parametrize(("part", "words"), [("config", "config"), ("engine", "engine build")])
def test_a_worker_that_would_play_differently_is_refused_by_name(hire, part, words):
    def differ(number, method, result):
        return result | {part: "other"} if (number, method) == (1, "fingerprint") else result

    with pytest.raises(InputError, match=rf"worker \d+ on .* \(10.0.0.7\) is refused: its {words} is other"):
        play(RayExecutor(hire(differ), CONFIG))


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
        pool.workers()
    monkeypatch.setitem(sys.modules, worker.__name__, None)
    with pytest.raises(InputError, match=rf"node 10.0.0.7 lacks the module {worker.__name__}"):
        pool.workers()


def test_a_rollout_from_other_weights_is_an_error(hire):
    def stale(number, method, result):
        return (*result[:2], "old") if (number, method) == (1, "collect") else result

    actors = RayActors(hire(stale), ActorConfig(CONFIG, (0,)), envs=2)
    with pytest.raises(EngineError, match="played with other weights"):
        actors.collect(RolloutRequest(2, opinionated("mlp").policy(), Lineup()))()


def test_a_bad_address_is_named_at_once(command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in ("local", f"127.0.0.1:{closed.getsockname()[1]}"):
            run = command("match", "bot:blitz", "bot:idle", "--ray", address)
            assert run.status == 2 and f"cannot use the Ray cluster at {address}" in run.err
