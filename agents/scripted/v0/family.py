"""The Family of `v0`'s bots and scripts."""

from ....envs.v0.features import FEATURE_RECORD
from ..family import Family
from .numbers import RANGES, numbers_of, strategy_of
from .strategies import SPARRING, STRATEGIES
from .tactics import compile_plan, decide

_BOTS = STRATEGIES | SPARRING
_STARTS = [numbers_of(each) for each in (STRATEGIES["balanced"], *_BOTS.values())]
V0 = Family(_BOTS, RANGES, _STARTS, strategy_of, numbers_of, compile_plan, decide, FEATURE_RECORD)
