"""A scripted bot. From this folder: openra-league match py:my_bot:Riflemen bot:rush"""

import numpy as np
from numpy.typing import NDArray

from openra_league.envs.actions import Action
from openra_league.envs.policy import Observations


class Riflemen:
    """Builds a small base, then sends waves of infantry."""

    def act(self, batch: Observations) -> NDArray[np.int64]:
        see = batch.feature
        army, refineries = see("army_value"), see("own_proc")
        wishes = {  # the first that is wanted and legal is taken
            Action.ATTACK_BASE: army > 4000,
            Action.DEFEND: army < 1500,
            Action.BUILD_POWER: see("power_surplus") < 30,
            Action.BUILD_BARRACKS: see("own_tent") + see("own_barr") < 1 + (refineries > 1),
            Action.BUILD_REFINERY: refineries < 3,
            Action.TRAIN_E3: (refineries > 0) & (see("own_e3") < see("own_e1") / 4),
            Action.TRAIN_E1: refineries > 0,
        }
        possible = [wanted & batch.action_mask[:, action] for action, wanted in wishes.items()]
        return np.select(possible, list(wishes), Action.NOOP)
