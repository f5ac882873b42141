"""Your own training loop on the vector env. Its model then enters a ranking.

python my_training_loop.py 200
openra-league rank py:my_training_loop:Trained bot:blitz bot:steady
"""

import sys
from typing import Any

import torch

from openra_league.envs import red_alert_v1
from openra_league.envs.policy import Observations, sample
from openra_league.envs.v1.actions import Action
from openra_league.envs.v1.features import FEATURE_NAMES

GAMES, HORIZON, GAMMA = 32, 64, 0.99


def new_model() -> torch.nn.Module:
    """Its outputs are a logit for each action, and then the value."""
    layers = torch.nn.Linear(len(FEATURE_NAMES), 64), torch.nn.Tanh(), torch.nn.Linear(64, len(Action) + 1)
    return torch.nn.Sequential(*layers)


def decide(model: torch.nn.Module, observation: Any, mask: Any) -> tuple[Any, torch.Tensor]:
    outputs = model(torch.tensor(observation))
    logits = outputs[:, :-1].masked_fill(torch.tensor(mask) == 0, -1e9)
    return torch.distributions.Categorical(logits=logits), outputs[:, -1]


def train(updates: int) -> None:
    # With "SameStep", a game restarts in the step that ends it, so every step can be learned from.
    shaping = {"army_value_alive": 0.5, "trade": 0.5}
    env = red_alert_v1.vector_env(
        GAMES, ["bot:pest", "bot:steady"], autoreset_mode="SameStep", shaping=shaping
    )
    model, (seen, _) = new_model(), env.reset(seed=0)
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    for _ in range(updates):
        steps = []
        for _ in range(HORIZON):
            policy, value = decide(model, seen["observation"], seen["action_mask"])
            actions = policy.sample()
            seen, rewards, terminated, truncated, _ = env.step(actions.numpy())
            steps.append((policy.log_prob(actions), value, torch.tensor(rewards), terminated | truncated))
        returns, losses = decide(model, seen["observation"], seen["action_mask"])[1].detach(), []
        for log_probability, value, reward, ended in reversed(steps):
            returns = reward + GAMMA * returns * torch.tensor(~ended)
            losses.append((returns - value) ** 2 - log_probability * (returns - value.detach()))
        optimiser.zero_grad()
        torch.stack(losses).mean().backward()
        optimiser.step()
    env.close()
    torch.save(model.state_dict(), "model.pt")


class Trained:
    spec = "v1"

    def __init__(self) -> None:
        self.model = new_model().requires_grad_(False)
        self.model.load_state_dict(torch.load("model.pt", weights_only=True))

    def act(self, batch: Observations) -> Any:
        policy, _ = decide(self.model, batch.observation, batch.action_mask)
        return sample(policy.probs.numpy(), batch.random[:, 0])


if __name__ == "__main__":
    train(int(sys.argv[1]))
