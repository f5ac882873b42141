"""A season's report: one HTML file that works offline."""

from .page import write_report
from .showcase import finish_season

__all__ = ["finish_season", "write_report"]
