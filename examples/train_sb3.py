"""Self-play with sb3-contrib's MaskablePPO, through SuperSuit.

pip install sb3-contrib && pip install --no-deps supersuit
python train_sb3.py --steps 100000 --cpus 2
openra-league match py:train_sb3:trained bot:random
"""

import argparse

import supersuit
from sb3_contrib import MaskablePPO

from openra_league.envs import red_alert_v0
from openra_league.envs.sb3 import MaskableVecEnv, SB3Policy

MODEL = "sb3_model.zip"


def train(steps: int, cpus: int) -> None:
    game = red_alert_v0.parallel_env(shaping={"net_asset_change": 0.2, "trade": 0.2, "discount": 0.998})
    games = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(game), 4, num_cpus=cpus)
    envs = MaskableVecEnv(games)
    try:
        model = MaskablePPO(
            "MultiInputPolicy", envs, n_steps=64, batch_size=256, n_epochs=2, gamma=0.998, seed=0
        )
        model.learn(steps).save(MODEL)
    finally:
        envs.close()


def trained() -> SB3Policy:
    return SB3Policy(MaskablePPO.load(MODEL, device="cpu"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--cpus", type=int, default=0)
    train(**vars(parser.parse_args()))
