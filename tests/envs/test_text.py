"""The state as text, and the reading of replies."""

import re

import numpy as np
import pytest

from openra_league.bridge.errors import InputError
from openra_league.envs import red_alert_v0, red_alert_v1
from openra_league.envs.adapters.text_replies import LONGEST_WAIT, Reply, read_reply
from openra_league.envs.text import describe
from openra_league.envs.v1.actions import ACTION_NAMES, Action
from openra_league.envs.v1.features import FEATURE_NAMES, UNITS


def features(**values):
    assert values.keys() <= set(FEATURE_NAMES)
    return np.array([values.get(name, 0) for name in FEATURE_NAMES], np.float32) / UNITS


def mask(*names):
    return np.isin(ACTION_NAMES, ("noop", *names))


def test_a_state_is_told_in_natural_units_with_the_factions_prices():
    economy = {"tick": 1875, "time_left": 43125, "cash": 1234, "income": 2500, "power_surplus": -30}
    own = {"own_proc": 2, "own_3tnk": 4, "queued_e1": 3, "squad_value_army": 4600, "squad_health_army": 0.75}
    army = {"stance_attack_power": 1, "squad_position_army": 0.5, "squad_opposition_army": 900}
    enemy = {"enemy_allies": 1, "enemy_weap": 1, "enemy_e1": 5.8, "enemy_army_estimate": 580, "threat": 200}
    seen = features(soviet=1, enemy_army_age=250, enemy_army_position=0.9, **economy, **own, **army, **enemy)
    legal = mask("build_anti_infantry", "build_anti_tank", "train_e1", "retreat")
    assert describe(seen, legal).splitlines() == [
        "Time 1:15, 28:45 left. You are Soviets against Allies.",
        "Cash 1234, income 2500 a minute, spare power -30",
        "Ore left: home 0, near 0, far 0",
        "Buildings: 2 refinery",
        "Units: 4 heavy tank",
        "Queued: 3 rifle",
        "Army worth 4600, attack power, midway, health 75%, facing 900",
        "Enemy buildings: 1 war factory",
        "Enemy units seen: 6 rifle",
        "Enemy army worth about 600, seen 10 s ago at their base",
        "Troops worth 200 threaten your base or harvesters",
        "Actions, with prices:",
        "noop: do nothing",
        "build_anti_infantry 600, build_anti_tank 1200: a defence",
        "train_e1 300: three rifles",
        "retreat: army runs home",
    ]
    assert "build_anti_tank 800: " in describe(features(), legal)


def test_a_crowded_state_is_shortened_but_keeps_every_action_and_its_totals():
    seen = features(**{name: 2 for name in FEATURE_NAMES if name.startswith(("own_", "enemy_"))})
    roomy, crowded = describe(seen, mask()), describe(seen, mask(*ACTION_NAMES[::4], *ACTION_NAMES[32:]))
    assert "other" in re.search("Buildings: .*", crowded)[0] and "2 power" in roomy
    totals = [
        sum(map(int, re.findall(r" (\d+)", re.search("Buildings: .*", each)[0]))) for each in (roomy, crowded)
    ]
    assert totals[0] == totals[1] > 30
    assert all(re.search(rf"\b{name}\b.*: \w", crowded) for name in ACTION_NAMES[32:])


def test_with_every_action_legal_the_text_is_still_short_and_names_them_all():
    text = describe(np.ones_like(UNITS), mask(*ACTION_NAMES))
    assert set(ACTION_NAMES) <= set(text.split()) and "train_4tnk 2000" in text and len(text) < 1800


@pytest.mark.parametrize("form", [{}, {"observation_key": "observations"}, {"flat": True, "entities": True}])
def test_every_form_of_the_observation_gives_the_same_text(form):
    texts = []
    for settings in ({}, form):
        with red_alert_v1.gym_env(opponent="bot:idle", **settings) as env:
            observation, info = env.reset(seed=1)
            texts.append(describe(observation, info.get("action_mask")))
    assert texts[0] == texts[1] and "Cash 5000" in texts[0] and "No enemy is known" in texts[0]


def test_another_specs_observation_and_a_batch_are_refused():
    with red_alert_v0.gym_env(opponent="bot:idle") as env:
        old = env.reset(seed=1)[0]
    for wrong in ((old,), (features()[None], mask()[None]), (features(),)):
        with pytest.raises(InputError, match="one seat's observation of v1"):
            describe(*wrong)


def test_every_action_is_read_by_its_name():
    assert [read_reply(name) for name in ACTION_NAMES] == [Reply(action) for action in Action]


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        (" **Build Power**.\r\n", Reply(Action.BUILD_POWER)),
        ("`train\\_e1`", Reply(Action.TRAIN_E1)),
        ("build_power 300: 100 power", Reply(Action.BUILD_POWER)),
        ("I choose attack_base.", Reply(Action.ATTACK_BASE)),
        ("Wait, perhaps attack_base is best.", Reply(Action.ATTACK_BASE)),
        ("We could retreat or defend.\nAction: rally", Reply(Action.RALLY)),
        ("build_barracks\nThis lets us defend, and not just wait.", Reply(Action.BUILD_BARRACKS)),
        ("<think>\nnuke\n</think>siege", Reply(Action.SIEGE)),
        ('{"action": "train_harv", "wait": 3}', Reply(Action.TRAIN_HARV, 3)),
        ("train_harv, then wait for 12 steps", Reply(Action.TRAIN_HARV, 12)),
        ("train_harv\nwait", Reply(Action.TRAIN_HARV, LONGEST_WAIT, True)),
        ("wait 5", Reply(Action.NOOP, 5)),
        ("I will wait.", Reply(Action.NOOP, LONGEST_WAIT, True)),
        ("I choose siege.\nwait 2", Reply(Action.SIEGE, 2)),
        ("siege, wait 30 seconds", Reply(Action.SIEGE)),
        ("", None),
        ("7", None),
        ("build_powerplant", None),
        ("build_castle wait 5", None),
        ("build_power or build_refinery", None),
        ("build_power\nbuild_refinery", None),
        ("<think>Perhaps nuke", None),
    ],
)
def test_a_reply_is_read_as_its_writer_meant_it_or_not_at_all(text, reply):
    assert read_reply(text) == reply
