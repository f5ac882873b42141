"""How the coordinator waits, with processes whose answers and pulses are scripted."""

import itertools
import pickle
from concurrent.futures import Future

import pytest

from openra_league.bridge.errors import EngineError, InputError
from openra_league.league.compute.processes import group
from openra_league.league.compute.processes.group import Group, PeerLost
from openra_league.league.files.version import source_version


def done(value):
    future = Future()
    future.set_result(value)
    return future


class Scripted:
    """`answers` are to the method `work`. The pulses are `progress`, and when that ends, the work is done."""

    count = 2

    def __init__(self, answers=(), progress=(), version=None):
        self._answers, self._progress, self._version = answers, iter(progress), version or source_version()
        self._work, self.closed = Future(), False

    def start(self, gpu):
        return "file"

    def pack(self, message, modules):
        return message[0]

    def call(self, rank, method):
        if method == "work":
            return done(pickle.dumps(self._answers[rank])) if rank < len(self._answers) else self._work
        return done(pickle.dumps((f"{100 + rank} on node", {"code": self._version})))

    def pulse(self, rank):
        if (count := next(self._progress, None)) is None:
            self._work.set_result(pickle.dumps("late"))
        return done(count or 0)

    def close(self):
        self.closed = True


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    for name, seconds in (("_PULSE_SECONDS", 0.001), ("SILENT_SECONDS", 0.005), ("STUCK_SECONDS", 0.01)):
        monkeypatch.setattr(group, name, seconds)


def test_a_slow_process_is_waited_for_as_long_as_it_takes_steps():
    assert Group(Scripted(["early"], range(100)), ()).call("work") == ["early", "late"]


def test_a_process_that_is_alive_and_takes_no_step_is_given_up():
    launcher = Scripted(["early"], itertools.repeat(7, 100))
    with pytest.raises(EngineError, match=r"^learner process 2 of 2, pid 101 on node, took no step"):
        Group(launcher, ()).call("work")
    assert launcher.closed


def test_the_process_that_failed_is_named_and_not_the_one_that_lost_it():
    with pytest.raises(InputError, match=r"2 of 2.* failed: the cause"):
        Group(Scripted([PeerLost("cannot reach"), InputError("the cause")]), ()).call("work")
    with pytest.raises(EngineError, match=r"(?s)1 of 2.* cannot reach.*resumes"):
        Group(Scripted([PeerLost("cannot reach"), "fine"]), ()).call("work")


def test_a_process_with_other_code_is_refused():
    with pytest.raises(InputError, match="is refused: its code version is other"):
        Group(Scripted(version="other"), ())
