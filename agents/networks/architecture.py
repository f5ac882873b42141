"""The shape of a network, which needs no torch to describe."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from ...envs import plugins
from ...envs.config import EnvConfig, unstored
from ...envs.entities import EntityKinds
from ...envs.settings import Settings
from ...envs.spec import Spec
from ...envs.views import VIEWS, EntityRows, MinimapSize, View, needed_views, view_settings

ENTITY_ENCODERS = ("mean", "deepsets", "attention", "transformer")
ENCODERS = ("mlp", "gru", "cnn", *ENTITY_ENCODERS)


class Architecture(Settings):
    """Features, and any summary of the entities or of the minimap, pass through ReLU layers.

    With `gru`, a GRU as wide as the last layer adds its memory to it. A policy head and a value head follow.
    """

    encoder: str = "mlp"
    """One of ENCODERS, or a user's whole network as `py:module:name`."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Keywords for a user's network, which reads none of the keys below."""
    hidden: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field((128, 128), min_length=1, max_length=8)
    entity_width: int = Field(32, ge=1, le=1024)
    heads: int = Field(2, ge=1, le=32)
    """The number of attention heads."""
    blocks: int = Field(1, ge=1, le=12)
    """The number of transformer blocks."""
    channels: int = Field(16, ge=1, le=512)
    """Those of the `cnn`'s first layer. Its second layer has twice as many, and its summary eight times."""
    entity_rows: EntityRows | None = unstored(None)
    entity_kinds: EntityKinds | None = unstored(None)
    minimap_size: MinimapSize | None = unstored(None)
    """These three are the env's settings under which it learns. `sized` fills them in."""

    @field_validator("encoder")
    @classmethod
    def _known(cls, name: str) -> str:
        return plugins.choice(name, ENCODERS)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.options and self.built_in:
            raise ValueError(f"options are for a network of your own, not for {self.encoder}")
        if self.entity_width % self.heads:
            raise ValueError(f"entity_width ({self.entity_width}) must be a multiple of heads ({self.heads})")
        return self

    @property
    def built_in(self) -> bool:
        return not plugins.is_plugin(self.encoder)

    @property
    def needs_entities(self) -> bool:
        if self.built_in:
            return self.encoder in ENTITY_ENCODERS
        return bool(getattr(plugins.load(self.encoder), "needs_entities", False))

    @property
    def needs_minimap(self) -> bool:
        if self.built_in:
            return self.encoder == "cnn"
        return bool(getattr(plugins.load(self.encoder), "needs_minimap", False))

    @property
    def summary_width(self) -> int:
        """What an encoder adds to the features. An entity encoder adds a vector and a count for each side."""
        return 2 * (self.entity_width + 1) * self.needs_entities + 8 * self.channels * self.needs_minimap

    def sized(self, spec: Spec, config: EnvConfig | None = None) -> Self:
        """With all the settings of its views: its own, else those of a user's class, else `config`'s."""
        asked = (config or EnvConfig()).showing(None if self.built_in else plugins.load(self.encoder))
        values = dict(asked) | {"entity_kinds": asked.entity_kinds or spec.entity_kinds} | view_settings(self)
        return self.model_copy(
            update={key: values[key] for name in needed_views(self) for key in VIEWS[name]}
        )

    def views(self, spec: Spec) -> dict[str, View]:
        """The views that it reads."""
        return EnvConfig().showing(self.sized(spec)).views(spec)
