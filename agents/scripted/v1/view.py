"""Reading a row of `v1` features, in their natural units, by Kind and by Action."""

import numpy as np

from ....bridge.arrays import Record
from ....bridge.kernels import helper
from ....bridge.units import KINDS
from ....envs.v1.actions import ACTIONS, PRODUCT, Action
from ....envs.v1.features import BOUGHT, OWNED, STANCES
from .strategy import NEVER_ALL_IN

NOOP = Action.NOOP.value
_OWN, _QUEUED = (np.searchsorted(kinds, np.arange(KINDS)) for kinds in (OWNED, BOUGHT))
_STANCE = np.searchsorted(STANCES, np.arange(ACTIONS))


@helper
def product(view: Record, action: int) -> int:
    return int(PRODUCT[int(view.soviet), action])


@helper
def owned(view: Record, kind: int) -> float:
    return float(view.own[_OWN[kind]])


@helper
def bought(view: Record, action: int) -> float:
    """How many of what an action makes are alive or queued."""
    return float(view.own[_OWN[product(view, action)]] + view.queued[_QUEUED[product(view, action)]])


@helper
def stands(view: Record, stance: int) -> bool:
    return bool(view.stance[_STANCE[stance]] > 0)


@helper
def is_all_in(plan: Record, view: Record) -> bool:
    return bool(plan.all_in_at < min(view.tick, NEVER_ALL_IN))
