import numpy as np
import pytest
from staging import ENGINES

from openra_league.agents.bots import BOTS
from openra_league.envs.arena import Fixture, PolicyError
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.policy import sample
from openra_league.envs.referee import play
from openra_league.envs.results import Outcome


def fixtures(config, count, *policies):
    rng = np.random.default_rng(3)
    return [Fixture(config.draw_game(rng), policies) for _ in range(count)]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_seed_gives_the_same_games_with_any_slots_and_workers(engine):
    config, runs = EnvConfig(engine=engine, max_ticks=6000), []
    for slots, workers in ((1, 1), (3, 2)):
        with BatchEnv(config, slots, workers, spec="v1") as env:
            runs.append(dict(play(env, fixtures(config, 4, BOTS["blitz"], BOTS["random"]))))
    assert runs[0] == runs[1]
    assert len({result.digest for result in runs[0].values()}) == 4


def test_memory_is_kept_within_a_game_and_cleared_between_games():
    class Counter:
        spec, memory_size, seen = "v1", 1, ()

        def act(self, batch):
            self.seen += (batch.memory[0, 0],)
            batch.memory[:] += 1
            return np.zeros(len(batch), int)

    config, counter = EnvConfig(max_ticks=120), Counter()
    list(play(BatchEnv(config, 1, spec="v1"), fixtures(config, 2, counter, BOTS["blitz"])))
    assert counter.seen == (0, 1, 2, 0, 1, 2)


@pytest.mark.parametrize(
    ("actions", "message"), [([0.5], "integer"), ([0, 0], "here 1, not"), ([99], "outside")]
)
def test_a_policy_that_returns_nonsense_is_named(actions, message):
    class Broken:
        spec = "v1"

        def act(self, batch):
            return actions

    with pytest.raises(PolicyError, match=f"Broken.act .*{message}"):
        list(play(BatchEnv(EnvConfig(), 1, spec="v1"), fixtures(EnvConfig(), 1, Broken(), BOTS["idle"])))


def test_a_failed_game_is_no_result(monkeypatch):
    monkeypatch.setattr("openra_league.envs.batch.Divisible", type(None))  # as OpenRA is not
    env = BatchEnv(EnvConfig(), 1, spec="v1")
    monkeypatch.setattr(env.engine, "step", lambda active: {0: "it broke"})
    ((_, result),) = play(env, fixtures(env.config, 1, BOTS["idle"], BOTS["idle"]))
    assert (result.outcomes, result.error) == ((Outcome.FAILED, Outcome.FAILED), "it broke")
    assert result.outcomes[0].score is None


def test_sampling_follows_the_weights_and_never_picks_a_zero():
    random = np.linspace(0, 1 - 2**-24, 4000, dtype=np.float32)
    drawn = sample(np.tile(np.float32([0, 1, 0, 3, 0]), (len(random), 1)), random)
    assert np.bincount(drawn, minlength=5).tolist() == [0, 1000, 0, 3000, 0]
