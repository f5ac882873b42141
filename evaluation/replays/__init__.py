"""Recording games, and saving them as pages that play in a browser."""

from .index import Entry, index_link, write_index
from .page import Link, read_page, write_page
from .recorder import Recorder, Replay

__all__ = ["Entry", "Link", "Recorder", "Replay", "index_link", "read_page", "write_index", "write_page"]
