"""Reports on a season, or on several: one HTML file that works offline."""

from .findings import Findings
from .live import LiveReport
from .showcase import finish_season
from .verdict import recommendation, verdict
from .writing import write_report

__all__ = ["Findings", "LiveReport", "finish_season", "recommendation", "verdict", "write_report"]
