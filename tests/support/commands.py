"""Running the command in this process."""

import json
import sys
from dataclasses import dataclass

import pytest

from openra_league.league.cli.main import main
from openra_league.league.studies import kept_games


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """An empty current folder, with its own kept games and its own `py:` modules."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(kept_games, "cache_dir", lambda: tmp_path / "cache")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def command(workplace, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capsys.readouterr())

    return run
