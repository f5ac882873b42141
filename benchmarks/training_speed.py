"""Learner steps a second in self-play: a season against sb3-contrib's MaskablePPO, with the same settings."""

import argparse
import tempfile
import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any, cast

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from openra_league.agents.networks.built_in import squash
from openra_league.envs import red_alert_v1
from openra_league.envs.sb3 import MaskableVecEnv
from openra_league.envs.v1.features import FEATURE_NAMES
from openra_league.league import SeasonFolder, load_recipe, run_season
from openra_league.league.recipes.recipe import Recipe

CORES = 2
SETTINGS = {
    "device": "cpu",
    "matchmaker": "self-play",
    "training_maps": 50,
    "ppo.envs": 64,
    "ppo.critic": "own",  # MaskablePPO has no second critic.
    "ppo.final_learning_rate": 1,
    "learners.main.updates": 4,
    "evaluation.games": 2,
    "evaluation.roster_games": 0,
    "evaluation.final_games": 0,
}


class Trunk(BaseFeaturesExtractor):
    """Our network's shared layers, so that both train the same one."""

    def __init__(self, space: Any, hidden: tuple[int, ...]) -> None:
        super().__init__(space, hidden[-1])
        self.layers = torch.nn.ModuleList(map(torch.nn.Linear, (len(FEATURE_NAMES), *hidden), hidden))

    def forward(self, observations: dict[str, torch.Tensor]) -> torch.Tensor:
        values = squash(observations["observation"])
        for layer in self.layers:
            values = layer(values).relu()
        return values


def maskable_ppo(recipe: Recipe, workers: int) -> MaskablePPO:
    ppo = recipe.ppo
    games = red_alert_v1.vector_env(ppo.envs, "self", workers=workers, **recipe.training_env().model_dump())
    network = {
        "features_extractor_class": Trunk,
        "features_extractor_kwargs": {"hidden": recipe.network.hidden},
    }
    return MaskablePPO(
        "MultiInputPolicy",
        MaskableVecEnv(games),
        learning_rate=ppo.learning_rate,
        n_steps=ppo.horizon,
        batch_size=ppo.minibatch,
        n_epochs=ppo.epochs,
        gamma=ppo.gamma,
        gae_lambda=ppo.gae_lambda,
        ent_coef=ppo.entropy_weight,
        policy_kwargs=network | {"net_arch": []},
        seed=0,
        device="cpu",
    )


def sb3_rounds(model: MaskablePPO, steps: int) -> Generator[tuple[float, int], None, None]:
    """Yields the training seconds and the steps so far."""
    seconds = 0.0
    with closing(cast(MaskableVecEnv, model.env)):
        while True:
            began = time.perf_counter()
            model.learn(steps, reset_num_timesteps=False)
            seconds += time.perf_counter() - began
            yield seconds, model.num_timesteps


def speed(folder: Path, steps: int) -> None:
    recipe = load_recipe("default", SETTINGS | {"steps": steps})
    run_season(folder, recipe, workers=CORES)
    # The first round of each trainer is left out.
    first, *_, last = (each for each in SeasonFolder(folder).rounds() if each.steps)
    ours, rates = (last.steps - first.steps) / (last.seconds - first.seconds), []
    print(f"season: {ours:,.0f} steps/s")
    for workers in (1, CORES):
        with closing(sb3_rounds(maskable_ppo(recipe, workers), first.steps)) as rounds:
            start = end = next(rounds)
            while end[1] < steps:
                end = next(rounds)
        rates.append((end[1] - start[1]) / (end[0] - start[0]))
        print(f"MaskablePPO, {workers} workers: {rates[-1]:,.0f} steps/s")
    print(f"season / the faster MaskablePPO: {ours / max(rates):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=320_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch), options.steps)
