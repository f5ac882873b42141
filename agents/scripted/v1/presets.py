"""The strategies of the shipped `v1` bots. A search on the simulator found the numbers, within each style."""

from .strategy import Strategy

STRATEGIES = {
    "air": Strategy(
        depot_turn=5, radar_turn=3.1, airfield_turn=3.2, anti_infantry=2, mh60=0.6, yak=0.6,
    ),
    "siege": Strategy(
        radar_turn=3.2, anti_infantry=2, arty=0.5, v2rl=0.5, attack_at=14000,
    ),
    "raider": Strategy(
        jeep=0.1, apc=0.2, ftrk=0.1, light_tank=0.5, guard=0.2, raiders=0.35, raid_at=3000,
    ),
    "master": Strategy(
        refineries=4.19, barracks_turn=2.21, factory_turn=1.69, depot_turn=4.31, radar_turn=2.96,
        airfield_turn=6.03, defence_turn=2.93, pace=40, anti_infantry=1.94, anti_tank=0.59,
        panic_defences=1.52, derricks_at=230, expand_at=13800, float_cash=1200, barracks=2.84,
        early_army=180, caution=0.58, e1=0.53, e3=0, e4=0.14, apc=0.16, medium_tank=0.31, heavy_tank=0.31,
        mammoth_tank=0.07, arty=0.56, v2rl=0.38, mh60=0.25, yak=0.25, counter=0.94, attack_at=22100,
        pounce_at=9600, pounce_odds=2.71, retreat_odds=0.68, recall=0.32, storm_odds=2.59, raiders=0.02,
        raid_at=2900, strike_at=2100, strike_target=2, scout_ticks=4600,
    ),
}  # fmt: skip
