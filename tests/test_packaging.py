"""The package as users install it: from a wheel or from git, and used far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from seasons import TINY

from openra_league.bridge.cache import cache_dir
from openra_league.bridge.openra.install import find_install

ROOT = Path(__file__).parents[1]
PACKAGED = ("bridge", "envs", "agents", "evaluation", "league", "configs")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in PACKAGED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org")
    for step in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "--message=all")):
        run(*git, *step)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    copy = shutil.copytree(source, tmp_path_factory.mktemp("wheel") / "source")
    run(sys.executable, "-c", "from setuptools.build_meta import build_wheel; build_wheel('..')", cwd=copy)
    return next(copy.parent.glob("*.whl"))


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def install(target, tmp_path_factory):
    """Into a new venv, which borrows our dependencies. Returns the package's folder, and what runs its
    command in a project with clashing folders.
    """
    home, project = tmp_path_factory.mktemp("venv"), tmp_path_factory.mktemp("project")
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    environment = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "OPENRA_DIR")
    }
    environment["OPENRA_LEAGUE_CACHE"] = str(cache_dir())
    offline = (
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--ignore-installed",
        "--disable-pip-version-check",
    )
    run(
        Path(paths["scripts"], "python"),
        "-m",
        "pip",
        "install",
        *offline,
        target,
        env=environment,
        cwd=project,
    )
    for name in ("envs", "agents"):
        (project / name).mkdir()
        (project / name / "__init__.py").write_text("raise SystemExit('the wrong package was imported')")
    before = files_in(package := Path(paths["purelib"], "openra_league"))
    assert before

    def command(*arguments, **variables):
        out = run(
            Path(paths["scripts"], "openra-league"), *arguments, cwd=project, env=environment | variables
        )
        assert files_in(package) == before
        return out

    return package, command


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory)[1]


def test_the_wheel_holds_every_package_and_data_file(source, wheel):
    files = (path.relative_to(source) for name in PACKAGED for path in files_in(source / name))
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {f"openra_league/{path.as_posix()}" for path in files} | {"openra_league/__init__.py"}


def test_git_installs_the_very_files_of_the_wheel(source, wheel, tmp_path_factory):
    package, command = install(f"git+{source.as_uri()}", tmp_path_factory)
    paths = (path for path in files_in(package) if "__pycache__" not in path.parts)
    with zipfile.ZipFile(wheel) as archive:
        held = {name: archive.read(name) for name in archive.namelist() if ".dist-info/" not in name}
    assert {path.relative_to(package.parent).as_posix(): path.read_bytes() for path in paths} == held
    assert "season" in command("--help")


def test_the_root_gives_the_wheels_version_and_imports_no_library(wheel):
    code = "import sys, openra_league as root; print(root.__version__, 'numpy' in sys.modules)"
    assert run(sys.executable, "-c", code).split() == [wheel.name.split("-")[1], "False"]


def test_an_installed_copy_plays_a_season(installed):
    changes = [f"--set={key}={json.dumps(value)}" for key, value in TINY.items()]
    assert ": run@main-" in installed("season", "quick", "--out", "run", *changes)


def test_an_installed_copy_has_the_oldest_champion_and_the_newest(installed):
    assert "champion:v0 (v0) against champion (v1): 2 games" in installed(
        "match", "champion:v0", "champion", "--games", "2"
    )


@pytest.mark.openra
def test_an_installed_copy_sets_up_openra(installed, tmp_path):
    assert "21 maps" in installed("engine", "setup", find_install().root, OPENRA_LEAGUE_CACHE=str(tmp_path))


def test_folders_of_results_in_a_checkout_do_not_change_the_lint(tmp_path):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "seasons").mkdir()
    (tmp_path / "sample.py").write_text("import pytest\nimport seasons\n\nimport openra_league\n")
    run(sys.executable, "-m", "ruff", "check", "--select", "I", "sample.py", cwd=tmp_path)
