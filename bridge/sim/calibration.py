"""Figures that stand for behaviour the simulator does not play out. They are fitted to real OpenRA."""

BALE_TICKS = 4.5
"""To load one bale."""
DOCK_TICKS = 32
"""For a harvester to turn, unload and pull out."""
DEPLOY_TICKS = 5
"""For an MCV to turn and unpack."""
BUILD_UP_TICKS = 20
"""Before a new defence can fire, or a sold building is gone."""
CRUSH_CHANCE = 0.25
"""That a soldier fails to dodge a vehicle that enters its cell."""
WAIT_TICKS = 8
"""For which a unit whose way is blocked waits before it looks again."""
PATIENCE = 3
"""Waits and side-steps after which a unit squeezes past a friend that is not fighting."""
NEAR_ENOUGH = 8
"""Cells. A unit that is blocked this near to its goal stops."""
SCAN_TICKS = 6
"""Between a standing unit's looks for a target, with enemies close by."""
INFANTRY_FIREPOWER = 0.92
"""The share of their damage that soldiers deal. In OpenRA they lose more time in a crowd."""
CLIMB_TICKS = 30
"""For an aircraft to take off, or a helicopter to come down."""
APPROACH = 7.0
"""Cells west of an airfield at which a plane starts to come down."""
ENTER_TICKS = 20
"""For an engineer to walk into a derrick, after working on it."""
OVERRUN_TICKS = 4
"""For which a unit goes on moving after a target has come into range."""
HALT_TICKS = 14
"""For a unit on the move to halt, before its first shot at an aircraft."""
REVIEW_TICKS = 14
"""At most, between a reloading unit's checks that its target is still there."""
