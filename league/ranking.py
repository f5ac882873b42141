"""Where the first release exported it."""

from .studies.ranking import Ranking

__all__ = ["Ranking"]
