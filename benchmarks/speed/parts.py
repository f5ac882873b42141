"""A user's reward and bot."""

from typing import Any

import numpy as np


class Lead:
    def potential(self, standing: Any) -> Any:
        return (standing.measure("killed") - standing.measure("lost")) / 40_000


class Builder:
    """Takes a random legal action."""

    spec = "v1"

    def act(self, batch: Any) -> Any:
        legal = batch.action_mask.cumsum(axis=1)
        return np.argmax(legal > batch.random[:, :1] * legal[:, -1:], axis=1)
