"""The CPU time to a score of 0.8 against nine bots: a season against outside trainers.

All train the default network from random weights, on the same games and reward, with one worker, since the
outside trainers gain little from a second. The score is that of the last training games, 50 for each bot.
The outside trainers have no SOAP and no second critic, so they get settings that were tuned for Adam.
"""

import argparse
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from openra_league.agents.networks.built_in import squash
from openra_league.agents.scripted.v1.presets import STYLES
from openra_league.agents.settings import PPOSettings
from openra_league.envs import red_alert_v1
from openra_league.envs.v1.actions import ACTION_NAMES
from openra_league.envs.v1.features import FEATURE_NAMES
from openra_league.league import Observer, load_recipe, run_season
from openra_league.league.season.status import Status

GOAL, RECIPE = 0.8, load_recipe("default")
STEPS = 19_000_000
"""The season's schedules are those of this budget, which is about its default on 2 cores."""
PPO = PPOSettings(
    envs=96,
    horizon=128,
    epochs=2,
    minibatch=1024,
    learning_rate=0.0008,
    gamma=0.996,
    gae_lambda=0.975,
    value_weight=4,
    entropy_weight=0.015,
)
BOTS = [f"bot:{name}" for name in (*STYLES, "air", "siege", "raider")]
WIDTHS = (len(FEATURE_NAMES), *RECIPE.network.hidden)
Progress = Iterator[tuple[int, list[float]]]
"""The steps and the games' scores of each rollout."""


class Trunk(nn.Module):
    features_dim = WIDTHS[-1]

    def __init__(self, space: object = None) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*shape) for shape in pairwise(WIDTHS))

    def forward(self, observation: Tensor) -> Tensor:
        values = squash(observation)
        for layer in self.layers:
            values = layer(values).relu()
        return values


def games(scores: list[float]) -> Any:
    """A vector env that appends each game's score to `scores`."""
    settings = RECIPE.training_env().model_dump()
    env: Any = red_alert_v1.vector_env(
        PPO.envs, BOTS, workers=1, flat=True, autoreset_mode="SameStep", **settings
    )
    step = env.step

    def noting(actions: Any) -> Any:
        *_, won, late, info = result = step(actions)
        if (ended := won | late).any():
            scores.extend(info["final_info"]["score"][ended])
        return result

    env.step = noting
    return env


def sb3() -> Progress:
    from sb3_contrib import MaskablePPO

    from openra_league.envs.sb3 import MaskableVecEnv

    scores: list[float] = []
    model = MaskablePPO(
        "MlpPolicy",
        MaskableVecEnv(games(scores)),
        learning_rate=PPO.learning_rate,
        n_steps=PPO.horizon,
        batch_size=PPO.minibatch,
        n_epochs=PPO.epochs,
        gamma=PPO.gamma,
        gae_lambda=PPO.gae_lambda,
        ent_coef=PPO.entropy_weight,
        vf_coef=PPO.value_weight,
        policy_kwargs={"features_extractor_class": Trunk, "net_arch": []},
        seed=0,
        device="cpu",
    )
    while True:
        model.learn(1, reset_num_timesteps=False)
        yield PPO.envs * PPO.horizon, scores
        scores.clear()


def torchrl() -> Progress:
    """TorchRL's policy, GAE and loss. The env is stepped directly, which is quicker than its wrapper."""
    from tensordict import TensorDict
    from tensordict.nn import TensorDictModule as Keyed
    from torchrl.modules import ActorValueOperator, MaskedCategorical, ProbabilisticActor, ValueOperator
    from torchrl.objectives import ClipPPOLoss
    from torchrl.objectives.value import GAE

    torch.manual_seed(0)
    policy = ProbabilisticActor(
        Keyed(nn.Linear(WIDTHS[-1], len(ACTION_NAMES)), ["hidden"], ["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    value = ValueOperator(nn.Linear(WIDTHS[-1], 1), ["hidden"])
    both = ActorValueOperator(Keyed(Trunk(), ["observation"], ["hidden"]), policy, value)
    weights = {
        "entropy_coeff": PPO.entropy_weight,
        "critic_coeff": PPO.value_weight,
        "loss_critic_type": "l2",
    }
    loss = ClipPPOLoss(both.get_policy_operator(), value, normalize_advantage=True, **weights)
    gae = GAE(gamma=PPO.gamma, lmbda=PPO.gae_lambda, value_network=None)
    optimiser, scores = torch.optim.Adam(both.parameters(), PPO.learning_rate, eps=1e-5), list[float]()
    env = games(scores)

    @torch.no_grad()
    def look(observation: Any) -> Any:
        seen = {"observation": torch.tensor(observation), "mask": torch.tensor(env.action_masks())}
        return both(TensorDict(seen, [PPO.envs])).exclude("hidden", "logits")

    now = look(env.reset(seed=0)[0])
    while True:
        steps = []
        for _ in range(PPO.horizon):
            observation, reward, won, late, _ = env.step(now["action"].numpy())
            following, done = look(observation), torch.tensor(won | late)[:, None]
            outcome = {"reward": torch.tensor(reward).float()[:, None], "done": done, "terminated": done}
            steps.append(now.set("next", following.select("state_value").update(outcome)))
            now = following
        rollout = gae(torch.stack(steps, dim=1)).reshape(-1).exclude("next")
        for _ in range(PPO.epochs):
            for rows in torch.randperm(len(rollout)).split(PPO.minibatch):
                terms = loss(rollout[rows])
                optimiser.zero_grad()
                (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
                nn.utils.clip_grad_norm_(both.parameters(), PPO.max_gradient_norm)
                optimiser.step()
        yield len(rollout), scores
        scores.clear()


def outside(progress: Progress, limit: float) -> tuple[float, int, float]:
    """The seconds, steps and score at which it reached the goal, or ran out of time."""
    next(progress)  # Its imports and first rollout are free, as a season's start is.
    began, total, recent = time.process_time(), 0, deque([0.0] * 50 * len(BOTS), 50 * len(BOTS))
    for steps, scores in progress:
        total += steps
        recent.extend(scores)
        if np.mean(recent) >= GOAL or time.process_time() - began > limit:
            break
    return time.process_time() - began, total, float(np.mean(recent))


class Finish(Observer):
    result, began = (0.0, 0, 0.0), 0.0

    def progress(self, status: Status) -> None:
        if not status.steps:
            self.began = time.process_time()
        self.result = time.process_time() - self.began, status.steps, sum(status.scores.values()) / len(BOTS)
        if self.result[2] >= GOAL:
            raise KeyboardInterrupt


def season() -> tuple[float, int, float]:
    finish, league = Finish(), {"opponents": BOTS, "scripted_share": 1, "forgotten_share": 0}
    with tempfile.TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        run_season(folder, "default", {"device": "cpu", "steps": STEPS, "league": league}, 1, finish)
    return finish.result


def show(name: str, seconds: float, steps: int, score: float) -> None:
    print(
        f"{name:8} {score:.2f} after {seconds:4.0f} s and {steps:10,} steps, {steps / seconds:6,.0f}/s",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trainers", nargs="*", default=["season", "sb3", "torchrl"])
    parser.add_argument("--seconds", type=float, default=1800, help="the most that an outside trainer gets")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for name in options.trainers:
        trainer = {"sb3": sb3, "torchrl": torchrl}.get(name)
        show(name, *(outside(trainer(), options.seconds) if trainer else season()))
