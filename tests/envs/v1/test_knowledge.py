"""Scouting, support powers, and what a player remembers."""

import numpy as np
from staging_v1 import TANKS

from openra_league.agents.bots import BOTS, Scripted
from openra_league.agents.scripted.v1.strategy import Strategy
from openra_league.bridge.units import Faction, Kind
from openra_league.envs.v1.actions import Action


def with_scouts(stage, others=()):
    stage.start(stage.troops(0, [Kind.RANGER, *TANKS], stage.spot("guard")) + others)
    stage.wait(20)


def test_a_scout_finds_the_base_and_the_news_then_ages(stage):
    with_scouts(stage)
    assert (stage.feature("enemy_fact"), stage.feature("enemy_base_age")) == (0, 800)
    stage.do(Action.SCOUT_BASE)
    assert stage.until(lambda: stage.feature("enemy_base_age") == 0)
    assert stage.feature("enemy_fact") == 1
    assert stage.distances(Kind.HEAVY_TANK, stage.spot("guard")).max() < 5
    assert stage.until(lambda: stage.feature("enemy_base_age") > 200)


def test_a_scout_tours_the_fields_that_the_enemy_might_expand_to(stage):
    with_scouts(stage)
    stage.do(Action.SCOUT_EXPANSIONS)
    assert stage.until(lambda: stage.feature("expansions_age") < stage.feature("tick") - 1000)


def test_a_lookout_stays_halfway_and_sees_an_attack_coming(stage):
    with_scouts(stage, stage.troops(1, TANKS[:2], stage.spot("guard", seat=1)))
    stage.do(Action.SCOUT_MIDDLE)
    stage.wait(30)
    assert stage.feature("enemy_army_estimate") == 0
    stage.do(Action.ATTACK_BASE, seat=1)
    assert stage.until(lambda: stage.feature("enemy_army_visible") > 0)
    assert stage.feature("enemy_army_position") > 0.45


def test_units_that_were_seen_apart_add_up_and_none_is_counted_twice(stage):
    pair = stage.troops(1, [Kind.RANGER], stage.spot("home") + np.array([0, 3]))
    pair += stage.troops(1, [Kind.RANGER], stage.spot("guard", seat=1))
    stage.start(pair)
    assert stage.until(lambda: stage.feature("enemy_army_visible") == 0)
    assert 400 < stage.feature("enemy_army_estimate") <= 500
    stage.do(Action.ATTACK_BASE, seat=1)
    assert stage.until(lambda: stage.feature("enemy_army_visible") == 1000)
    assert (stage.feature("enemy_army_estimate"), stage.feature("enemy_jeep")) == (1000, 2)


def test_what_happens_under_fog_leaves_the_observation_unchanged(stage):
    shown = {}
    for enemy in ("idle", "blitz"):
        stage.start(policies=(Scripted(Strategy(barracks_turn=3)), BOTS[enemy]))
        shown[enemy] = []
        for _ in range(25):
            stage.step()
            shown[enemy].append(np.concatenate([stage.env.observation[0, 0], stage.env.action_mask[0, 0]]))
    assert stage.frame(1)["own_count"] > 2
    assert np.array_equal(shown["idle"], shown["blitz"])


def test_the_spy_plane_paratroopers_and_the_missile_each_reach_the_enemy(stage):
    kinds = [Kind.ADVANCED_POWER, Kind.AIRFIELD, Kind.MISSILE_SILO]
    stage.start(
        stage.buildings(0, kinds, stage.spot("home"))
        + stage.buildings(1, [Kind.POWER] * 2, stage.spot("enemy"))
    )
    stage.do(Action.SPY_PLANE)
    assert stage.feature("enemy_fact") == 0
    assert stage.until(lambda: stage.feature("enemy_fact") == 1, steps=30)
    stage.do(Action.PARATROOPERS)
    assert stage.until(lambda: stage.feature("squad_value_raiders") == 900, steps=40)
    assert stage.feature("squad_position_raiders") > 0.6
    stage.do(Action.RECALL_RAIDERS)
    assert 0.5 < stage.feature("enemy_nuke", seat=1) == stage.feature("charge_nuke")
    stage.do(Action.NUKE)
    before = stage.count(Kind.POWER, 1)
    stage.wait(20)
    assert stage.count(Kind.POWER, 1) < before


def test_gps_shows_units_under_fog(stage):
    kinds = [Kind.ADVANCED_POWER, Kind.POWER, Kind.RADAR, Kind.ALLIED_TECH]
    hidden = stage.troops(1, [Kind.RIFLE] * 4, stage.spot("guard", seat=1))
    stage.start(stage.buildings(0, kinds, stage.spot("home")) + hidden, Faction.ALLIES)
    assert stage.until(lambda: stage.feature("gps_units") == 4, steps=330)
    assert stage.feature("tick") > 12_000
