"""A bot of infantry and tanks. From this folder: openra-league match py:my_bot:Riflemen bot:pest"""

import numpy as np

from openra_league.envs.policy import Observations
from openra_league.envs.v1.actions import Action


class Riflemen:
    spec = "v1"

    def act(self, batch: Observations) -> np.ndarray:
        see = batch.feature
        army, refineries = see("army_value"), see("own_proc")
        wishes = {  # In each game, the bot takes the first action that is both wanted and legal.
            Action.ATTACK_BASE: (army > 14000) & (see("stance_attack_base") == 0),
            Action.DEFEND: (army < 7000) & (see("stance_defend") == 0),
            Action.BUILD_POWER: see("power_surplus") < 30,
            Action.BUILD_BARRACKS: see("own_tent") + see("own_barr") < refineries,
            Action.BUILD_WAR_FACTORY: refineries > 1,
            Action.BUILD_REFINERY: refineries < 3,
            Action.BUILD_REPAIR_DEPOT: refineries > 1,  # Tanks need it.
            Action.TRAIN_HARV: see("own_harv") < 6,
            Action.TRAIN_2TNK: refineries > 1,
            Action.TRAIN_3TNK: refineries > 1,
            Action.TRAIN_E3: see("own_e3") < see("own_e1") / 4,
            Action.TRAIN_E1: refineries > 1,
        }
        possible = [wanted & batch.action_mask[:, action] for action, wanted in wishes.items()]
        return np.select(possible, list(wishes), Action.NOOP)
