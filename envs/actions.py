"""The actions of `v0`, which a Policy with no `spec` plays. Those of `v1` are in `envs.v1.actions`."""

from .v0.actions import ACTION_NAMES, ACTIONS, Action

__all__ = ["ACTIONS", "ACTION_NAMES", "Action"]
