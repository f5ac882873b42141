"""Proximal policy optimisation with masked actions."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.errors import EngineError
from ..networks.network import Network, in_encoder
from ..rollouts.rollout import Rollout
from .batches import Batch
from .objectives import clipped_loss, divergence, entropy, log_probabilities, normalise
from .settings import PPOSettings, annealed

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class PPO:
    def __init__(self, network: Network, settings: PPOSettings) -> None:
        self.network, self.settings = network, settings
        weights = {"teacher": settings.kl_to_teacher, "initial": settings.kl_to_initial}
        self.references = {name: weight for name, weight in weights.items() if weight}
        """The weight of the KL term to each reference, in the order in which a Rollout must hold them."""
        self._trained: dict[str, Tensor] = {}
        shares: dict[float, list[Tensor]] = {}
        for name, parameter in network.named_parameters():
            share = settings.encoder_learning_rate if in_encoder(name) else 1.0
            parameter.requires_grad_(share > 0)
            if share > 0:
                self._trained[name] = parameter
                shares.setdefault(share, []).append(parameter)
        groups = [{"params": parameters, "share": share} for share, parameters in shares.items()]
        self._optimiser = torch.optim.Adam(groups, eps=1e-5, fused=True)

    def update(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Learn from one rollout. `progress` runs from 0 to 1 over a season. Returns the metrics."""
        settings, batch, decisions = self.settings, Batch(rollout, self.network), rollout.decisions
        rate = settings.learning_rate * annealed(settings.final_learning_rate, progress)
        bonus = settings.entropy_weight * annealed(settings.final_entropy_weight, progress)
        kl_scale = annealed(settings.final_kl, progress)
        for group in self._optimiser.param_groups:
            group["lr"] = rate * group["share"]

        advantages, values = batch.estimate(settings.gamma, settings.gae_lambda)
        returns = advantages + values
        groups = rollout.env if settings.normalise_advantages == "env" else np.zeros_like(rollout.env)
        columns = (normalise(advantages, decisions, groups), returns, np.log(rollout.probability), decisions)
        table, actions = batch.tensor(np.stack(columns, axis=1)), batch.tensor(rollout.action)[:, None]

        history = []
        for _ in range(settings.epochs):
            for steps in batch.minibatches(np.arange(len(rollout)), settings.minibatch, rng):
                terms = self._terms(batch, steps, actions[steps], *table[steps].unbind(1))
                loss = terms["loss/policy"] + settings.value_weight * terms["loss/value"]
                loss = loss - bonus * terms["policy/entropy"]
                for name, weight in self.references.items():
                    loss = loss + kl_scale * weight * terms[f"loss/kl_to_{name}"]
                terms["loss/gradient_norm"] = self._descend(loss)
                history.append(torch.stack(list(terms.values())).detach())

        means = torch.stack(history).mean(dim=0)
        if not means.isfinite().all():
            raise EngineError(
                "training diverged: a loss is not finite; lower the learning rate or the shaping"
            )
        return dict(zip(terms, means.tolist(), strict=True)) | {
            "value/explained_variance": float(1 - advantages.var() / max(returns.var(), 1e-8)),
            "policy/decision_steps": float(decisions.mean()),
            "schedule/learning_rate": rate,
        }

    def state(self) -> dict[str, Array]:
        """The optimiser's moments."""
        return {
            f"{moment}.{name}": self._optimiser.state[parameter][moment].cpu().numpy().copy()
            for name, parameter in self._trained.items()
            if parameter in self._optimiser.state
            for moment in _MOMENTS
        }

    def restore(self, state: Mapping[str, Array]) -> None:
        """Take up a `state()`. An empty one starts the optimiser afresh."""
        self._optimiser.state.clear()
        for name, parameter in self._trained.items() if state else ():
            self._optimiser.state[parameter] = {
                moment: torch.tensor(state[f"{moment}.{name}"], device=parameter.device)
                for moment in _MOMENTS
            }

    def _terms(
        self,
        batch: Batch,
        steps: Tensor,
        action: Tensor,
        advantage: Tensor,
        target: Tensor,
        old_log: Tensor,
        decision: Tensor,
    ) -> dict[str, Tensor]:
        logits, value = batch.forward(steps)
        logs, probabilities = log_probabilities(logits, batch.mask.index_select(0, steps))
        log_ratio = logs.gather(1, action).squeeze(1) - old_log
        share = decision / decision.sum().clamp(min=1)  # `share @ x` is the mean of x over decision steps
        terms = {
            "loss/policy": share @ clipped_loss(log_ratio, advantage, self.settings.clip),
            "loss/value": torch.nn.functional.mse_loss(value, target),
            "policy/entropy": share @ entropy(logs, probabilities),
        }
        for index, name in enumerate(self.references):
            terms[f"loss/kl_to_{name}"] = share @ divergence(batch.advice[steps, index], logs)
        log_ratio = log_ratio.detach()
        change = log_ratio.clamp(max=20).expm1()
        terms["policy/approximate_kl"] = share @ (change - log_ratio)
        terms["policy/clipped"] = share @ (change.abs() > self.settings.clip).float()
        return terms

    def _descend(self, loss: Tensor) -> Tensor:
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        limit = self.settings.max_gradient_norm
        norm = torch.nn.utils.clip_grad_norm_(self._trained.values(), limit, foreach=True)
        self._optimiser.step()
        return norm
