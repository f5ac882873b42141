"""How entities and the minimap reach each form of the env, each Policy, and an export."""

import copy
import hashlib

import numpy as np
import pytest
from recording import CONFIG, FIXTURE, Playback
from staging import Stage

from openra_league.bridge.errors import InputError
from openra_league.bridge.units import NAMES, Kind
from openra_league.envs import red_alert_v1
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.planes import PLANE_NAMES
from openra_league.envs.referee import play
from openra_league.evaluation import LocalExecutor, Match, Player, export_games

SHAPE = (len(PLANE_NAMES), 24, 24)


class Watcher:
    spec = "v1"

    def __init__(self, **attributes):
        vars(self).update(attributes, batches=[])

    def act(self, batch):
        self.batches.append(batch)
        return batch.action_mask[:, 1] * 1


def kinds(rows, enemy):
    return [NAMES[int(kind) - 1] for kind, side, *_ in rows if kind and side == enemy]


def test_every_form_gives_the_same_minimap_within_its_space():
    settings = {"minimap": True, "maps": "generated-2"}
    parallel, turns = red_alert_v1.parallel_env(**settings), red_alert_v1.env(**settings)
    first = parallel.reset(seed=0)[0]["player_0"]
    assert first["minimap"].shape == SHAPE and first in parallel.observation_space("player_0")
    turns.reset(seed=0)
    assert np.array_equal(turns.observe("player_0")["minimap"], first["minimap"])
    vector = red_alert_v1.vector_env(2, "self", **settings, max_ticks=40, autoreset_mode="SameStep")
    rows = vector.reset(seed=0)[0]
    assert rows in vector.observation_space and np.array_equal(rows["minimap"][2], first["minimap"])
    last = vector.step([0] * 4)[-1]["final_obs"][0]["minimap"]
    assert np.array_equal(last, parallel.step(dict.fromkeys(parallel.agents, 0))[0]["player_0"]["minimap"])
    single = red_alert_v1.gym_env(opponent="bot:blitz", flat=True, shuffle_seats=False, **settings)
    flat = single.reset(seed=0)[0]
    assert flat in single.observation_space
    assert np.array_equal((255 * flat[-np.prod(SHAPE) :]).round(), first["minimap"].ravel())
    assert red_alert_v1.batch_env(3, minimap=True, minimap_size=9).minimap.shape == (3, 2, SHAPE[0], 9, 9)
    assert "minimap" not in red_alert_v1.parallel_env().reset()[0]["player_0"]


def test_a_copy_goes_on_drawing_its_own_minimap():
    env = red_alert_v1.vector_env(2, Watcher(needs_minimap=True, minimap_size=8), minimap=True)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    first, *_, last = (env.step([1, 1])[0]["minimap"] for _ in range(20))
    assert np.array_equal([twin.step([1, 1])[0]["minimap"] for _ in range(20)][-1], last)
    assert not np.array_equal(first, last)


def test_each_policy_in_a_game_gets_the_views_that_it_asks_for_and_the_env_would_show():
    small = Watcher(needs_minimap=True, minimap_size=8, needs_entities=True, entity_rows=6)
    plain, stage = Watcher(needs_minimap=True), Stage("sim", minimap=True, entities=True)
    own = Stage("sim", minimap=True, minimap_size=8, entities=True, entity_rows=6)
    for each, policies in ((stage, (small, plain)), (own, (Watcher(), Watcher()))):
        each.start(policies=policies)
        each.wait(20)
    shown = own.env.minimap[0, 0].copy(), own.env.entities[0, 0].copy(), stage.env.minimap[0, 1].copy()
    stage.step()
    given = small.batches[-1].minimap[0], small.batches[-1].entities[0], plain.batches[-1].minimap[0]
    assert all(map(np.array_equal, given, shown))
    assert small.batches[-1].plane("own_buildings").sum() >= 2300


def test_a_match_gives_the_minimap_only_to_the_player_that_needs_it():
    seeing, blind = Watcher(needs_minimap=True), Watcher()
    env = red_alert_v1.gym_env(opponent=seeing)
    assert "minimap" not in env.reset(seed=0)[0] and "minimap" not in env.step(0)[0]
    with LocalExecutor(EnvConfig(max_ticks=400)) as executor:
        Match(Player("seeing", seeing), Player("blind", blind), games=2).play(executor)
    assert all(batch.plane("visible").any(axis=(1, 2)).all() for batch in seeing.batches)
    with pytest.raises(InputError, match="needs_minimap"):
        blind.batches[0].plane("ore")
    with pytest.raises(InputError, match="did you mean 'ore'"):
        seeing.batches[0].plane("ores")


def test_an_export_saves_the_views_that_the_player_saw(tmp_path):
    policy = Watcher(needs_minimap=True, minimap_size=8)
    config = EnvConfig(max_ticks=400, entities=True, entity_rows=4)
    export_games(Player("own", policy), [Player.bot("blitz")], tmp_path / "a.npz", 2, config=config)
    with np.load(tmp_path / "a.npz") as data:
        assert np.array_equal(data["minimap"][:10], [batch.minimap[0] for batch in policy.batches])
        assert data["minimap"].dtype == np.uint8 and tuple(data["plane_names"]) == PLANE_NAMES
        assert data["entities"].shape == (20, 4, 8) and data["kind_names"][Kind.MCV] == "mcv"


def test_v1s_entities_tell_apart_the_kinds_that_v0s_fold():
    old = Watcher(needs_entities=True, entity_kinds="v0")
    stage = Stage("sim", entities=True)
    stage.start(stage.troops(0, [Kind.YAK, Kind.ENGINEER], stage.spot("guard")), policies=(old, None))
    assert sorted(kinds(stage.env.entities[0, 0], False)) == ["e6", "mcv", "yak"]
    stage.step()
    assert sorted(kinds(old.batches[0].entities[0], False)) == ["aircraft", "mcv", "other_infantry"]


@pytest.mark.parametrize(("enemies", "rows"), [(9, (4, 4)), (2, (6, 2))])
def test_a_full_list_is_shared_between_the_sides_and_leaves_out_the_cheapest(enemies, rows):
    stage = Stage("sim", entities=True, entity_rows=8, fog=False)
    own = stage.troops(0, [*[Kind.RIFLE] * 9, Kind.HEAVY_TANK], stage.spot("guard"))
    stage.start(own + stage.troops(1, [*[Kind.RIFLE] * (enemies - 2), Kind.V2], stage.spot("guard", 1)))
    assert sorted(kinds(stage.env.entities[0, 0], False)) == ["3tnk", *["e1"] * (rows[0] - 2), "mcv"]
    assert sorted(kinds(stage.env.entities[0, 0], True)) == [*["e1"] * (rows[1] - 2), "mcv", "v2rl"]


def test_recorded_frames_give_the_views_that_networks_have_learned_on():
    """A change to either needs a version of its own, so that checkpoints can keep the old one."""

    def watch(*_):
        for name, array in env.views.items():
            digests[name].update((array.astype(float) * 1000).round().astype("<i4").tobytes())

    config = CONFIG.model_copy(update={"minimap": True, "entity_rows": 32})
    env = BatchEnv(config, 1, engine=Playback(), spec="v1")
    digests = {name: hashlib.sha256() for name in env.views}
    list(play(env, [FIXTURE], watch))
    assert {name: each.hexdigest()[:12] for name, each in digests.items()} == {
        "entities": "3080f884994a",
        "minimap": "70a3b977dff1",
    }


@pytest.mark.parametrize("bad", [{"minimap_size": 3}, {"minimap_size": 10**6}, {"entity_rows": 0}])
def test_a_size_that_cannot_be_drawn_is_refused_by_name(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        red_alert_v1.parallel_env(**bad)
    with pytest.raises(InputError, match=next(iter(bad))):
        red_alert_v1.gym_env(opponent=Watcher(needs_minimap=True, needs_entities=True, **bad)).reset()


def test_a_config_with_the_views_defaults_is_stored_as_before():
    assert not {"minimap", "minimap_size", "entity_rows", "entity_kinds"} & EnvConfig().model_dump().keys()
    assert EnvConfig.parse(EnvConfig(minimap=True, minimap_size=8).model_dump()).minimap_size == 8
