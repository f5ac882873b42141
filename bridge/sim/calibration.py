"""Figures that stand for behaviour the simulator does not play out. They are fitted to real OpenRA."""

BALE_TICKS = 4.5
"""The ticks that a harvester takes to load one bale."""
DOCK_TICKS = 32
"""The ticks that a harvester takes to turn, unload and pull out."""
DEPLOY_TICKS = 5
"""The ticks that an MCV takes to turn and unpack."""
BUILD_UP_TICKS = 20
"""The ticks until a new defence can fire, or a sold building is gone."""
CRUSH_CHANCE = 0.25
"""The probability that a soldier fails to dodge a vehicle that enters its cell."""
WAIT_TICKS = 8
"""A unit whose way is blocked waits this many ticks before it looks again."""
PATIENCE = 3
"""After this many waits and side-steps, a unit squeezes past a friend that is not fighting."""
NEAR_ENOUGH = 8
"""A unit that is blocked within this many cells of its goal stops."""
SCAN_TICKS = 6
"""A standing unit with enemies close by looks for a target once in this many ticks."""
INFANTRY_FIREPOWER = 0.92
"""The share of their damage that soldiers deal. In OpenRA they lose more time in a crowd."""
CLIMB_TICKS = 30
"""The ticks that an aircraft takes to take off, or a helicopter to land."""
APPROACH = 7.0
"""A plane starts its descent this many cells west of its airfield."""
ENTER_TICKS = 20
"""The ticks that an engineer takes to walk into a derrick, after working on it."""
OVERRUN_TICKS = 4
"""A unit goes on moving for this many ticks after a target has come into range."""
HALT_TICKS = 14
"""The ticks that a moving unit takes to halt, before its first shot at an aircraft."""
REVIEW_TICKS = 14
"""The most ticks between a reloading unit's checks that its target is still there."""
