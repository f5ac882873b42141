"""A season against sb3-contrib's MaskablePPO through SuperSuit, with the same settings and cores.

`speed` counts learner steps a second in self-play. `race` trains each from scratch against bot:balanced until
it scores 0.70 against that bot on maps that it has not seen; the time of those test matches is left out.
"""

import argparse
import tempfile
import time
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, cast

import supersuit
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from openra_league.agents.bots import BOTS
from openra_league.agents.networks.built_in import squash
from openra_league.envs import red_alert_v0
from openra_league.envs.sb3 import MaskableVecEnv, SB3Policy
from openra_league.envs.v0.features import FEATURES
from openra_league.evaluation import Match, Player
from openra_league.league import Observer, SeasonFolder, load_player, load_recipe, run_season
from openra_league.league.recipes.recipe import Recipe
from openra_league.league.season.status import Status

CORES = 2
TARGET, TEST_GAMES = 0.70, 200
SETTINGS = {
    "cloning.steps": 0,
    "ppo.kl_to_teacher": 0,
    "training_maps": 50,
    "ppo.envs": 64,
    "ppo.horizon": 128,
    "ppo.final_learning_rate": 1,
    "league.forgotten_share": 0,
    "league.opponents": ["bot:balanced"],
    "evaluation.games": 2,
    "evaluation.final_games": 0,
}


class Trunk(BaseFeaturesExtractor):
    """Our network's shared layers, so that both train the same one."""

    def __init__(self, space: Any, hidden: tuple[int, ...]) -> None:
        super().__init__(space, hidden[-1])
        self.layers = torch.nn.ModuleList(map(torch.nn.Linear, (FEATURES, *hidden), hidden))

    def forward(self, observations: dict[str, torch.Tensor]) -> torch.Tensor:
        values = squash(observations["observation"])
        for layer in self.layers:
            values = layer(values).relu()
        return values


def maskable_ppo(recipe: Recipe, cpus: int, **seating: Any) -> MaskablePPO:
    ppo = recipe.ppo
    game = red_alert_v0.parallel_env(**recipe.training_env().model_dump(), **seating)
    games = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(game), ppo.envs, cpus)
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
    shares = {"league.scripted_share": 0, "league.self_play_share": 1, "learners.main.updates": 4}
    recipe = load_recipe("default", SETTINGS | shares | {"steps": steps, "device": "cpu"})
    run_season(folder, recipe, workers=CORES)
    first, *_, last = SeasonFolder(folder).rounds()  # the first round of each is left out
    ours, rates = (last.steps - first.steps) / (last.seconds - first.seconds), []
    print(f"season: {ours:,.0f} steps/s")
    for cpus in (0, CORES):
        with closing(sb3_rounds(maskable_ppo(recipe, cpus), first.steps)) as rounds:
            start = end = next(rounds)
            while end[1] < steps:
                end = next(rounds)
        rates.append((end[1] - start[1]) / (end[0] - start[0]))
        print(f"MaskablePPO, num_cpus={cpus}: {rates[-1]:,.0f} steps/s")
    print(f"season / the faster MaskablePPO: {ours / max(rates):.1f}")


def has_arrived(name: str, player: Player, seconds: float, steps: int) -> bool:
    estimate = Match(player, Player.bot("balanced"), games=TEST_GAMES).play().estimate
    score = estimate.score if estimate else 0.0
    print(f"{name}: {score:.2f} after {seconds:.0f} s and {steps:,} steps", flush=True)
    return score >= TARGET


def race(folder: Path, minutes: float) -> None:
    shares = {"league.scripted_share": 1, "league.self_play_share": 0, "league.snapshot_steps": 1}
    recipe = load_recipe(
        "default", SETTINGS | shares | {"steps": 10**9, "learners.main.updates": 32, "device": "cpu"}
    )

    class Referee(Observer):
        testing = 0.0

        def round_saved(self, status: Status) -> None:
            began, seconds = time.perf_counter(), status.seconds - self.testing
            newest = load_player(list(SeasonFolder(folder).players().values())[-1])
            if status.steps and (
                has_arrived("season", newest, seconds, status.steps) or seconds > 60 * minutes
            ):
                raise KeyboardInterrupt
            self.testing += time.perf_counter() - began

    with suppress(KeyboardInterrupt):
        run_season(folder, recipe, workers=CORES, observer=Referee())
    model = maskable_ppo(recipe, CORES, policies={"player_1": BOTS["balanced"]}, shuffle_seats=True)
    with closing(sb3_rounds(model, 32 * recipe.ppo.envs * recipe.ppo.horizon)) as rounds:
        for seconds, steps in rounds:
            if (
                has_arrived("MaskablePPO", Player("sb3", SB3Policy(model)), seconds, steps)
                or seconds > 60 * minutes
            ):
                break


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("speed", "race"))
    parser.add_argument("--steps", type=int, default=320_000, help="of `speed`")
    parser.add_argument("--minutes", type=float, default=30, help="after which a racer gives up")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch), options.steps) if options.part == "speed" else race(
            Path(scratch), options.minutes
        )
