"""Summaries of the entity list that don't depend on the order of its rows."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from ...envs.entities import ENTITY_FEATURES, ENTITY_KINDS
from ..storage import part_of
from .architecture import Architecture

_KIND, _ENEMY = ENTITY_FEATURES.index("kind"), ENTITY_FEATURES.index("enemy")
_ABSENT = -1e4
"""The attention score of an empty row. Unlike −∞, it stays finite when every row is empty."""


class EntityEncoder(nn.Module):
    """Embeds each actor, then pools own and enemy actors apart, each with the logarithm of their count.

    - `mean`: the mean of the embeddings;
    - `deepsets`: ρ(Σ φ(embedding));
    - `attention`: a mean of φ(embedding), weighted by each head's learned query;
    - `transformer`: the mean after self-attention among all actors.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.kind, self.heads, width = architecture.encoder, architecture.heads, architecture.entity_width
        self.kinds = nn.Parameter(0.5 * torch.randn(ENTITY_KINDS, width))
        self.traits = nn.Parameter(0.5 * torch.randn(len(ENTITY_FEATURES), width))
        if self.kind in ("deepsets", "attention"):
            self.phi = nn.Linear(width, width)
        if self.kind == "deepsets":
            self.rho = nn.Linear(width, width)
        if self.kind == "attention":
            self.queries = nn.Linear(width, self.heads, bias=False)
        if self.kind == "transformer":
            self.blocks = nn.ModuleList(_Block(width, self.heads) for _ in range(architecture.blocks))

    def forward(self, entities: Tensor) -> Tensor:
        """[batch, rows, ENTITY_FEATURES] to [batch, Architecture.summary_width]."""
        entities = entities[:, (entities[..., _KIND] > 0).any(dim=0)]  # most rows are empty in every game
        kinds = entities[..., _KIND].long()
        present, enemy = kinds > 0, entities[..., _ENEMY] > 0
        sides = torch.stack((present & ~enemy, present & enemy), dim=1).float()  # [batch, 2, rows]
        counts = sides.sum(dim=2, keepdim=True)
        traits = entities.index_fill(2, kinds.new_tensor([_KIND]), 0)  # a kind is a name, not a quantity
        tokens = torch.relu(
            nn.functional.embedding((kinds - 1).clamp(min=0), self.kinds) + traits @ self.traits
        )
        if self.kind == "deepsets":
            pooled = torch.tanh(self.rho(sides @ torch.relu(self.phi(tokens)) / 16))
        elif self.kind == "attention":
            scores = self.queries(tokens).transpose(1, 2)[:, None] + _ABSENT * (1 - sides[:, :, None])
            values = torch.relu(self.phi(tokens)).unflatten(2, (self.heads, -1))
            shares = scores.softmax(dim=3) * sides[:, :, None]
            pooled = torch.einsum("bshr,brhw->bshw", shares, values).flatten(2)
        else:
            if self.kind == "transformer":
                for block in self.blocks:
                    tokens = block(tokens, present)
            pooled = sides @ tokens / counts.clamp(min=1)
        return torch.cat((pooled, torch.log1p(counts) / 2), dim=2).flatten(1)


class _Block(nn.Module):
    """A pre-norm transformer block, without positions."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, tokens: Tensor, present: Tensor) -> Tensor:
        query, key, value = self.project(tokens).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        bias = _ABSENT * (~present)[:, None, None].float()
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, bias)
        tokens = tokens + self.merge(mixed.transpose(1, 2).flatten(2))
        result: Tensor = tokens + self.feed(tokens)
        return result


class FrozenEncoder:
    """The entity encoder of a network's weights, from arrays to arrays."""

    def __init__(self, architecture: Architecture, weights: Mapping[str, Array]) -> None:
        prefix = "entities."
        own = part_of(weights, prefix)
        with torch.random.fork_rng(devices=[]):
            self._encoder = EntityEncoder(architecture).requires_grad_(False)
        try:
            self._encoder.load_state_dict({name: torch.tensor(array) for name, array in own.items()})
        except RuntimeError as error:
            raise InputError(f"the weights don't fit a {architecture.encoder} encoder: {error}") from None

    def __call__(self, entities: Array) -> Array:
        summary: Array = self._encoder(torch.from_numpy(entities)).numpy()
        return summary
