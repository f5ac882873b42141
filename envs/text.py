"""The game as text, for language models."""

from .adapters.text_policy import TextPolicy
from .adapters.text_replies import INSTRUCTIONS
from .adapters.text_state import describe

__all__ = ["INSTRUCTIONS", "TextPolicy", "describe"]
