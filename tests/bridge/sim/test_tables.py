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


def hurting(names, *targets):
    weapons = {name: installed_rules()["weapons"][name] for name in names}
    return " ".join(
        name for name, each in weapons.items() if {*each["ValidTargets"]} & {*targets} and damaging(each)
    )


def faction(needs):
    if needs == "" or "~disabled" in needs:
        return ""
    owners = {"allies": ("~hpad", ".allies"), "soviet": ("~barr", "~afld", ".soviet")}
    return next(
        (side for side, marks in owners.items() if any(need.endswith(marks) for need in needs)), "both"
    )


def damaging(weapon):
    return [each for each in weapon["Warheads"] if each["type"] == "SpreadDamageWarhead"]


def unit_row(name):
    needs = field(name, "Buildable", "Prerequisites")
    mover = "Aircraft" if traits(name, "Aircraft") else "Mobile"
    flight = {True: "rotor", False: "wing", "": ""}[field(name, "Aircraft", "CanHover")]
    footprint = field(name, "Building", "Footprint", {})
    width, height = map(int, field(name, "Building", "Dimensions", "0,0").split(","))
    # A pillbox's gun is that of the rifleman who mans it.
    owner, mount = ("e1", ("garrisoned",)) if name == "pbox" else (name, ("primary", "secondary"))
    arms = [each["Weapon"] for each in traits(owner, "Armament") if each["Name"] in mount]
    return {
        "faction": faction(needs),
        "cost": field(name, "Valued", "Cost", 0),
        "power": field(name, "Power", "Amount", 0),
        "footprint": " ".join(
            "".join(CELLS[footprint[f"{x},{y}"]] for x in range(width)) for y in range(height)
        ),
        "prerequisites": " ".join(need.removeprefix("any") for need in needs if need[0] != "~"),
        "hp": field(name, "Health", "HP"),
        "armour": field(name, "Armor", "Type").lower(),
        "sight": f"{max((each['Range'] for each in traits(name, 'RevealsShroud')), default=0) / 1024:g}",
        "locomotor": field(name, "Mobile", "Locomotor", flight),
        "speed": field(name, mover, "Speed"),
        "turn_speed": field(name, mover, "TurnSpeed"),
        "weapons": hurting(arms, "GroundActor", "Infantry"),
        "air_weapon": hurting(arms, "AirborneActor"),
        "ammo": field(name, "AmmoPool", "Ammo") if flight else "",
        "rearm_ticks": field(name, "AmmoPool", "ReloadDelay") if flight else "",
        "queue": "".join(field(name, "Buildable", "Queue")).lower().replace("defense", "defence")
        if faction(needs)
        else "",
    }


@pytest.mark.parametrize("row", [row for row in ROWS if row["hp"]], ids=lambda row: row["name"])
def test_a_unit_has_openras_figures(row):
    name, real = row["name"], unit_row(row["name"])
    assert {column: row[column] for column in real} == {column: str(value) for column, value in real.items()}
    if turrets := row["weapons"] + row["air_weapon"] and traits(name, "Turreted"):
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
        "range_limit": shot.get("RangeLimit", 0),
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
