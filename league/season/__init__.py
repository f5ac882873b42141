"""A season: its learners, its rounds and its state."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if not TYPE_CHECKING:  # else mypy would accept any name from this module

    def __getattr__(name: str) -> Any:
        """The first release exported `run_season` here. It is imported on first use."""
        if name != "run_season":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(".run", __package__).run_season
