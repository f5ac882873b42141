"""Recording games, and saving them as pages that play in a browser."""

from .page import read_page, write_page
from .recorder import Recorder, Replay

__all__ = ["Recorder", "Replay", "read_page", "write_page"]
