"""The main module of a worker on this machine. LocalLauncher starts it."""

import os
import shutil
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread

from ..worker import Worker

_LOOK_SECONDS = 0.5


def main(folder: str, parent: int, calls: Connection, pulses: Connection) -> None:
    worker = Worker("127.0.0.1")

    def watch() -> None:
        # End when the parent does. Its forks may hold the pipe open, so the parent's id is checked too.
        with suppress(EOFError, OSError):
            while os.getppid() == parent:
                if pulses.poll(_LOOK_SECONDS):
                    pulses.recv()
                    pulses.send(worker.progress())
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    # The parent learns of this process's death when the pipes close, so no subprocess may inherit them.
    for pipe in (calls, pulses):
        os.set_inheritable(pipe.fileno(), False)
    (watcher := Thread(target=watch, daemon=True)).start()
    with suppress(EOFError, OSError):
        while True:
            (sys.path[:], message), own = calls.recv()
            calls.send(worker.answer(message, own))
    watcher.join()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), Connection(int(sys.argv[3])), Connection(int(sys.argv[4])))
