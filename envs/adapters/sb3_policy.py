"""A trained Stable-Baselines3 model as a Policy."""

import os
import pickle
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecNormalize

from ...bridge.errors import InputError
from ..entities import ENTITY_FEATURES, MAX_ENTITIES
from ..policy import Observations, sample
from ..spec import DEFAULT_SPEC, Spec, find_spec
from .presentation import flatten

_ENTITIES = MAX_ENTITIES * len(ENTITY_FEATURES)
_Normalize = VecNormalize | str | os.PathLike[str] | Literal[False] | None


class SB3Policy:
    """Plays a PPO, A2C, DQN or MaskablePPO model within the mask. The game's seed decides its samples.

    `normalize` is the VecNormalize that it was trained under, or the file in which that was saved. A model
    that still has its env needs none. False says that the model saw raw observations.
    """

    def __init__(
        self,
        model: Any,
        greedy: bool = False,
        *,
        normalize: _Normalize = None,
        spec: Spec | str = DEFAULT_SPEC,
    ) -> None:
        self.spec, self._network = spec, model.policy
        self._greedy = greedy or hasattr(self._network, "q_net")
        self._fields = _fields(model, find_spec(spec))
        """The field of Observations behind each key of the model's input. A flat input has the key None."""
        self._flat_entities = model.observation_space.shape == (len(find_spec(spec).features) + _ENTITIES,)
        self.needs_entities = "entities" in self._fields or self._flat_entities
        self._normalizer = _normalizer(model, normalize, self._fields)
        self._network.set_training_mode(False)

    def act(self, batch: Observations) -> NDArray[np.int64]:
        parts: Any = {key: getattr(batch, field) for key, field in self._fields.items()}
        seen = flatten(batch.observation, batch.entities) if self._flat_entities else parts.get(None, parts)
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


def _fields(model: Any, spec: Spec) -> dict[str | None, str]:
    network, space = model.policy, model.observation_space
    if hasattr(network, "lstm_actor") or not (
        hasattr(network, "get_distribution") or hasattr(network, "q_net")
    ):
        raise InputError(f"SB3Policy plays PPO, A2C, DQN and MaskablePPO, not {type(model).__name__}")
    parts: dict[Any, Any] = dict(space.spaces) if isinstance(space, spaces.Dict) else {None: space}
    fields = {key: key if key in ("action_mask", "entities") else "observation" for key in parts}
    shapes = [parts[key].shape for key, field in fields.items() if field == "observation"]

    def fits(spec: Spec) -> bool:
        widths = [len(spec.features), *[len(spec.features) + _ENTITIES] * (None in parts)]
        actions = getattr(model.action_space, "n", 0)
        return actions == len(spec.actions) and any(shapes == [(width,)] for width in widths)

    if fits(spec):
        return fields
    if fits(find_spec("v1")):
        raise InputError(f'the model was trained on v1, not on {spec.name}; add spec="v1" to SB3Policy')
    raise InputError(
        f"the model sees {shapes} and acts in {model.action_space}, but the Spec {spec.name} has "
        f"{len(spec.features)} features and {len(spec.actions)} actions; give SB3Policy the model's "
        "spec=, and train without wrappers that reshape the observation"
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
