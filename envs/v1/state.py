"""What a commander remembers from step to step."""

from enum import IntEnum

import numpy as np

from ...bridge.frame import BLOCKS, MAX_ACTORS
from ...bridge.maps import MAX_DERRICKS
from ..commander.geography import MAX_FIELDS, POINT
from ..commander.targets import SHUNNED
from .actions import Action

LONG_AGO = -(2**20)
"""The tick of an event that has never happened."""


class Squad(IntEnum):
    ARMY = 0
    RAIDERS = 1
    GUARD = 2
    AIR = 3
    SCOUT = 4
    MENDING = 5
    """Vehicles that are at the depot, or on their way to it."""
    RESERVE = 6
    """New units, which gather at home while the army is away, and then follow it together."""
    NONE = 7
    """Whatever does not fight."""


SQUADS = int(Squad.NONE)

MEMBER = np.dtype(
    [
        ("id", "i4"),
        ("squad", "u1"),
        ("verb", "u1"),  # of its last order, with the next three; 0 before the first
        ("target", "i4"),  # for REPAIR_AT_DEPOT, the tick at which it gives up
        ("x", "f4"),
        ("y", "f4"),
    ],
    align=True,
)

SQUAD = np.dtype(
    [
        ("stance", "i4"),  # an Action
        ("stance_tick", "i4"),  # when it last changed
        ("bound_until", "i4"),  # the tick from which it may take a new stance
        ("centre", POINT),  # of its main body
        ("goal", POINT),
        ("count", "i4"),
        ("value", "i4"),
        ("strength", "i4"),  # value times health in percent
        ("body_value", "i4"),
        ("body_x", "f4"),  # `body_x` and `body_y` are sums, weighted by value
        ("body_y", "f4"),
        ("enemy_army_near", "i4"),  # credits of ground troops; for the air wing, of anti-air
        ("defences_near", "i4"),  # credits of those that can hit it
        ("nearest_troop", "i4"),  # this and the next: an index into `enemies`, or NOBODY
        ("nearest_defence", "i4"),
        ("troop_gap", "f4"),  # this and the next: squared cells to it
        ("defence_gap", "f4"),
        ("flee_until", "i4"),
        ("raid_field", "i4"),  # how many enemy ore fields it has visited
        ("target", "i4"),  # the id under attack, or 0
        ("target_gap", "f4"),  # this and the next four: see `commander.targets.pursue`
        ("target_health", "i4"),
        ("progress_tick", "i4"),
        ("shunned", "i4", (SHUNNED,)),
        ("shun_count", "i4"),
    ],
    align=True,
)

COMMANDER = np.dtype(
    [
        ("purchase_tick", "i4"),  # when an action last gave an order of its own
        ("orders_tick", "i4"),  # when the chores and the squads last gave any
        ("squads", SQUAD, (SQUADS,)),
        ("alarm", POINT),  # where the base's defenders are sent
        ("spot", POINT),  # scratch space for working out a point
        ("quick", "i4"),  # credits of the army's units that could raid
        ("artillery", "i4"),  # this and the next: counts within the army
        ("wounded", "i4"),
        ("unarmed", "i4"),  # aircraft that are empty or rearming
        ("ammo", "f4"),  # the sum of the aircraft's shares
        ("repair_wanted", "?"),
        ("trail", "?"),  # enemy troops were seen at a place that the army has not reached since
        ("base_seen", "i4"),  # the tick at which the enemy spawn was last in view
        ("field_seen", "i4", (MAX_FIELDS,)),  # the tick at which each field was last in view
        ("field_tick", "i4", (MAX_FIELDS,)),  # until when no further MCV is sent to each field
        ("derrick_tick", "i4", (MAX_DERRICKS,)),  # until when no further engineer is sent to each derrick
        ("near_field", "i4"),  # this and the next two: an index, or NONE
        ("far_field", "i4"),
        ("free_derrick", "i4"),
        ("derricks_free", "i4"),
        ("going_far", "?"),  # the MCV was bought for the far field
        ("ore_home", "i4"),
        ("ore_near", "i4"),
        ("ore_far", "i4"),
        ("prospect_tick", "i4"),  # when fields and derricks are next weighed
        ("relief_tick", "i4"),  # when spent fields are next looked for
        ("pardon_tick", "i4"),  # when shunned targets are next given another try
        ("shelled", "i4"),  # the id of the defence under siege
        ("spotter_tick", "i4"),  # from when someone is sent to see whether it still stands
        ("place_tries", "i4", (2,)),  # by queue
        ("member_count", "i4"),
        ("members", MEMBER, (MAX_ACTORS,)),  # in the order of the Frame's `own`
        ("former", MEMBER, (MAX_ACTORS,)),  # scratch space for reordering `members`
        ("searched", "i4", (BLOCKS, BLOCKS)),  # when a hunter was last sent to each block
    ],
    align=True,
)

NEW_COMMANDER = np.zeros((), COMMANDER)
for _name in ("purchase_tick", "orders_tick", "base_seen", "field_seen"):
    NEW_COMMANDER[_name] = LONG_AGO
NEW_COMMANDER["squads"]["stance"][[Squad.ARMY, Squad.RAIDERS, Squad.AIR]] = (
    Action.DEFEND,
    Action.RAID_ECONOMY,
    Action.AIR_DEFEND,
)
