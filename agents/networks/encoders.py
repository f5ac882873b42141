"""Summaries of the entity list that don't depend on the order of its rows."""

import torch
from torch import Tensor, nn

from ...envs.entities import ENTITY_FEATURES
from .architecture import Architecture

_KIND, _ENEMY = ENTITY_FEATURES.index("kind"), ENTITY_FEATURES.index("enemy")
_ABSENT = -1e4
"""The attention score of an empty row. Unlike −∞, it stays finite when every row is empty."""
_FEWEST, _MOST = 32, 128
"""A CPU pools this many games at a time, with similar numbers of actors, and leaves out their empty rows."""


class EntityEncoder(nn.Module):
    """Embeds each actor, then pools own and enemy actors apart, each with the logarithm of their count.

    - `mean`: the mean of the embeddings;
    - `deepsets`: ρ(Σ φ(embedding));
    - `attention`: a mean of φ(embedding), weighted by each head's learned query;
    - `transformer`: the mean after self-attention among all actors.
    """

    def __init__(self, architecture: Architecture, kinds: int) -> None:
        super().__init__()
        self.kind, self.heads, width = architecture.encoder, architecture.heads, architecture.entity_width
        self.kinds = nn.Parameter(0.5 * torch.randn(kinds, width))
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
        present = entities[..., _KIND].contiguous() > 0
        enemy = present & (entities[..., _ENEMY].contiguous() > 0)
        sides = torch.stack((present ^ enemy, enemy), dim=1).float()  # [batch, 2, rows]
        if entities.is_cpu and not torch.compiler.is_compiling():
            pooled = self._pool_by_length(entities, sides, present)
        else:  # A CUDA graph and an export need shapes that don't depend on the data.
            kinds = entities[..., _KIND, None] == torch.arange(1, len(self.kinds) + 1, device=entities.device)
            inputs = torch.cat((entities, kinds), dim=2)
            pooled = self._pool((inputs @ torch.cat((self._traits(), self.kinds))).relu(), sides)
        counts = sides.sum(dim=2, keepdim=True)
        if self.kind == "deepsets":
            pooled = torch.tanh(self.rho(pooled / 16))
        elif self.kind != "attention":
            pooled = pooled / counts.clamp(min=1)
        return torch.cat((pooled, torch.log1p(counts) / 2), dim=2).flatten(1)

    def _traits(self) -> Tensor:
        """A kind is a name, not a quantity, so its own column counts for nothing."""
        return self.traits * (torch.arange(len(self.traits), device=self.traits.device) != _KIND)[:, None]

    def _pool_by_length(self, entities: Tensor, sides: Tensor, present: Tensor) -> Tensor:
        lengths, order = (present * torch.arange(1, present.shape[1] + 1)).amax(dim=1).sort(stable=True)
        size, traits, parts = min(max(len(order) // 8, _FEWEST), _MOST), self._traits(), []
        for games, own in zip(order.split(size), lengths.split(size), strict=True):
            rows = max(own.tolist(), default=0)
            actors = entities[:, :rows].index_select(0, games).flatten(0, 1)
            kinds = self.kinds.index_select(0, (actors[:, _KIND].long() - 1).clamp_(min=0))
            embedded = kinds.addmm_(actors, traits).relu_().unflatten(0, (len(games), rows))
            parts.append(self._pool(embedded, sides.index_select(0, games)[..., :rows]))
        return torch.cat(parts)[order.argsort()]

    def _pool(self, tokens: Tensor, sides: Tensor) -> Tensor:
        """The sum of each side's tokens, [batch, 2, width]. `attention` weights them."""
        values = tokens
        if self.kind in ("deepsets", "attention"):
            values = self.phi(tokens.flatten(0, 1)).relu_().unflatten(0, tokens.shape[:2])
        if self.kind == "attention":
            scores = self.queries(tokens).mT[:, None] + _ABSENT * (1 - sides[:, :, None])
            shares = scores.softmax(dim=3) * sides[:, :, None]
            return torch.einsum("bshr,brhw->bshw", shares, values.unflatten(2, (self.heads, -1))).flatten(2)
        if self.kind == "transformer":
            for block in self.blocks:
                values = block(values, _ABSENT * (1 - sides.sum(dim=1)[:, None, None]))
        return torch.bmm(sides, values)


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

    def forward(self, tokens: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (
            self.project(tokens).unflatten(2, (3 * self.heads, -1)).transpose(1, 2).chunk(3, dim=1)
        )
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, bias)
        tokens = tokens + self.merge(mixed.transpose(1, 2).flatten(2))
        result: Tensor = tokens + self.feed(tokens)
        return result
