"""Red Alert with the `v0` Spec, for PettingZoo and Gymnasium. Importing this registers it with both."""

from .forms import Forms

__all__ = ["batch_env", "env", "gym_env", "parallel_env", "vector_env"]

_FORMS = Forms("v0")
parallel_env, env, gym_env = _FORMS.parallel_env, _FORMS.env, _FORMS.gym_env
vector_env, batch_env = _FORMS.vector_env, _FORMS.batch_env
ID = _FORMS.register()
