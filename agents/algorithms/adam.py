"""torch's fused Adam, without `torch.optim.Optimizer`, whose first use takes seconds to import dynamo."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

_MOMENTS = ("exp_avg", "exp_avg_sq")
_DEFAULTS: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "weight_decay": 0,
    "amsgrad": False,
    "maximize": False,
}


class Adam:
    """Its `param_groups`, `state` and `step` are those of `torch.optim.Adam`."""

    def __init__(self, groups: list[dict[str, Any]], eps: float) -> None:
        self.param_groups, self._eps = groups, eps
        self.state = defaultdict[Tensor, dict[str, Tensor]](dict)

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            parameters = [each for each in group["params"] if each.grad is not None]
            states = [self.state[each] for each in parameters]
            for parameter, state in zip(parameters, states, strict=True):
                if not state:
                    state["step"] = torch.zeros((), device=parameter.device)
                    state.update({name: torch.zeros_like(parameter) for name in _MOMENTS})
            first, second, steps = ([state[name] for state in states] for name in (*_MOMENTS, "step"))
            grads, rate = [each.grad for each in parameters], group["lr"]
            adam(parameters, grads, first, second, [], steps, fused=True, lr=rate, eps=self._eps, **_DEFAULTS)
