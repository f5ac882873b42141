"""Self-play with sb3-contrib's MaskablePPO. Needs `pip install sb3-contrib`.

python train_sb3.py --steps 100000 --workers 2
openra-league match py:train_sb3:trained bot:steady
"""

import argparse

from sb3_contrib import MaskablePPO

from openra_league.envs import red_alert_v1
from openra_league.envs.sb3 import MaskableVecEnv, SB3Policy

MODEL = "sb3_model.zip"


def train(steps: int, workers: int) -> None:
    shaping = {"lead": 1, "keep_at_end": True, "discount": 0.997}
    envs = MaskableVecEnv(red_alert_v1.vector_env(4, "self", workers=workers, flat=True, shaping=shaping))
    try:
        model = MaskablePPO("MlpPolicy", envs, n_steps=64, batch_size=256, n_epochs=2, gamma=0.997, seed=0)
        model.learn(steps).save(MODEL)
    finally:
        envs.close()


def trained() -> SB3Policy:
    return SB3Policy(MaskablePPO.load(MODEL, device="cpu"), spec="v1")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--workers", type=int, default=1)
    train(**vars(parser.parse_args()))
