"""Self-play with RLlib's PPO and its action-masking module. Needs `pip install "ray[rllib]"`.

python train_rllib.py --steps 100000 --runners 2
"""

import argparse
from pathlib import Path

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune.registry import register_env

from openra_league.envs import red_alert_v1

# The masking module looks for the features under `observations`.
SETTINGS = {"observation_key": "observations", "shaping": {"net_asset_change": 0.2, "discount": 0.998}}


def train(steps: int, runners: int) -> None:
    register_env("red_alert", lambda settings: ParallelPettingZooEnv(red_alert_v1.parallel_env(**settings)))
    batch = min(steps, 1000)
    module = RLModuleSpec(ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [64, 64]})
    algorithm = (
        PPOConfig()
        .environment("red_alert", env_config=SETTINGS)
        .env_runners(num_env_runners=runners)
        .multi_agent(policies={"main"}, policy_mapping_fn=lambda *_, **__: "main")
        .rl_module(rl_module_spec=module)
        .training(train_batch_size_per_learner=batch, minibatch_size=batch // 2, num_epochs=2, gamma=0.998)
        .build_algo()
    )
    for _ in range(steps // batch):
        learner = algorithm.train()["learners"]["main"]
        print(f"entropy {learner['entropy']:.4f}, KL {learner['mean_kl_loss']:.2e}")
    algorithm.get_module("main").save_to_path(Path("rllib_model").resolve())
    algorithm.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--runners", type=int, default=0)
    train(**vars(parser.parse_args()))
