"""Keeping a running season's report up to date."""

import time
from collections.abc import Callable

from ...bridge.errors import InputError
from ..files.folder import SeasonFolder
from .findings import Findings
from .page import RELOAD_SECONDS, write_season_page

FIRST_SECONDS = 5
"""A season that ends sooner only writes its final report."""
TIME_SHARE = 0.01
"""Writing the report takes at most this share of a season's time."""


class LiveReport:
    def __init__(self, season: SeasonFolder, note: Callable[[str], None]) -> None:
        self._path, self._note = season.path, note
        # A report from an earlier run is out of date as soon as the season goes on.
        self._due = time.monotonic() + (0 if season.report_path.exists() else FIRST_SECONDS)

    def refresh(self) -> None:
        """Write the report again if that is due. The season goes on even if it cannot be written."""
        if (began := time.monotonic()) < self._due:
            return
        season = SeasonFolder(self._path)
        try:
            write_season_page(Findings(season), season.report_path, finished=False)
        except (OSError, InputError) as error:
            self._note(f"The report was not brought up to date: {error}")
        self._due = began + max(RELOAD_SECONDS, (time.monotonic() - began) / TIME_SHARE)
