"""The shape of a network, which needs no torch to describe."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from ...envs import plugins
from ...envs.settings import Settings

ENTITY_ENCODERS = ("mean", "deepsets", "attention", "transformer")
ENCODERS = ("mlp", "gru", *ENTITY_ENCODERS)


class Architecture(Settings):
    """Features, and a summary of the entities for ENTITY_ENCODERS, pass through ReLU layers.

    With `gru`, a GRU as wide as the last layer adds its memory to it. A policy head and a value head follow.
    """

    encoder: str = "mlp"
    """One of ENCODERS, or a user's whole network as `py:module:name`."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Keywords for a user's network, which reads none of the keys below."""
    hidden: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field((256, 128), min_length=1, max_length=8)
    entity_width: int = Field(32, ge=1, le=1024)
    heads: int = Field(2, ge=1, le=32)
    """The number of attention heads."""
    blocks: int = Field(1, ge=1, le=12)
    """The number of transformer blocks."""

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
    def summary_width(self) -> int:
        """What the entity encoder adds to the features: a vector and a count for each side."""
        return 2 * (self.entity_width + 1) if self.needs_entities else 0
