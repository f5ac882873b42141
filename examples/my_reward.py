"""Shaping of your own: openra-league season --out run --set reward=py:my_reward:Explorer"""

from typing import Any

from openra_league.envs.rewards import Standing


class Explorer:
    """Pays for seeing the map, and for trading well."""

    def __init__(self, curiosity: float = 0.5) -> None:
        self.curiosity = curiosity

    def potential(self, standing: Standing) -> Any:
        trade = standing.measure("killed") - standing.measure("lost")
        return self.curiosity * standing.feature("explored") + trade / 40_000
