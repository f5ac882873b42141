"""The simulator's tables against the rules of the installed OpenRA."""

import pytest

from openra_league.bridge.openra.catalog import installed_rules
from openra_league.bridge.sim.figures import UNITS
from openra_league.bridge.sim.weapons import ARMOURS, FIRE_DELAYS
from openra_league.bridge.units import ROWS
from openra_league.bridge.weapons import WEAPON_ROWS

pytestmark = pytest.mark.openra
CELLS = {
    "Empty": "_",
    "Occupied": "x",
    "OccupiedUntargetable": "x",
    "OccupiedPassable": "=",
    "OccupiedPassableTransitOnly": "=",
}


def traits(actor, *types):
    return [trait for trait in installed_rules()["actors"][actor] if trait["type"] in types]


def field(actor, trait, name, default=""):
    return next((each[name] for each in traits(actor, trait)), default)


def hurts_the_ground(name):
    weapon = installed_rules()["weapons"][name]
    return set(weapon["ValidTargets"]) & {"GroundActor", "Infantry"} and damaging(weapon)


def damaging(weapon):
    return [each for each in weapon["Warheads"] if each["type"] == "SpreadDamageWarhead"]


def unit_row(name):
    needs = field(name, "Buildable", "Prerequisites")
    sides = [side for side in ("allies", "soviet") if any(need.endswith(f".{side}") for need in needs)]
    footprint = field(name, "Building", "Footprint", {})
    width, height = map(int, field(name, "Building", "Dimensions", "0,0").split(","))
    # A pillbox's gun is that of the rifleman who mans it.
    owner, mount = ("e1", ("garrisoned",)) if name == "pbox" else (name, ("primary", "secondary"))
    arms = [each["Weapon"] for each in traits(owner, "Armament") if each["Name"] in mount]
    return {
        "faction": "" if "~disabled" in needs else "soviet" if "~barr" in needs else "".join(sides) or "both",
        "cost": field(name, "Valued", "Cost"),
        "power": field(name, "Power", "Amount", 0),
        "footprint": " ".join(
            "".join(CELLS[footprint[f"{x},{y}"]] for x in range(width)) for y in range(height)
        ),
        "prerequisites": " ".join(need.removeprefix("any") for need in needs if need[0] != "~"),
        "hp": field(name, "Health", "HP"),
        "armour": field(name, "Armor", "Type").lower(),
        "sight": f"{max(each['Range'] for each in traits(name, 'RevealsShroud')) / 1024:g}",
        "locomotor": field(name, "Mobile", "Locomotor"),
        "speed": field(name, "Mobile", "Speed"),
        "turn_speed": field(name, "Mobile", "TurnSpeed"),
        "weapons": " ".join(filter(hurts_the_ground, arms)),
    }


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["name"])
def test_a_unit_has_openras_figures(row):
    name, real = row["name"], unit_row(row["name"])
    assert {column: row[column] for column in real} == {column: str(value) for column, value in real.items()}
    if turrets := row["weapons"] and traits(name, "Turreted"):
        assert int(row["turret_speed"]) == turrets[0]["TurnSpeed"]
    if row["explosion"]:
        assert row["explosion"] == field(name, "FireWarheadsOnDeath", "Weapon")
    if row["faction"]:
        ticks = real["cost"] * field(name, "Buildable", "BuildDurationModifier") // 100
        assert UNITS["build_ticks"][ROWS.index(row)] == ticks
    for armament in traits(name, "Armament"):
        if armament["Weapon"] in row["weapons"].split() and armament["Name"] != "garrisoned":
            assert FIRE_DELAYS.get(armament["Weapon"], 0) == armament["FireDelay"]


@pytest.mark.parametrize("row", WEAPON_ROWS, ids=lambda row: row["name"])
def test_a_weapon_has_openras_figures(row):
    weapon = installed_rules()["weapons"][row["name"]]
    shot, warheads = weapon["Projectile"] or {}, damaging(weapon)
    speed = shot.get("Speed", 0)
    real = {
        "range": weapon["Range"],
        "min_range": weapon["MinRange"],
        "reload": weapon["ReloadDelay"],
        "burst": weapon["Burst"],
        "burst_delay": weapon["BurstDelays"][0],
        "speed": speed[0] if isinstance(speed, list) else speed,
        "inaccuracy": shot.get("Inaccuracy", 0),
        "warheads": len(warheads),
        "damage": warheads[0]["Damage"],
        "spread": warheads[0]["Spread"],
        "falloff": " ".join(map(str, warheads[0]["Falloff"])),
        **{armour: warheads[0]["Versus"].get(armour.title(), 100) for armour in ARMOURS},
    }
    if row["name"] == "TeslaZap":  # the coil, not the weapon, counts its charges
        coil = traits("tsla", "AttackTesla")[0]
        real |= {
            "reload": coil["ReloadDelay"],
            "burst": coil["MaxCharges"],
            "burst_delay": coil["ChargeDelay"],
        }
    assert {column: row[column] for column in real} == {column: str(value) for column, value in real.items()}
