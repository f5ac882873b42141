"""A player's games as observations, masks and actions, for imitation learning."""

import io
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...agents.player import Player
from ...agents.storage import write_atomically
from ...bridge.arrays import Array
from ...bridge.errors import EngineError, InputError
from ...bridge.threads import usable_cores
from ...envs.arena import Arena
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.entities import KIND_NAMES
from ...envs.planes import PLANE_NAMES
from ...envs.referee import play
from ...envs.spec import NOOP, find_spec
from ..outputs import Output, check_output_file
from .executor import SIM_SLOTS, check_players
from .export_text import SUFFIX, json_lines
from .terms import Terms

EXPORT_FORMAT = 2


def export_games(
    player: Player,
    opponents: Sequence[Player],
    path: str | os.PathLike[str],
    games: int = 100,
    seed: int = 0,
    config: EnvConfig | None = None,
    workers: int | None = None,
) -> None:
    """Play pairs of games against each opponent in turn, and save the player's side as an `.npz` file.

    docs/python.md lists its arrays. A `.jsonl` file gets text for a language model instead.
    """
    target, terms = Path(path), Terms.parse({"games": games, "seed": seed})
    config = config or EnvConfig()
    shown = config.showing(player.policy)
    check_players((player, *opponents), config)
    if player.stock_bot:
        raise InputError(f"{player.name} is played by the engine, and has no actions to export")
    if not opponents:
        raise InputError("an export needs at least one opponent")
    as_text = target.suffix.lower() == SUFFIX
    check_output_file(target, "an export", Output.TEXT_EXPORT if as_text else Output.EXPORT)
    if as_text and player.spec.identity != find_spec("v1").identity:
        raise InputError(f"only v1 can be told as text, and {player.name} plays {player.spec.name}")
    rivals = [opponents[index // 2 % len(opponents)] for index in range(games)]
    pairings = [terms.pairing(index, player, rival, config) for index, rival in enumerate(rivals)]
    fixtures = [each.fixture() for each in pairings]
    seen = ("observation", "action_mask", *(views := shown.views(player.spec)))
    rows: list[dict[str, list[Array]]] = [defaultdict(list) for _ in fixtures]

    def watch(index: int, slot: int, arena: Arena) -> None:
        row, seat = rows[index], terms.seat_of(index)
        if row:  # a masked action is saved as the noop that the game made of it
            action = arena.actions[slot, seat]
            row["action"].append(np.array(action if row["action_mask"][-1][action] else NOOP, np.int64))
        for name in seen if arena.env.running[slot] else ():
            row[name].append(getattr(arena.env, name)[slot, seat].copy())

    workers = usable_cores() if workers is None else workers
    slots = min(games, SIM_SLOTS if config.engine == "sim" else workers)
    with BatchEnv(config, slots, workers, spec=player.spec, views=views) as env:
        results = [result for _, result in sorted(play(env, fixtures, watch), key=lambda each: each[0])]
    if errors := [result.error for result in results if result.error]:
        raise EngineError(f"{len(errors)} of {games} games failed, the first with: {errors[0]}")
    arrays: dict[str, Any] = {
        name: np.array([step for row in rows for step in row[name]]) for name in (*seen, "action")
    }
    arrays |= {
        "game": np.repeat(np.arange(games), [len(row["action"]) for row in rows]),
        "outcome": [result.outcomes[terms.seat_of(index)].value for index, result in enumerate(results)],
        "opponent": [rival.name for rival in rivals],
        "map": [result.game.map for result in results],
        "seed": [result.game.seed for result in results],
        "engine": config.engine,
        "feature_names": list(player.spec.features),
        "action_names": player.spec.actions,
        "kind_names": KIND_NAMES[shown.entity_kinds or player.spec.entity_kinds],
        "plane_names": PLANE_NAMES,
        "format": EXPORT_FORMAT,
    }
    file = io.BytesIO()
    if as_text:
        file.writelines(json_lines(arrays))
    else:
        np.savez_compressed(file, **arrays)
    write_atomically(target, file.getvalue())
