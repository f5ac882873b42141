"""Where the first release exported them."""

from .season.status import Observer, Status

__all__ = ["Observer", "Status"]
