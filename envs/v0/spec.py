"""`v0` as a Spec. Its recorded games must never change."""

from ..commander.compiled import CompiledCommander
from ..interface import Spec
from .actions import ACTION_NAMES
from .features import FEATURE_NAMES, FEATURE_RECORD, UNITS
from .observation import MEMORY
from .state import NEW_COMMANDER
from .turn import give_orders, observe


class _Commander(CompiledCommander):
    new_state, memory, features = NEW_COMMANDER, MEMORY, FEATURE_RECORD
    kernels = observe, give_orders


SPEC = Spec("v0", 2, ACTION_NAMES, dict(zip(FEATURE_NAMES, UNITS.tolist(), strict=True)), _Commander)
