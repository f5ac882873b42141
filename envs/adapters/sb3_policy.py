"""A trained Stable-Baselines3 model as a Policy."""

import os
import pickle
from itertools import product
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecNormalize

from ...bridge.errors import InputError
from ..config import EnvConfig
from ..policy import Observations, sample
from ..spec import DEFAULT_SPEC, Spec, find_spec
from ..views import VIEWS
from .presentation import flat_width, flatten

_Normalize = VecNormalize | str | os.PathLike[str] | Literal[False] | None


class SB3Policy:
    """Plays a PPO, A2C, DQN or MaskablePPO model within the mask. The game's seed decides its samples.

    `normalize` is the VecNormalize that it was trained under, or the file in which that was saved. A model
    that still has its env needs none. False says that the model saw raw observations.

    `settings` are the env's `entity_kinds`, and for a flat env also its `entity_rows` and `minimap_size`.
    """

    def __init__(
        self,
        model: Any,
        greedy: bool = False,
        *,
        normalize: _Normalize = None,
        spec: Spec | str = DEFAULT_SPEC,
        **settings: Any,
    ) -> None:
        self.spec, self._network = spec, model.policy
        self._greedy = greedy or hasattr(self._network, "q_net")
        self._fields, seen = _inputs(model, find_spec(spec), settings)
        """The field of Observations behind each key of the model's input. A flat input has the key None."""
        self._views = list(seen.views(find_spec(spec)))
        self.needs_entities, self.needs_minimap = seen.entities, seen.minimap
        self.entity_rows, self.entity_kinds = seen.entity_rows, seen.entity_kinds
        self.minimap_size = seen.minimap_size
        self._normalizer = _normalizer(model, normalize, self._fields)
        self._network.set_training_mode(False)

    def act(self, batch: Observations) -> NDArray[np.int64]:
        parts: Any = {key: getattr(batch, field) for key, field in self._fields.items()}
        seen = (
            flatten(batch.observation, map(batch.views.__getitem__, self._views)) if None in parts else parts
        )
        inputs, _ = self._network.obs_to_tensor(
            self._normalizer.normalize_obs(seen) if self._normalizer else seen
        )
        with torch.no_grad():
            if hasattr(self._network, "q_net"):
                logits = self._network.q_net(inputs)
            else:
                logits = self._network.get_distribution(inputs).distribution.logits
        legal = torch.tensor(batch.action_mask)
        probabilities = logits.cpu().masked_fill(~legal, -torch.inf).softmax(1).numpy()
        if self._greedy:
            return np.asarray(probabilities.argmax(axis=1))
        return sample(probabilities, batch.random[:, 0])


def _inputs(model: Any, spec: Spec, settings: dict[str, Any]) -> tuple[dict[str | None, str], EnvConfig]:
    """The field behind each key of the model's input, and a config with the views that it reads."""
    network, space = model.policy, model.observation_space
    if hasattr(network, "lstm_actor") or not (
        hasattr(network, "get_distribution") or hasattr(network, "q_net")
    ):
        raise InputError(f"SB3Policy plays PPO, A2C, DQN and MaskablePPO, not {type(model).__name__}")
    parts: dict[Any, Any] = dict(space.spaces) if isinstance(space, spaces.Dict) else {None: space}
    fields = {key: key if key in ("action_mask", *VIEWS) else "observation" for key in parts}
    shapes = [parts[key].shape for key, field in fields.items() if field == "observation"]
    sizes = (("entities", "entity_rows", 0), ("minimap", "minimap_size", 1))
    settings = settings | {key: parts[name].shape[axis] for name, key, axis in sizes if name in parts}
    # A flat input does not say which views it holds, so its width has to tell.
    switches = product(*((False, True) if None in parts else (name in parts,) for name in VIEWS))
    configs = [EnvConfig.parse(settings | dict(zip(VIEWS, each, strict=True))) for each in switches]

    def fitting(spec: Spec) -> list[EnvConfig]:
        widths = {flat_width(each, spec) if None in parts else len(spec.features): each for each in configs}
        acts = getattr(model.action_space, "n", 0) == len(spec.actions)
        return [config for width, config in widths.items() if acts and shapes == [(width,)]]

    if found := fitting(spec):
        return fields, found[0]
    if fitting(find_spec("v1")):
        raise InputError(f'the model was trained on v1, not on {spec.name}; add spec="v1" to SB3Policy')
    raise InputError(
        f"the model sees {shapes} and acts in {model.action_space}, but the Spec {spec.name} has "
        f"{len(spec.features)} features and {len(spec.actions)} actions; give SB3Policy the model's "
        "spec= and any entity_rows= or minimap_size=, and train without wrappers that reshape the observation"
    )


def _normalizer(model: Any, normalize: _Normalize, fields: dict[str | None, str]) -> VecNormalize | None:
    if isinstance(normalize, str | os.PathLike):
        try:
            # VecNormalize.load would want an env to wrap.
            found = pickle.loads(Path(normalize).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise InputError(f"cannot read {normalize} as a saved VecNormalize: {error}") from None
    elif normalize is False:
        return None
    else:
        found = model.get_vec_normalize_env() if normalize is None else normalize
    if found is None and _saw_normalised(model, fields):
        raise InputError(
            "the model was trained under VecNormalize, whose statistics are not saved with it; give "
            "SB3Policy normalize=FILE from VecNormalize.save, or normalize=False if only rewards were scaled"
        )
    if found is None or isinstance(found, VecNormalize):
        return found
    raise InputError(f"normalize needs a VecNormalize or its file, not a {type(found).__name__}")


def _saw_normalised(model: Any, fields: dict[str | None, str]) -> bool:
    """A saved model keeps its last observations, and raw ones beside them if it had a VecNormalize."""
    if model._last_original_obs is None:
        return False
    key = next(key for key, field in fields.items() if field == "observation")
    last = model._last_obs if key is None else model._last_obs[key]
    # It may have scaled the rewards alone. Raw features are mostly counts: often 0, and hardly ever negative.
    return not ((last < 0).mean() < 0.02 and (last == 0).mean() > 0.25)
