"""Self-play with TorchRL's PPO: one network plays both agents. Needs `pip install torchrl`.

python train_torchrl.py --steps 100000
"""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

from openra_league.envs import red_alert_v1

FEATURES, MASK = ("player", "observation", "observation"), ("player", "action_mask")
LOGITS, ACTION, VALUE = ("player", "logits"), ("player", "action"), ("player", "value")


def train(steps: int) -> torch.nn.Module:
    # TorchRL stacks `info` into tensors, so it must hold numbers alone.
    game = red_alert_v1.parallel_env(numeric_info=True, shaping={"net_asset_change": 0.2, "discount": 0.998})
    groups = {"player": game.possible_agents}
    env = PettingZooWrapper(game, group_map=groups, use_mask=True, categorical_actions=True, seed=0)
    features, actions = env.observation_spec[FEATURES].shape[-1], env.observation_spec[MASK].shape[-1]
    actor = ProbabilisticActor(
        TensorDictModule(MLP(features, actions, num_cells=[64, 64]), [FEATURES], [LOGITS]),
        in_keys={"logits": LOGITS, "mask": MASK},
        out_keys=[ACTION],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(MLP(features, 1, num_cells=[64, 64]), [FEATURES], [VALUE])
    ppo = ClipPPOLoss(actor, critic)
    ends = {"done": ("player", "done"), "terminated": ("player", "terminated")}
    ppo.set_keys(reward=("player", "reward"), action=ACTION, value=VALUE, **ends)
    ppo.make_value_estimator(ValueEstimators.GAE, gamma=0.998, lmbda=0.95)
    optimiser = torch.optim.Adam(ppo.parameters(), 3e-4)

    collector = Collector(
        env,
        actor,
        frames_per_batch=min(steps, 500),
        total_frames=steps,
        auto_register_policy_transforms=False,
    )
    for batch in collector:
        with torch.no_grad():
            ppo.value_estimator(batch, params=ppo.critic_network_params)
        for _ in range(4):
            losses = ppo(batch)
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimiser.step()
        masked = batch["next", "player", "info", "masked"].sum()
        print(f"entropy {losses['entropy']:.4f}, value loss {losses['loss_critic']:.4f}, masked {masked:.0f}")
    collector.shutdown()
    return torch.nn.ModuleList([actor, critic])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    torch.save(train(parser.parse_args().steps).state_dict(), "torchrl_model.pt")
