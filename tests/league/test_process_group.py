"""How the coordinator waits, with processes whose answers and pulses are scripted."""

import itertools
from concurrent.futures import Future
from functools import partial
from types import SimpleNamespace

import pytest

from openra_league.bridge.errors import EngineError, InputError
from openra_league.league.compute import group, watch
from openra_league.league.compute.group import Group, PeerLost
from openra_league.league.compute.launchers.launcher import GroupConfig
from openra_league.league.files.version import source_version


def done(value):
    future = Future()
    future.set_result(value)
    return future


class Scripted:
    """`answers` are to the method `work`. The pulses are `progress`, and when that ends, the work is done."""

    def __init__(self, answers=(), progress=(), version=None):
        self._answers, self._progress, self._version = answers, iter(progress), version or source_version()
        self._work, self.killed = Future(), []

    def start(self, config):
        return [
            SimpleNamespace(
                answer=partial(self.answer, rank), progress=self.pulse, kill=partial(self.killed.append, rank)
            )
            for rank in range(config.size)
        ]

    def pack(self, message, modules):
        return message[0]

    def answer(self, rank, method, own):
        if method == "work":
            return done(self._answers[rank]) if rank < len(self._answers) else self._work
        return done((f"{100 + rank} on node", self._version))

    def pulse(self):
        if (count := next(self._progress, None)) is None:
            self._work.set_result("late")
        return done(count or 0)

    def work(self):
        peers = Group(self, GroupConfig(2, peers=True), print)
        return list(peers.ask(peers.members(), "work").values())


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(group, "_PULSE_SECONDS", 0.001)
    monkeypatch.setattr(watch, "SILENT_SECONDS", 0.005)
    monkeypatch.setattr(watch, "STUCK_SECONDS", 0.01)


def test_a_slow_process_is_waited_for_as_long_as_it_takes_steps():
    assert Scripted(["early"], range(100)).work() == ["early", "late"]


def test_a_process_that_is_alive_and_takes_no_step_is_given_up():
    launcher = Scripted(["early"], itertools.repeat(7, 100))
    with pytest.raises(EngineError, match=r"^learner process 2 of 2, pid 101 on node, took no step"):
        launcher.work()
    assert launcher.killed == [0, 1]


def test_the_process_that_failed_is_named_and_not_the_one_that_lost_it():
    with pytest.raises(InputError, match=r"2 of 2.* failed: the cause"):
        Scripted([PeerLost("cannot reach"), InputError("the cause")]).work()
    with pytest.raises(EngineError, match=r"(?s)1 of 2.* cannot reach.*resumes"):
        Scripted([PeerLost("cannot reach"), "fine"]).work()


def test_a_process_with_other_code_is_refused():
    with pytest.raises(InputError, match="is refused: its code version is other"):
        Scripted(version="other").work()
