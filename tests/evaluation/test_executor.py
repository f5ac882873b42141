import threading
from dataclasses import replace

import pytest
from networks import opinionated

from openra_league.agents.bots import BOTS, Random
from openra_league.agents.player import Player
from openra_league.agents.scripts import Script
from openra_league.bridge.engine import Game, Placement
from openra_league.bridge.errors import InputError
from openra_league.bridge.units import Kind
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play
from openra_league.envs.turns import is_compiled
from openra_league.evaluation.matches.executor import LocalExecutor, Pairing

CONFIG = EnvConfig(max_ticks=12_000)
PLAYERS = [
    *map(Player.bot, ("rush", "idle", "random", "master", "tanks")),
    Player.network("mlp", opinionated()),
    Player.network("greedy", opinionated(), greedy=True),
    Player.network("gru", opinionated("gru")),
    Script(spec="v0", numbers={}).player("v0's script"),
    Script(spec="v1", numbers={"attack_at": 2000}).player("v1's script"),
]
PAIRINGS = [
    Pairing(Game(f"generated-{number % 2}", number), (player, PLAYERS[number - 1]))
    for number, player in enumerate(PLAYERS)
]


class Watched(Random):
    def __init__(self):
        self.threads = set()

    def act(self, batch):
        self.threads.add(threading.current_thread())
        return super().act(batch)


def results(pairings, workers, slots):
    with LocalExecutor(CONFIG, workers, slots) as executor:
        return [(index, played.result) for index, played in executor.play(pairings)]


@pytest.fixture(scope="module")
def stepped():
    with BatchEnv(CONFIG, len(PAIRINGS)) as env:
        return sorted(
            play(env, [replace(each.fixture(), watched=True) for each in PAIRINGS], lambda *_: None)
        )


@pytest.mark.parametrize("workers", [1, 3])
def test_games_that_workers_play_alone_come_in_order_and_end_as_when_stepped_together(stepped, workers):
    assert all(is_compiled(player.policy) for player in PLAYERS)
    alone = results(PAIRINGS, workers, slots=4)
    assert alone == stepped and len({result.outcomes for _, result in alone}) > 1
    for (_, result), (_, other) in zip(alone, stepped, strict=True):
        for times, others in zip(result.move_times, other.move_times, strict=True):
            assert times.moves == others.moves and 0 <= times.longest <= times.total > 0


def test_games_that_were_abandoned_or_refused_leave_no_mark_on_later_ones(stepped):
    astray = replace(PAIRINGS[0], game=Game("generated-0", 0, placements=(Placement(0, Kind.RIFLE, -1, 0),)))
    with LocalExecutor(CONFIG, workers=1) as executor:
        next(games := executor.play(PAIRINGS[::-1] * 5))
        games.close()
        assert [(index, played.result) for index, played in executor.play(PAIRINGS)] == stepped
        with pytest.raises(InputError, match="no room"):
            list(executor.play([*PAIRINGS[:2], astray, *PAIRINGS]))
        assert [(index, played.result) for index, played in executor.play(PAIRINGS)] == stepped


def test_a_users_policy_among_the_bots_is_asked_by_the_callers_thread_alone(stepped):
    own, pairings = Watched(), list(PAIRINGS)
    assert pairings[3].players[1].policy is BOTS["random"]
    pairings[3] = replace(pairings[3], players=(PLAYERS[3], Player("own", own)))
    mixed = results(pairings, workers=3, slots=2)
    assert sorted(mixed) == stepped and own.threads == {threading.current_thread()}
    assert mixed == results(pairings, workers=1, slots=2)


@pytest.mark.parametrize("player", [PLAYERS[1], Player("own", Watched())], ids=["bot", "own"])
def test_pairings_are_taken_as_there_is_room_and_asked_for_again_after_running_dry(player):
    class Inbox(list):
        def __iter__(self):
            return self

        def __next__(self):
            if not self:
                raise StopIteration
            return self.pop()

    pairing = Pairing(Game("generated-0", 0), (player, player))
    inbox, left = Inbox([pairing] * 3), []
    with LocalExecutor(EnvConfig(max_ticks=80), workers=2, slots=2) as executor:
        for index, _ in executor.play(inbox):
            left.append(len(inbox))
            inbox += [pairing] * (index == 2)
    assert len(left) == 4 and left[0] == 1


def test_closing_the_games_leaves_no_worker_playing():
    before = set(threading.enumerate())
    with LocalExecutor(CONFIG, workers=2) as executor:
        games = executor.play(PAIRINGS * 50)
        next(games)
        assert set(threading.enumerate()) - before
        games.close()
        assert not set(threading.enumerate()) - before
