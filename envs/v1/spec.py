"""`v1` as a Spec."""

from ..commander.compiled import CompiledCommander
from ..interface import Spec
from .actions import ACTION_NAMES
from .command import give_orders
from .features import FEATURE_NAMES, FEATURE_RECORD, UNITS
from .intelligence import MEMORY
from .observation import observe
from .state import NEW_COMMANDER

LATENCY = 10
"""Orders take this many ticks to arrive, as they do for a player on a network."""


class _Commander(CompiledCommander):
    new_state, memory, features = NEW_COMMANDER, MEMORY, FEATURE_RECORD
    kernels = observe, give_orders


_FEATURES = dict(zip(FEATURE_NAMES, UNITS.tolist(), strict=True))
SPEC = Spec("v1", 1, ACTION_NAMES, _FEATURES, _Commander, LATENCY, entity_kinds="v1")
