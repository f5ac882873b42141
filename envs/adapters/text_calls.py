"""Calling a user's function from text to text for many prompts at once, each with a time limit."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from functools import cache
from inspect import isawaitable
from threading import Semaphore, Thread
from typing import Self

TextFunction = Callable[[str], str | Awaitable[str]]


class Caller:
    def __init__(self, function: TextFunction, timeout: float | None, concurrency: int) -> None:
        self._function, self._timeout, self._concurrency = function, timeout, concurrency
        self._threads = Semaphore(concurrency)
        """A thread cannot be stopped, so a late call keeps its place until it returns."""

    def call_all(self, prompts: Sequence[str]) -> list[object]:
        """What each call returned, or the exception that it raised. A late call gives a TimeoutError."""
        answers = asyncio.run_coroutine_threadsafe(self._gather(prompts), _event_loop(os.getpid()))
        try:
            return answers.result()
        finally:
            answers.cancel()  # After Ctrl-C, no further calls may start.

    def __reduce__(self) -> tuple[type[Self], tuple[TextFunction, float | None, int]]:
        return type(self), (self._function, self._timeout, self._concurrency)

    async def _gather(self, prompts: Sequence[str]) -> list[object]:
        places = asyncio.Semaphore(self._concurrency)
        return await asyncio.gather(*(self._call(prompt, places) for prompt in prompts))

    async def _call(self, prompt: str, places: asyncio.Semaphore) -> object:
        try:
            async with places, asyncio.timeout(self._timeout):
                # The thread is a daemon, so that a call that hangs cannot keep the program from ending.
                Thread(target=self._run, args=(prompt, called := Future[object]()), daemon=True).start()
                answer = await asyncio.wrap_future(called)
                return await answer if isawaitable(answer) else answer
        except (Exception, SystemExit) as error:
            return error

    def _run(self, prompt: str, called: Future[object]) -> None:
        if not self._threads.acquire(timeout=self._timeout):
            return
        try:
            if called.set_running_or_notify_cancel():
                called.set_result(self._function(prompt))
        except BaseException as error:
            called.set_result(error)
        finally:
            self._threads.release()


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One loop for the life of a process, since asynchronous clients keep connections that belong to it.

    It has a thread of its own, so that it also works where a loop is already running, as in a notebook.
    """
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="text calls", daemon=True).start()
    return loop
