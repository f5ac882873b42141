"""The shape of a network, which needs no torch to describe."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ...envs.settings import Settings

Encoder = Literal["mlp", "mean", "deepsets", "attention", "transformer"]


class Architecture(Settings):
    """Features, and a summary of the entities unless `encoder` is `mlp`, pass through ReLU layers.

    One policy head and one value head read the last layer.
    """

    encoder: Encoder = "mlp"
    hidden: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field((128, 128), min_length=1, max_length=8)
    entity_width: int = Field(32, ge=1, le=1024)
    heads: int = Field(2, ge=1, le=32)
    """Of attention."""
    blocks: int = Field(1, ge=1, le=12)
    """Of the transformer."""

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.entity_width % self.heads:
            raise ValueError(f"entity_width ({self.entity_width}) must be a multiple of heads ({self.heads})")
        return self

    @property
    def needs_entities(self) -> bool:
        return self.encoder != "mlp"

    @property
    def summary_width(self) -> int:
        """What the entity encoder adds to the features: a vector and a count for each side."""
        return 2 * (self.entity_width + 1) if self.needs_entities else 0
