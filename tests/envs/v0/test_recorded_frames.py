"""The commander and the observation, on Frames from real OpenRA. These run where there is no OpenRA."""

import numpy as np
import pytest
from recording import CONFIG, FIXTURE, Playback

from openra_league.bridge.orders import Verb
from openra_league.bridge.units import FIGHTS, NAMES, ROLE, Kind, Role
from openra_league.envs.batch import BatchEnv
from openra_league.envs.referee import play
from openra_league.envs.results import Outcome
from openra_league.envs.spec import FEATURE_LIMIT
from openra_league.envs.v0.actions import FIRST_STANCE, PRODUCT
from openra_league.envs.v0.features import ROSTER


@pytest.fixture(scope="module")
def game():
    engine, views = Playback(), []
    env = BatchEnv(CONFIG, 1, engine=engine)
    ((_, result),) = play(env, [FIXTURE], lambda _, __, arena: views.append(arena.observations(np.arange(2))))
    return engine, views, result


def test_the_game_ends_as_recorded(game):
    engine, views, result = game
    assert (result.outcomes[0], len(views)) == (Outcome.WIN, len(engine.recorded))
    assert result.measures[0]["killed"] == engine.recorded[-1, 0]["totals"]["killed"] > 10_000


def test_features_agree_with_the_frames_and_stay_within_bounds(game):
    engine, views, _ = game
    for frames, view in zip(engine.recorded, views, strict=True):
        assert np.abs(view.observation).max() < FEATURE_LIMIT
        assert np.abs(view.entities).max() < FEATURE_LIMIT
        for seat, frame in enumerate(frames):
            own, enemies = frame["own"][: frame["own_count"]], frame["enemies"][: frame["enemy_count"]]
            counts = [view.feature(f"own_{name}")[seat] for name in NAMES[:ROSTER]]
            assert counts == np.bincount(own["kind"], minlength=ROSTER)[:ROSTER].tolist()
            assert view.feature("cash")[seat] == frame["cash"]
            assert view.feature("enemy_army_visible")[seat] == enemies["value"][FIGHTS[enemies["kind"]]].sum()


def test_only_what_is_buildable_is_offered(game):
    engine, views, _ = game
    for frame, view in zip(engine.recorded[:, 0], views, strict=True):
        offered = 1 + np.flatnonzero(view.action_mask[0, 1:FIRST_STANCE])
        assert frame["buildable"][PRODUCT[frame["faction"], offered]].all()


def test_every_order_fits_the_frame_that_it_answers(game):
    engine, verbs = game[0], set()
    for frame, orders in engine.given:
        own = {actor["id"]: actor for actor in frame["own"][: frame["own_count"]]}
        assert orders["x"].max(initial=0) < engine.load_map("").width
        assert orders["y"].max(initial=0) < engine.load_map("").height
        for order in orders:
            verb, actor = Verb(order["verb"]), own.get(order["actor"])
            verbs.add(verb)
            if verb == Verb.PRODUCE:
                assert frame["buildable"][order["kind"]]
            elif verb in (Verb.PLACE, Verb.CANCEL):
                assert frame["queues"][ROLE[order["kind"]]]["ready"]
            elif verb == Verb.REPAIR:
                assert ROLE[actor["kind"]] <= Role.DEFENCE
            elif verb in (Verb.DEPLOY, Verb.HARVEST):
                assert actor["kind"] == (Kind.MCV if verb == Verb.DEPLOY else Kind.HARVESTER)
            else:
                assert FIGHTS[actor["kind"]]
            if verb == Verb.ATTACK:
                assert order["target"] in frame["enemies"]["id"][: frame["enemy_count"]]
    assert verbs >= {Verb.DEPLOY, Verb.PRODUCE, Verb.PLACE, Verb.MOVE, Verb.ATTACK_MOVE}
