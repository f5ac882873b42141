"""What a map is like, in numbers. Those that depend on the spawn are the mean of both seats."""

import math

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from openra_league.bridge.arrays import Array
from openra_league.bridge.maps import GEM_VALUE, ORE_VALUE, GameMap, Terrain
from openra_league.envs.commander.geography import survey_map, walk_from

HOME = 18
"""The cells from a spawn that count as its home."""
_EIGHT = np.ones((3, 3), np.bool_)


def measure(game_map: GameMap) -> dict[str, float]:
    walks = np.array([walk_from(game_map, spawn) for spawn in game_map.spawns])
    beside = ndimage.minimum_filter(walks, (1, 3, 3))
    """Walks to a neighbouring cell, since mines and derricks block their own."""
    (x, y), (far_x, far_y) = game_map.spawns
    way, home = float(walks[1, y, x]), walks <= HOME
    credits = game_map.ore * np.where(game_map.gems, GEM_VALUE, ORE_VALUE) / 1000
    free = np.isin(game_map.terrain, (Terrain.CLEAR, Terrain.ROAD)) & (game_map.ore == 0)
    mines = np.array([beside[:, row, column] for column, row, _ in game_map.mines]).reshape(-1, 2)
    fields = [view["fields"]["walk"][: view["field_count"]] for view in survey_map(game_map)]
    width, gaps = _narrowest(walks, way)
    return {
        "side": math.sqrt(game_map.terrain.size),
        "way between the spawns": way,
        "detour, %": 100 * (way / math.hypot(x - far_x, y - far_y) - 1),
        "spawn to edge": min(x, y, game_map.width - 1 - x, game_map.height - 1 - y),
        "narrowest front": width,
        "chokepoints in it": gaps,
        "cliffs and trees, %": 100 * np.mean(game_map.terrain == Terrain.BLOCKED),
        "water, %": 100 * np.mean(game_map.terrain == Terrain.WATER),
        "room to build": np.sum(home & ndimage.binary_opening(free, _EIGHT)) / 2,
        "spawn to ore": np.mean([walk[game_map.ore > 0].min(initial=way) for walk in walks]),
        "ore at home, k$": np.sum(home * credits) / 2,
        "ore, k$": credits.sum(),
        "mines at home": np.sum(mines <= HOME) / 2,
        "mines": len(mines),
        "fields": len(fields[0]),
        "spawn to next field": np.mean([each[each > HOME].min(initial=way) for each in fields]),
        "gems, % of ore": 100 * credits[game_map.gems].sum() / max(credits.sum(), 1),
        "derricks": len(game_map.derricks),
    }


def symmetry(game_map: GameMap) -> str:
    """The transformation that best takes the ground around one spawn, and the ore, to those of the other."""
    ground = (game_map.terrain < Terrain.CLEAR) + 2 * (game_map.ore > 0)
    first, second = np.array(game_map.spawns)
    cells = np.argwhere(ground)[:, ::-1]
    normal = (second - first) / np.hypot(*(second - first))
    images = {
        "turned": first + second - cells,
        "mirrored": cells - 2 * np.outer((cells - (first + second) / 2) @ normal, normal),
    }

    def agreement(kind: str) -> float:
        found = ndimage.map_coordinates(ground, images[kind].T[::-1], order=0)
        return float(np.mean(found == ground[cells[:, 1], cells[:, 0]]))

    kind = max(images, key=agreement)
    return "diagonal" if kind == "mirrored" and np.abs(normal).min() > 0.4 else kind


def _narrowest(walks: Array, way: float) -> tuple[int, int]:
    """The fewest cells that would cut the homes apart, and the number of separate gaps that they fill.

    It is a minimum cut. Each cell is an edge from its entry node to its exit node, of capacity 1.
    """
    reach, count = min(HOME, way / 3), walks[0].size
    if not math.isfinite(way):
        return 0, 0
    index, passable = np.arange(count).reshape(walks[0].shape), np.isfinite(walks[0])
    source, sink, homes = 2 * count, 2 * count + 1, walks <= reach
    edges = [(index[passable], index[passable] + count, 1)]
    edges += [(np.full(homes[0].sum(), source), index[homes[0]] + count, count)]
    edges += [(index[homes[1]], np.full(homes[1].sum(), sink), count)]
    padded = np.pad(np.where(passable, index, -1), 1, constant_values=-1)
    for row, column in np.ndindex(3, 3):
        neighbour = padded[row : row + len(index), column : column + index.shape[1]]
        joined = passable & (neighbour >= 0)
        edges.append((index[joined] + count, neighbour[joined], count))
    starts, ends = (np.concatenate([edge[part] for edge in edges]) for part in range(2))
    capacities = np.concatenate([np.full(len(start), capacity, np.int32) for start, _, capacity in edges])
    graph = sparse.csr_array((capacities, (starts, ends)), shape=(sink + 1, sink + 1))
    flow = maximum_flow(graph, source, sink)
    near = np.isin(np.arange(sink + 1), breadth_first_order((graph - flow.flow) > 0, source)[0])
    cut = (near[:count] & ~near[count:source]).reshape(index.shape)
    return int(flow.flow_value), int(ndimage.label(cut, _EIGHT)[1])
