"""The strategies of the shipped `v1` bots. A search on the simulator found the numbers, within each style."""

from dataclasses import replace

from .strategy import Strategy

REVISIONS = {"air": 1, "siege": 1, "raider": 1, "master": 2}
"""Raise a bot's count whenever its numbers change. It adds to the version of that bot alone."""
STRATEGIES = {
    "air": Strategy(
        refineries=4.24, barracks_turn=2.15, factory_turn=1.03, depot_turn=4.58, radar_turn=3.18,
        airfield_turn=3.93, defence_turn=4.28, pace=160, anti_infantry=1.78, anti_tank=0.84,
        panic_defences=1.34, harvesters=2.32, derricks_at=0, expand_at=17200, float_cash=1730, barracks=3.08,
        factories=1.07, early_army=0, caution=0.43, e1=0.63, e3=0.05, e4=0.15, medium_tank=0.39,
        heavy_tank=0.27, mammoth_tank=0.07, mh60=0.61, yak=0.59, mig=0.06, counter=1.12, attack_at=11000,
        pounce_at=7000, retreat_odds=0.7, recall=0.44, storm_odds=1.7, strike_at=1600, scout_ticks=6500,
        all_in_at=20000,
    ),
    "siege": Strategy(
        refineries=4.41, barracks_turn=2.71, factory_turn=1.11, depot_turn=4.45, radar_turn=2.8,
        defence_turn=4.06, pace=150, anti_infantry=2.15, anti_tank=0.12, panic_defences=1.02, harvesters=2.07,
        derricks_at=0, expand_at=12000, float_cash=1210, barracks=2.75, early_army=100, caution=0.6, e1=0.47,
        e3=0.17, apc=0.14, medium_tank=0.29, heavy_tank=0.34, mammoth_tank=0.07, arty=0.67, v2rl=0.56,
        counter=1.3, attack_at=14000, pounce_at=7000, pounce_odds=2.65, retreat_odds=0.77, recall=0.35,
        storm_odds=3.76, scout_ticks=2100, all_in_at=20000,
    ),
    "raider": Strategy(
        refineries=4.06, barracks_turn=1.72, factory_turn=3.06, depot_turn=3.29, defence_turn=3.52,
        anti_infantry=1.74, anti_tank=0.83, panic_defences=1.94, harvesters=2.19, derricks_at=0,
        expand_at=13300, float_cash=1100, barracks=2.42, factories=1.01, early_army=240, caution=0.51,
        e1=0.59, e3=0.25, e4=0.15, apc=0.22, ftrk=0.07, light_tank=0.33, medium_tank=0.33, heavy_tank=0.39,
        mammoth_tank=0.11, counter=0.94, attack_at=21900, pounce_at=9400, pounce_odds=2.72, retreat_odds=0.69,
        recall=0.52, storm_odds=2.95, raiders=0.25, raid_at=1500, scout_ticks=3500, all_in_at=20000,
    ),
    "master": Strategy(
        refineries=4.22, barracks_turn=1.04, factory_turn=3.26, depot_turn=4.66, radar_turn=4.85,
        airfield_turn=6.04, silo_turn=6.99, defence_turn=4.93, anti_infantry=2.62, anti_tank=1.24,
        panic_defences=3.32, harvesters=2.09, derricks_at=0, expand_at=7020, float_cash=2620, barracks=3.04,
        factories=1.29, early_army=0, caution=0.321, e1=0.636, e3=0.163, e4=0.0676, apc=0.0537, ftrk=0.116,
        medium_tank=0.333, heavy_tank=0.134, mammoth_tank=0.122, arty=0.608, v2rl=0.507, mh60=0.522,
        yak=0.358, mig=0.0897, counter=1.02, attack_at=28200, pounce_at=23900, pounce_odds=2.1,
        retreat_odds=1.18, recall=0.05, storm_odds=1.48, raiders=0.152, raid_at=1930, strike_at=1000,
        strike_target=3.56, scout_ticks=15800, all_in_at=31800,
    ),
}  # fmt: skip
SPARRING = {
    # `siege`, but it expands at once, harasses with raiders and aircraft, and attacks only with a full army.
    "patient": replace(
        STRATEGIES["siege"], refineries=5, barracks_turn=0.5, factory_turn=3.2, depot_turn=3.3, radar_turn=5,
        airfield_turn=5.5, defence_turn=6.5, pace=0, anti_infantry=1.5, panic_defences=4, harvesters=2.3,
        expand_at=4000, float_cash=2000, early_army=500, e1=0.6, e3=0, apc=0, mh60=0.5, yak=0.5,
        attack_at=24000, pounce_at=22000, raiders=0.25, raid_at=1500, strike_at=2000, strike_target=4,
        scout_ticks=15000, all_in_at=36000,
    ),
    # `raider`, but with no defences and a small economy: it spends all on infantry for one early attack.
    "swarm": replace(
        STRATEGIES["raider"], refineries=3, barracks_turn=0.2, factory_turn=4, depot_turn=7.5, radar_turn=8,
        defence_turn=6, pace=700, anti_infantry=0, anti_tank=0, panic_defences=0, harvesters=1,
        expand_at=23000, barracks=4, early_army=400, e1=1, e3=0, e4=0, apc=0.4, ftrk=0.2, counter=1.2,
        attack_at=8000, pounce_odds=1.4, retreat_odds=1.1, recall=1, target=2, storm_odds=4.4, raiders=0,
        scout_ticks=19000, all_in_at=40000,
    ),
}  # fmt: skip
"""Written to train against: no search tuned these, and none starts from them."""
STYLES = {
    "blitz": Strategy(
        refineries=2, barracks_turn=0.2, factory_turn=8, depot_turn=8, defence_turn=8, pace=600,
        panic_defences=0, harvesters=1, derricks_at=45000, float_cash=400, barracks=2, early_army=1200, e1=1,
        e2=0.2, e3=0.15, counter=0.3, attack_at=2000, pounce_at=2000, retreat_odds=0.5, recall=1, rally=1,
        scout_ticks=45000, all_in_at=20000,
    ),
    "armour": Strategy(
        barracks_turn=1.5, factory_turn=2.2, depot_turn=2.5, defence_turn=8, harvesters=1.7, float_cash=1500,
        barracks=1, factories=2, early_army=300, caution=0.3, e1=0.2, e3=0, light_tank=0.1, medium_tank=1,
        heavy_tank=1, counter=0.3, attack_at=7000, pounce_at=7000, rally=1, all_in_at=20000,
    ),
    "bunker": Strategy(
        radar_turn=2.8, tech_turn=4.5, defence_turn=2, anti_infantry=4, anti_tank=3, panic_defences=3,
        harvesters=1.7, expand_at=20000, barracks=2, early_army=200, caution=0.4, e1=0.4, e3=0.2,
        mammoth_tank=0.3, arty=0.5, v2rl=0.5, attack_at=16000, pounce_at=16000, recall=0.15, all_in_at=20000,
    ),
    "tycoon": Strategy(
        refineries=4, barracks_turn=3.2, factory_turn=2.2, depot_turn=3.4, defence_turn=8, harvesters=2.3,
        derricks_at=0, expand_at=7000, float_cash=1500, barracks=2, factories=2, early_army=0, caution=0.3,
        attack_at=18000, pounce_at=18000, all_in_at=20000,
    ),
    "pest": Strategy(
        barracks_turn=1.5, factory_turn=2.2, depot_turn=8, defence_turn=8, harvesters=1.4, barracks=1,
        early_army=300, caution=0.3, e1=0.3, e3=0.2, jeep=0.3, apc=0.3, ftrk=0.5, light_tank=0.6,
        medium_tank=0, heavy_tank=0, attack_at=7000, target=2, rally=1, raiders=0.5, raid_at=1500,
        scout_ticks=2000, all_in_at=20000,
    ),
    "steady": Strategy(barracks=2, all_in_at=20000),
}  # fmt: skip
"""Plain styles that no search tuned: infantry rush, tanks, turtle, economy, harassment, and a mix."""
ALL = STYLES | STRATEGIES | SPARRING
