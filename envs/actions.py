"""The actions of `v0`, which is what a name without a version means."""

from .v0.actions import ACTION_NAMES, ACTIONS, Action

__all__ = ["ACTIONS", "ACTION_NAMES", "Action"]
