"""The recipes, matrices and champions that ship with the package. Each lies in the folder of its Spec."""

from pathlib import Path

from ...agents.settings import NEWEST
from ...bridge.errors import InputError, unknown
from ...bridge.paths import expanded

CONFIGS = Path(__file__).parents[2] / "configs"


def shipped(pattern: str) -> dict[str, Path]:
    """By name: `v0/quick.toml` is `quick:v0`, and `v1/champion.1.safetensors` is `champion:v1.1`.

    A name with no version, such as `quick`, is the newest file of that name.
    """
    files = {}
    for path in sorted(CONFIGS.glob(f"v*/{pattern}"), key=lambda path: (version_of(path), path.stem)):
        name, dot, edition = path.stem.partition(".")
        files[name] = files[f"{name}:{version_of(path)}{dot}{edition}"] = path
    return files


def version_of(path: Path) -> str:
    """The Spec that a shipped file is for."""
    return path.relative_to(CONFIGS).parts[0]


def find_shipped(name: str, what: str, pattern: str) -> Path:
    """An error suggests the files of an older Spec only to those who name a version."""
    files, wanted = shipped(pattern), name.strip().lower()
    if wanted in files:
        return files[wanted]
    raise unknown(what, name, [each for each in files if ":" in each] if ":" in wanted else _newest(files))


def find_toml(config: str, what: str, pattern: str) -> Path:
    """The file that `config` names, or else the shipped one of that name."""
    path, files = expanded(config), shipped(pattern)
    names = ", ".join(_newest(files))
    if path.is_file():
        return path
    if not config.strip():
        raise InputError(f"the {what}'s name is empty; give a file, or one of {names}")
    if path.is_dir() and config.lower() not in files:
        raise InputError(f"{path} is a folder, not a {what}; to resume from it, use --out {path}")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"there is no file {path}; shipped with the package: {names}")
    return find_shipped(config, what, pattern)


def _newest(files: dict[str, Path]) -> list[str]:
    return [name for name, path in files.items() if ":" not in name and version_of(path) == NEWEST]
