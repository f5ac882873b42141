"""What `envs` needs from the layers above it, which it must not import. The package's root fills this in."""

from collections.abc import Callable
from os import PathLike

load_player: Callable[[str | PathLike[str]], object]
"""Returns the Player that a name or a path stands for."""
