"""The one config object from which every env is built."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from ..bridge.engine import MAX_LATENCY, Engine, EngineName, Game, Rules, Seat
from ..bridge.maps import TUNING_MAPS, Family, generated_maps
from ..bridge.openra.map_files import canonical_map
from ..bridge.paths import expanded
from ..bridge.units import Faction
from .entities import MAX_ENTITIES, EntityKinds, EntityList
from .interface import Spec
from .minimap import Minimap
from .planes import MINIMAP_SIZE
from .rewards.shaping import Shaping
from .settings import Settings
from .views import EntityRows, MinimapSize, View, needed_views, view_settings

DEFAULT_MAPS = {family: generated_maps(0, 100, family) for family in get_args(Family)}
"""The simulator's, by Family."""
SEEDS = 2**31


def unstored(default: object) -> Any:
    """A field that is left out while it has its default, so that earlier configs keep their digests."""
    return Field(default, exclude_if=lambda value: value == default)


class EnvConfig(Settings):
    engine: EngineName = "sim"
    stock_rules: bool = unstored(False)
    """Play users' maps under the game's own rules. Each then has another name in `maps`."""
    maps: tuple[str, ...] = ()
    """Names, titles or paths. Empty means DEFAULT_MAPS, or on OpenRA the tuning maps."""
    map_family: Family | None = unstored(None)
    """The family of the default maps. `for_specs` fills it in, and without it they are `generated`."""
    cash: int = Field(Rules.cash, ge=0, le=1_000_000)
    fog: bool = Rules.fog
    short_game: bool = Rules.short_game
    crates: bool = Rules.crates
    decision_ticks: int = Field(Rules.decision_ticks, ge=1, le=1000)
    max_ticks: int = Field(45_000, ge=1, le=10_000_000)
    randomisation: float = Field(Rules.randomisation, ge=0, le=0.5)
    latency: int | None = Field(None, ge=0, le=MAX_LATENCY, exclude_if=lambda ticks: ticks is None)
    """Ticks until orders take effect, for both seats. Without it, each has its Spec's."""
    entities: bool = False
    """Add the list of actors to the observation."""
    entity_rows: EntityRows = unstored(MAX_ENTITIES)
    entity_kinds: EntityKinds | None = unstored(None)
    """Without it, each seat has its Spec's."""
    minimap: bool = unstored(False)
    """Add the planes of `planes.py` to the observation."""
    minimap_size: MinimapSize = unstored(MINIMAP_SIZE)
    shaping: Shaping = Shaping()

    @field_validator("maps", mode="before")
    @classmethod
    def _one_map_is_a_list(cls, maps: object) -> object:
        maps = (maps,) if isinstance(maps, str | Path) else maps
        if isinstance(maps, list | tuple):
            return [str(expanded(each).absolute()) if isinstance(each, Path) else each for each in maps]
        return maps

    @field_validator("maps")
    @classmethod
    def _canonical_names(cls, maps: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        names = tuple(map(canonical_map, maps))
        if not info.data.get("stock_rules"):
            return names
        from ..bridge.openra.stock_rules import with_stock_rules

        return tuple(map(with_stock_rules, names))

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.max_ticks < self.decision_ticks:
            raise ValueError("max_ticks must be at least decision_ticks")
        if self.randomisation and self.engine != "sim":
            raise ValueError("randomisation is for the simulator only; set it to 0 for OpenRA")
        return self

    @property
    def map_pool(self) -> tuple[str, ...]:
        return self.maps or (
            DEFAULT_MAPS[self.map_family or "generated"] if self.engine == "sim" else TUNING_MAPS
        )

    def for_specs(self, specs: Iterable[Spec]) -> Self:
        """This config, with the default maps of the Specs that play under it, unless it names its own."""
        if self.maps or self.map_family or self.engine != "sim" or all(spec.name == "v0" for spec in specs):
            return self
        return self.model_copy(update={"map_family": "varied"})

    def views(self, spec: Spec) -> dict[str, View]:
        """The views that are on, as a seat of that Spec gets them."""
        views: dict[str, View] = {
            "entities": EntityList(self.entity_rows, self.entity_kinds or spec.entity_kinds),
            "minimap": Minimap(self.minimap_size),
        }
        return {name: view for name, view in views.items() if getattr(self, name)}

    def showing(self, viewer: object) -> Self:
        """This config, with the views that a Policy or a network needs, in the sizes that it asks for."""
        changes = dict.fromkeys(needed_views(viewer), True) | view_settings(viewer)
        checked = EnvConfig.parse(changes)
        return self.model_copy(update={key: getattr(checked, key) for key in changes})

    def unshaped(self) -> Self:
        """For games whose rewards are worked out elsewhere, or not at all."""
        return self.model_copy(update={"shaping": Shaping()})

    def draw_game(self, rng: np.random.Generator) -> Game:
        """A game with a random seed, map and factions."""
        seed, index, first, second = rng.integers((SEEDS, len(self.map_pool), 2, 2)).tolist()
        return Game(self.map_pool[index], seed, (Seat(Faction(first)), Seat(Faction(second))))

    def open_engine(self, slots: int, workers: int) -> Engine:
        """`workers` steps OpenRA's games side by side. On the simulator, BatchEnv has the threads."""
        rules = Rules(
            self.decision_ticks, self.cash, self.fog, self.short_game, self.crates, self.randomisation
        )
        # Imported here, so that using one engine never loads the other.
        if self.engine == "openra":
            from ..bridge.openra.engine import OpenRAEngine

            return OpenRAEngine(rules, slots, workers)
        from ..bridge.sim.engine import SimEngine

        return SimEngine(rules, slots)
