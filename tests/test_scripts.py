"""`./run`, with a stand-in for Python that lays a venv out as each platform does."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PYTHON = """#!/bin/sh
echo "$*" >> calls
case "$*" in
-c*) exec "$REAL_PYTHON" -c "import sys; sys.version_info = (3, $MINOR, 0); $2" ;;
"-m venv .venv") mkdir -p .venv/$FOLDER && cp "$0" .venv/$FOLDER/python ;;
*--editable*) printf '#!/bin/sh\\necho ran "$@"\\n' > .venv/$FOLDER/openra-league; chmod +x .venv/$FOLDER/* ;;
esac
"""
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(ROOT / "scripts", (clone := tmp_path / "my clone") / "scripts")
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, clone)
    (python := tmp_path / "python").touch(0o755)
    python.write_text(PYTHON)
    return clone


def run(clone, folder="bin", minor=11):
    python = {"PYTHON": str(clone.parent / "python"), "REAL_PYTHON": sys.executable}
    environment = os.environ | python | {"FOLDER": folder, "MINOR": str(minor)}
    return subprocess.run(
        [clone / "run", "--help"], capture_output=True, env=environment, cwd=clone.parent, text=True
    )


@pytest.mark.parametrize("folder", ["bin", "Scripts"])
def test_run_installs_once_and_finds_the_command_in_either_layout(clone, folder):
    runs = [run(clone, folder) for _ in range(2)]
    assert [(each.stdout, "Installing" in each.stderr) for each in runs] == [
        ("ran --help\n", True),
        ("ran --help\n", False),
    ]


@pytest.mark.parametrize("minor", [10, 11, 14, 15])
def test_run_takes_only_a_python_that_the_package_allows(clone, minor):
    allowed, done = f"3.{minor}" in SpecifierSet(PROJECT["requires-python"]), run(clone, minor=minor)
    assert (done.returncode == 0, (clone / ".venv").exists()) == (allowed, allowed)
    assert ("Python 3.11 to 3.14 is needed" in done.stderr) != allowed


def test_run_installs_supersuit_without_tinyscaler(clone):
    run(clone)
    (call,) = (line for line in (clone / "calls").read_text().splitlines() if "supersuit" in line)
    assert {"install", "--no-deps"} <= set(call.split())


@pytest.mark.parametrize(
    ("python", "machine", "has_wheel"),
    [
        ("3.11", "x86_64", True),
        ("3.12", "arm64", True),
        ("3.13", "x86_64", False),
        ("3.11", "aarch64", False),
    ],
)
def test_supersuit_is_required_only_where_tinyscaler_has_a_wheel(python, machine, has_wheel):
    lists = (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    (supersuit,) = (Requirement(line) for lines in lists for line in lines if line.startswith("supersuit"))
    assert supersuit.marker.evaluate({"python_version": python, "platform_machine": machine}) == has_wheel
