"""Exported games as JSON lines, for fine-tuning a language model."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...envs.adapters.text_replies import prompt

TEXT_FORMAT = 1
SUFFIX = ".jsonl"
_OF_THE_GAME = ("outcome", "opponent", "map", "seed")


def json_lines(arrays: Mapping[str, Any]) -> Iterator[bytes]:
    """A chat for each step in which a TextPolicy would be asked: its prompt, and then the player's action."""
    for step in np.flatnonzero(arrays["action_mask"][:, 1:].any(axis=1)):
        game = int(arrays["game"][step])
        messages = [
            {"role": "user", "content": prompt(arrays["observation"][step], arrays["action_mask"][step])},
            {"role": "assistant", "content": arrays["action_names"][arrays["action"][step]]},
        ]
        facts = {
            "game": game,
            **{name: arrays[name][game] for name in _OF_THE_GAME},
            "engine": arrays["engine"],
        }
        yield json.dumps({"format": TEXT_FORMAT, "messages": messages, **facts}).encode() + b"\n"
