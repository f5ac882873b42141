"""What a language model is told to reply, how its reply is read, and when it is asked again."""

import re
from dataclasses import dataclass

import numpy as np

from ...bridge.arrays import Array
from ..v1.actions import ACTION_NAMES, ACTIONS
from .text_state import describe, natural

LONGEST_WAIT = 40
"""A wait until something happens ends after this many steps, which by default is about a minute."""
RULES = (
    "You command one side in Red Alert, a real-time strategy game. Destroy every enemy building before time "
    "runs out. Build power plants and refineries for income, and a barracks and a war factory for an army. "
    "Scout, and attack when you are stronger. Buildings are placed and units are steered for you. You choose "
    "one action in each step, and a step lasts about two seconds."
)
INSTRUCTIONS = (
    f"{RULES} Reply with the name of one listed action, and nothing else. To skip ahead, add "
    f'"wait N" for N steps, or "wait" for up to {LONGEST_WAIT} steps until something happens.'
)

_NUMBERS = {name.replace("_", " "): number for number, name in enumerate(ACTION_NAMES)}
_ACTION = re.compile(rf"\b(?:{'|'.join(_NUMBERS)})\b")
_WAIT = re.compile(r"\bwait\b(?: for)?(?: (\d{1,6})\b(?! (?:s|seconds?|minutes?)\b))?")
_FILLER = re.compile(r"\b(?:i will|action|answer|final|and|then|steps?|until something happens|\d+)\b")
_THINKING = re.compile(r"(?s)\A.*</think>|<think>.*")

MEMORY_SIZE = 1 + 1 + ACTIONS + 3
"""A game's memory: the steps left to wait, whether an event ends the wait, and the last step's `_signs`."""


@dataclass(frozen=True)
class Reply:
    action: int
    steps: int = 1
    """The next question comes this many steps later."""
    until_event: bool = False
    """Whether it comes earlier if something happens."""

    def remember(self, memory: Array) -> None:
        """Write the wait into one game's memory, for `is_due`."""
        memory[:2] = self.steps, self.until_event


def prompt(features: Array, action_mask: Array, instructions: str = INSTRUCTIONS) -> str:
    return f"{instructions}\n\n{describe(features, action_mask)}".lstrip()


def read_reply(text: str) -> Reply | None:
    """None unless the reply names just one action, or only waits. Case and punctuation do not matter.

    If some lines hold only an action or a wait, the other lines are taken as reasoning and ignored.
    """
    lines = [" ".join(re.findall(r"[^\W_]+", line)) for line in _THINKING.sub("", text.lower()).splitlines()]
    bare = [
        line
        for line in lines
        if (rest := _ACTION.sub("", _WAIT.sub("", line))) != line and not _FILLER.sub("", rest).strip()
    ]
    chosen, whole = "\n".join(bare), "\n".join(lines)
    names = set(_ACTION.findall(chosen) or _ACTION.findall(whole))
    if len(names) > 1 or not (names or bare):
        return None
    action, waits = _NUMBERS[min(names, default="noop")], _WAIT.findall(chosen or whole)
    if counts := [int(each) for each in waits if each]:
        return Reply(action, counts[-1])
    # In a sentence, "wait" without a number is more likely a figure of speech.
    return Reply(action, LONGEST_WAIT, until_event=True) if waits and bare else Reply(action)


def is_due(features: Array, action_mask: Array, memory: Array) -> Array:
    """Whether each row's model is asked in this step. Call it once a step, since it counts down the waits.

    A model is asked when it has a choice and its wait is over.
    """
    signs = _signs(features, action_mask)
    happened = (signs > memory[:, 2:]).any(axis=1) & (memory[:, 1] > 0)
    memory[:, 0], memory[:, 2:] = np.maximum(memory[:, 0] - 1, 0) * ~happened, signs
    due: Array = (memory[:, 0] == 0) & action_mask[:, 1:].any(axis=1)
    return due


def _signs(features: Array, action_mask: Array) -> Array:
    """Something happens when one of these turns true: an action is legal, or there is a kind of danger."""
    seen = natural(features)
    dangers = seen["threat"] > 0, seen["enemy_army_visible"] > 0, seen["lost_lately"] > 50
    return np.column_stack((action_mask, *dangers))
