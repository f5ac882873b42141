"""The Family of `v1`'s bots and scripts."""

from dataclasses import asdict

from ....envs.v1.features import FEATURE_RECORD
from ..family import Family
from .presets import ALL, STRATEGIES
from .strategy import RANGES, Strategy
from .tactics import decide

_STARTS = [asdict(each) for each in (Strategy(), *STRATEGIES.values())]
V1 = Family(
    ALL, RANGES, _STARTS, lambda each: Strategy(**each), asdict, Strategy.record, decide, FEATURE_RECORD
)
