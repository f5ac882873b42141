"""What a commander remembers from step to step."""

import numpy as np

from ...bridge.frame import BLOCKS
from ..commander.geography import MAX_FIELDS, POINT
from ..commander.targets import SHUNNED
from .actions import Action

COMMANDER = np.dtype(
    [
        ("stance", "i4"),  # an Action
        ("stance_tick", "i4"),
        ("goal", POINT),  # where the stance wants the army now
        ("sent", POINT),  # where it was last sent
        ("resend", "?"),  # every unit needs new orders
        ("trail", "?"),  # enemy troops were seen at a place that the army has not reached since
        ("enemy_base_razed", "?"),  # the army found nothing left at the enemy spawn
        ("target", "i4"),  # the id under attack, or 0
        ("target_gap", "f4"),  # the nearest that any unit has come to it
        ("target_health", "i4"),
        ("progress_tick", "i4"),  # when either of those last fell
        ("shunned", "i4", (SHUNNED,)),
        ("shun_count", "i4"),
        ("raid_field", "i4"),  # how many enemy ore fields the raid has found empty
        ("scout", "i4"),  # an id, or 0
        ("scout_leg", "i4"),
        ("place_tries", "i4", (2,)),  # by queue
        ("free_field", "i4"),  # the index of the field to expand to, or NONE
        ("ore_home", "i4"),
        ("ore_free", "i4"),
        ("prospect_tick", "i4"),  # when those three are next worked out
        ("relief_tick", "i4"),  # when spent fields are next looked for
        ("field_tick", "i4", (MAX_FIELDS,)),  # until when no further MCV is sent to each field
        ("searched", "i4", (BLOCKS, BLOCKS)),  # when a hunter was last sent to each block
    ],
    align=True,
)

NEW_COMMANDER = np.zeros((), COMMANDER)
NEW_COMMANDER["stance"] = Action.DEFEND
