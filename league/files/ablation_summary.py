"""The result that `ablate` last printed, which its folder keeps for the page."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...agents.storage import read_bytes, seal, unseal, write_atomically

SUMMARY_FORMAT = 1
_NAME, _KIND = "ablation-summary.json", "summary of an ablation"


def write_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    write_atomically(folder / _NAME, json.dumps(seal(_KIND, SUMMARY_FORMAT, summary), indent=2).encode())


def read_summary(folder: Path) -> dict[str, Any] | None:
    path = folder / _NAME
    return dict(unseal(path, read_bytes(path), _KIND, SUMMARY_FORMAT)) if path.is_file() else None


def label(value: object) -> str:
    """A value of the grid, as a reader sees it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
