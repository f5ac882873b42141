"""A Policy that asks a language model."""

import logging
import math
import weakref
from collections import Counter

import numpy as np

from ...bridge.arrays import Array
from ...bridge.bounds import whole_number
from ...bridge.errors import InputError
from ..policy import Observations
from ..spec import NOOP
from .text_calls import Caller, TextFunction
from .text_replies import INSTRUCTIONS, MEMORY_SIZE, Reply, is_due, prompt, read_reply

_FAULTS = ("late", "unreadable", "illegal")


class TextPolicy:
    """Plays `v1` by a `function` from a prompt to a reply, which may be `async`.

    The prompt is the `instructions`, and then the text of `describe`. Up to `concurrency` games are asked
    about at once, so set that to 1 unless the function is `async` or safe to call from several threads.
    A reply that takes over `timeout` seconds, cannot be read, or names an illegal action is `noop`.
    If the function raises anything but TimeoutError, so does the Policy.
    """

    spec, memory_size = "v1", MEMORY_SIZE

    def __init__(
        self,
        function: TextFunction,
        *,
        timeout: float | None = 60,
        concurrency: int = 16,
        instructions: str = INSTRUCTIONS,
    ) -> None:
        if not callable(function):
            raise InputError(
                f"TextPolicy takes a function from text to text, not a {type(function).__name__}"
            )
        if timeout is not None and not 0 < timeout < math.inf:
            raise InputError(f"timeout must be a number of seconds above 0, or None, not {timeout!r}")
        self._caller = Caller(function, timeout, whole_number("concurrency", concurrency, 1, 1024))
        self.instructions = instructions
        self.counts = Counter[str]()
        """The replies that this process `asked` for, and the `late`, `unreadable` and `illegal` ones."""
        self._name = getattr(function, "__name__", type(function).__name__)
        weakref.finalize(self, _warn, self._name, self.counts)

    def act(self, batch: Observations) -> Array:
        actions, masks = np.full(len(batch), NOOP), batch.action_mask
        if len(rows := np.flatnonzero(is_due(batch.observation, masks, batch.memory))):
            prompts = [prompt(batch.observation[row], masks[row], self.instructions) for row in rows]
            for row, answer in zip(rows, self._caller.call_all(prompts), strict=True):
                reply = self._judge(answer, masks[row])
                reply.remember(batch.memory[row])
                actions[row] = reply.action
        return actions

    def _judge(self, answer: object, mask: Array) -> Reply:
        if isinstance(answer, BaseException) and not isinstance(answer, TimeoutError):
            raise answer
        if not isinstance(answer, str | TimeoutError | None):
            raise TypeError(f"{self._name} must return text, not a {type(answer).__name__}")
        self.counts["asked"] += 1
        reply = read_reply(answer) if isinstance(answer, str) else None
        if reply and mask[reply.action]:
            return reply
        fault = "late" if isinstance(answer, TimeoutError) else "illegal" if reply else "unreadable"
        self.counts[fault] += 1
        # A long match should not end before its user learns that the replies are of no use.
        if math.log10(sum(self.counts[each] for each in _FAULTS)).is_integer():
            _warn(self._name, self.counts, " so far")
        return Reply(NOOP)


def _warn(name: str, counts: Counter[str], when: str = "") -> None:
    if faults := ", ".join(f"{counts[each]:,} {each}" for each in _FAULTS if counts[each]):
        logging.getLogger(__name__).warning(
            "Replies of %s that became noop%s: %s, of %s asked for.",
            name,
            when,
            faults,
            f"{counts['asked']:,}",
        )
