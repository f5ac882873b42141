"""The message for a feature whose optional dependencies are not installed."""

from importlib.util import find_spec

from .errors import InputError


def require_extra(feature: str, extra: str, *packages: str) -> None:
    """Refuse `feature` unless all the `packages` of this `extra` are installed. It imports none of them.

    Each package must have the same name for pip as for `import`.
    """
    if missing := [name for name in packages if find_spec(name) is None]:
        names = " ".join(missing)
        raise InputError(
            f"{feature} needs this package's `{extra}` extra; install that, or: pip install {names}"
        )
