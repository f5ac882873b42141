"""`./run`, with a stand-in for Python that lays a venv out as each platform does."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PYTHON = """#!/bin/sh
case "$*" in
"-m venv .venv") mkdir -p .venv/$FOLDER && cp "$0" .venv/$FOLDER/python ;;
*--editable*) printf '#!/bin/sh\\necho ran "$@"\\n' > .venv/$FOLDER/openra-league; chmod +x .venv/$FOLDER/* ;;
esac
"""


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
@pytest.mark.parametrize("folder", ["bin", "Scripts"])
def test_run_installs_once_and_finds_the_command_in_either_layout(tmp_path, folder):
    shutil.copytree(ROOT / "scripts", (clone := tmp_path / "my clone") / "scripts")
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, clone)
    (python := tmp_path / "python").touch(0o755)
    python.write_text(PYTHON)
    options = {"env": os.environ | {"PYTHON": str(python), "FOLDER": folder}, "cwd": tmp_path, "text": True}
    runs = [subprocess.run([clone / "run", "--help"], capture_output=True, **options) for _ in range(2)]
    assert [(each.stdout, "Installing" in each.stderr) for each in runs] == [
        ("ran --help\n", True),
        ("ran --help\n", False),
    ]
