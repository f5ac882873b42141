"""The whole state of one game, as one record without pointers: copying its bytes copies the game."""

import numpy as np

from ..frame import TOTALS
from ..maps import MAX_DERRICKS, MAX_SIDE
from ..orders import ORDER
from ..units import KINDS, QUEUES, SUPPORT_POWERS

SIDE_ACTORS = 512
"""The most actors that one player can have. Production waits while there is no room."""
ACTORS = 2 * SIDE_ACTORS
SHOTS = 1024
WHEEL = 256
"""The size of the timing wheel. Everything is scheduled fewer than this many ticks ahead."""
QUEUE_ITEMS = 999
MAX_MINES = 128
FIELDS = 10
"""The number of flow fields that one player's units share for pathfinding."""
PENDING = 1024
"""The most orders that one player can have on their way. More are rejected."""
NOBODY = -1
NEVER = 2**31 - 1
"""A tick that no game reaches."""

# Sets of cells come in two shapes. A plane holds each row in three words, which suits floods and searches.
# Tiles hold 8 × 8 cells to a word, which suits discs. Both have empty margins, to spare bounds checks.
PLANE = ("i8", (MAX_SIDE + 2, 3))
TILE_MARGIN = 2
TILES_ACROSS = MAX_SIDE // 8 + 2 * TILE_MARGIN
TILES = ("i8", (TILES_ACROSS, TILES_ACROSS))

# A cell's `crowd` has a bit for each of the five spots on which a soldier can stand.
ALL_SPOTS, VEHICLE, SOLID = 31, 63, 127
CELL = np.dtype(
    [
        ("occupant", "i2"),  # the first of a chain of actors; a building is listed in its middle cell only
        ("crowd", "i1"),
        ("terrain", "i1"),
        ("bales", "i1"),
        ("gems", "i1"),
        ("ore_seen", "i1", (2,)),  # by seat, in ORE_VALUEs; until explored, minus that at the start
    ],
    align=True,
)

# Every integer is signed: numba turns arithmetic that mixes in a 64-bit unsigned one into floating point.
ACTOR = np.dtype(
    [
        ("id", "i4"),
        ("hp", "i4"),  # 0 once it is gone
        ("x", "f4"),  # where it stands, or will when it arrives
        ("y", "f4"),
        ("vx", "f4"),  # cells a tick, until then
        ("vy", "f4"),
        ("arrival", "i4"),  # `arrival` and the next two fields are ticks
        ("reloaded", "i4"),  # for a dock, depot or pad, the tick until which it is in use
        ("hurt", "i4"),
        ("experience", "i4"),  # credits destroyed
        ("target_id", "i4"),  # 0 without a target; slots are reused, so this confirms `target`
        ("target", "i2"),
        ("slot", "i2"),
        ("neighbour", "i2"),  # the next actor in its cell
        ("cargo", "i2"),  # credits
        ("column", "i2"),  # its cell, which it takes as it sets out for it
        ("row", "i2"),
        ("goal_column", "i2"),
        ("goal_row", "i2"),
        ("ore_column", "i2"),  # where it last harvested
        ("ore_row", "i2"),
        ("left", "i2"),  # of a building's footprint
        ("top", "i2"),
        ("kind", "i1"),
        ("seat", "i1"),
        ("task", "i1"),
        ("spots", "i1"),  # its bits of the cell's `crowd`
        ("facing", "i1"),  # of the hull, in eighths of a circle clockwise from east
        ("aim", "i1"),  # of the weapon, or an aircraft's heading, in 256ths
        ("route", "i1"),  # a field, or DIRECT
        ("waits", "i1"),  # how often it has waited since it last got nearer to its goal
        ("lag", "i1"),  # 128ths of a tick that its last move took beyond whole ticks
        ("fired", "i1"),  # shots of the present burst
        ("rank", "i1"),
        ("bales", "i1"),
        ("exposure", "i1"),
        ("ammo", "i1"),  # for a transport plane, the paratroopers on board
        ("passed", "?"),  # a plane has flown over its target, and is drawing away
        ("repairing", "?"),
        ("in_view", "?"),  # whether the enemy sees this building
        ("health_seen", "i1"),  # as the enemy last saw it; 0 if the enemy knows of no such building
    ],
    align=True,
)

SHOT = np.dtype(
    [
        ("x", "f4"),  # where it will land; relative to the target if it homes
        ("y", "f4"),
        ("power", "f4"),
        ("shooter_id", "i4"),
        ("shooter", "i2"),
        ("target", "i2"),
        ("target_id", "i4"),
        ("weapon", "i1"),  # or UNARMED for a parachute, on which a unit of the kind `target` comes down
        ("seat", "i1"),
    ],
    align=True,
)

# A flood from one cell, continued only as far as some unit needs. Its two planes hold the two bits of
# each cell's label: 0 if not reached yet, otherwise 1 + its distance in moves, modulo 3.
FIELD = np.dtype(
    [
        ("column", "i2"),
        ("row", "i2"),
        ("waves", "i2"),  # 0 if the field is unused
        ("complete", "?"),
        ("top", "i2"),  # the rows of the last wave, as indices into a plane
        ("bottom", "i2"),
        ("layout", "i4"),  # the world's `layout` when the flood began
        ("used", "i4"),  # the tick of its last use
    ],
    align=True,
)

QUEUE = np.dtype(
    [
        ("length", "i4"),
        ("unpaid", "i4"),
        ("paid", "i4"),  # this and the next two are of the first item
        ("work", "i4"),  # done and needed; a tick at full power does LOW_POWER_SLOWDOWN of it
        ("duration", "i4"),  # 0 until it starts
        ("items", "i1", (QUEUE_ITEMS,)),
    ],
    align=True,
)

POWER = np.dtype(
    [
        ("charge", "i4"),  # ticks
        ("due", "i4"),  # the tick when the missile lands or the satellite is in orbit, or NEVER
        ("opens", "i4"),  # the ticks between which the target is in view
        ("closes", "i4"),
        ("column", "i2"),  # of the target
        ("row", "i2"),
    ],
    align=True,
)

SIDE = np.dtype(
    [
        ("dice", "u8"),  # each side has its own generator, so its luck reveals nothing of the other
        ("seat", "i1"),
        ("faction", "i1"),
        ("handicap", "i1"),
        ("base_changed", "?"),  # since `buildable`, power and `base_sight` were worked out
        ("empowered", "?"),  # it has had a building that gives a support power
        ("surveyed", "?"),  # its satellite has explored the map
        ("cash", "i4"),  # stored ore included
        ("stored", "i4"),
        ("spilled", "i4"),  # stored ore that was lost with a refinery
        ("power_supply", "i4"),
        ("power_drain", "i4"),
        ("vital", "i4"),  # actors that keep it in the game
        ("created", "i4"),
        ("count", "i4"),  # of `roster`
        ("flyers", "i4"),  # the count of `flock`
        ("worked", "i4"),  # the tick up to which the queues have run
        ("latency", "i4"),
        ("sent", "i4"),  # `sent` and the next field count the orders through `pending`, a ring buffer
        ("arrived", "i4"),
        ("firepower", "f4"),
        ("frailty", "f4"),
        ("totals", TOTALS),
        ("owned", "i2", (KINDS,)),
        ("queued", "i2", (KINDS,)),
        ("buildable", "i1", (KINDS,)),
        ("alert", "i4", (TILES_ACROSS,)),  # a bit for each tile within two of an enemy's
        ("fields", FIELD, (FIELDS,)),
        # The slots in use, oldest actor first, and then the free ones.
        ("roster", "i2", (SIDE_ACTORS,)),
        ("queues", QUEUE, (QUEUES,)),
        ("present", *TILES),
        ("visible", *TILES),
        ("base_sight", *TILES),
        ("news", *TILES),  # unseen ore, ore that has changed since, and unexplored middles of blocks
        ("labels", "i8", (FIELDS, 2, *PLANE[1])),
        ("spawn", "i2", (2,)),
        ("powers", POWER, (SUPPORT_POWERS,)),
        ("flock", "i2", (SIDE_ACTORS,)),  # the slots of its aircraft, which are in no cell
        ("pending", [("due", "i4"), ("order", ORDER)], (PENDING,)),
    ],
    align=True,
)

# The nodes of the schedule's lists: actors, then shots, then the head of each tick's list.
FIRST_SHOT, FIRST_TICK = ACTORS, ACTORS + SHOTS
NODE = np.dtype([("before", "i2"), ("after", "i2")])
MINE = np.dtype([("column", "i2"), ("row", "i2"), ("gems", "i1")])
DERRICK = np.dtype(
    [
        ("due", "i4"),  # the tick of its next payment
        ("id", "i4"),  # of the actor that it has been since it was last captured; 0 while it is neutral
        ("slot", "i2"),
        ("left", "i2"),
        ("top", "i2"),
        ("seen", "i1", (2,)),  # by seat: the Holder that it believes in
    ],
    align=True,
)

WORLD = np.dtype(
    [
        ("dice", "u8"),  # the random generator of the mines
        ("tick", "i4"),
        ("width", "i4"),
        ("height", "i4"),
        ("layout", "i4"),  # counts the buildings that have come and gone
        ("first", "i4"),  # the seat that goes first wherever one must; they take turns
        ("mine_count", "i4"),
        ("derrick_count", "i4"),
        ("free_shot_count", "i4"),
        ("harvest_time", "f4"),  # this and the next are multipliers, which randomisation varies
        ("travel_time", "f4"),
        ("fog", "?"),
        ("short_game", "?"),
        ("zoned", "?"),  # whether `zoning` is up to date
        ("captured", "?"),  # whether any derrick ever was
        ("mines", MINE, (MAX_MINES,)),
        ("lethality", "f4", (KINDS,)),  # a multiplier for damage, by the shooter's kind
        ("nodes", NODE, (FIRST_TICK + WHEEL,)),
        ("free_shots", "i2", (SHOTS,)),
        ("sides", SIDE, (2,)),
        ("actors", ACTOR, (ACTORS,)),
        ("shots", SHOT, (SHOTS,)),
        ("open", *PLANE),  # neither blocked terrain nor a solid part of a building
        ("free_ore", *PLANE),  # ore that no harvester has claimed
        ("derricks", DERRICK, (MAX_DERRICKS,)),
        ("zoning", "i1", (MAX_SIDE, MAX_SIDE)),
        ("cells", CELL, (MAX_SIDE, MAX_SIDE)),
    ],
    align=True,
)
