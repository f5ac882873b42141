"""All that can be done with a ladder."""

import os
from collections.abc import Callable
from contextlib import closing
from typing import Any

from ...bridge.errors import EngineError, InputError
from ..compute.backends import open_compute
from ..players import Note
from . import entering
from .folder import LadderFolder, Version
from .page import write_ladder_page
from .running import Run
from .standings import Standings

__all__ = ["Ladder"]

GAMES = 200


class Ladder:
    """A standing ladder in the folder `path`. `note` hears what the user should know."""

    def __init__(self, path: str | os.PathLike[str], note: Note = lambda text: None) -> None:
        self.folder, self._note = LadderFolder(path), note

    def add(self, name: str, player: str | os.PathLike[str], **terms: Any) -> Version:
        """Enter a copy of `player` as the next version of `name`, and make the ladder if there is none.

        `terms` are `move_timeout`, `seed` and keys of EnvConfig. They are fixed when the ladder is made.
        """
        return entering.add(self.folder, name, os.fspath(player), terms, self._note)

    def retire(self, name: str) -> None:
        """Take an entrant out of the table and of all further games, until it is added again."""
        entering.retire(self.folder, name)

    def run(
        self,
        games: int | None = None,
        watch: bool = False,
        workers: int | None = None,
        ray: str | None = None,
        progress: Callable[[int], None] = lambda played: None,
    ) -> Standings:
        """Play `games`, rounded up to pairs, and write the page, also if this is cut short.

        With `watch` it plays again whenever the entrants change, and returns only at Ctrl-C.
        """
        if games is not None and games < 0:
            raise InputError(f"a ladder plays 0 games or more, not {games}")
        self.folder.read()
        with (
            open_compute(workers, ray, self._note) as compute,
            closing(Run(self.folder, compute, ray is not None, self._note, progress)) as run,
        ):
            try:
                run.play(GAMES if games is None and not watch else games, watch)
            except KeyboardInterrupt:
                if not watch:
                    self._note(f"The {run.played:,} games that had ended are kept.")
                    raise
            finally:
                standings = run.publish()
        if run.errors:
            raise EngineError(
                f"{len(run.errors)} of {run.played} games failed, the first with: {run.errors[0]}"
            )
        return standings

    def show(self) -> Standings:
        """Write the page, and return the standings that it shows. No game is played, and no code is run."""
        return write_ladder_page(self.folder)
