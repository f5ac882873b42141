"""Files that are whole or absent: atomic writes, and safetensors with a format version and a checksum."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ..bridge.arrays import Array
from ..bridge.errors import InputError

_KEY = "openra_league"
"""All metadata is under one key, as safetensors writes several in random order and equal files would differ.
"""
_LONGEST_HEADER = 100_000_000


class DamagedFileError(InputError):
    """A file of ours is cut short, altered or missing."""


def write_atomically(path: Path, data: bytes) -> None:
    """Whenever this is interrupted, `path` holds either what it held or all of `data`."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
    if os.name == "posix":  # elsewhere a folder cannot be opened
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def checksum(content: Any, tensors: Mapping[str, Array] | None = None) -> str:
    """The SHA-256 of JSON values and named arrays."""
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode())
    for name, tensor in sorted((tensors or {}).items()):
        digest.update(f"{name} {tensor.dtype.str} {tensor.shape}".encode() + tensor.tobytes())
    return digest.hexdigest()


def seal(kind: str, version: int, content: Any, tensors: Mapping[str, Array] | None = None) -> dict[str, Any]:
    """Wrap JSON values with their format and checksum."""
    content = json.loads(json.dumps(content))
    return {"format": kind, "version": version, "sha256": checksum(content, tensors), "content": content}


def unseal(
    source: object, text: str | bytes, kind: str, version: int, tensors: Mapping[str, Array] | None = None
) -> Any:
    """Verify a sealed JSON text's format and checksum, and return its content. Errors name `source`."""
    envelope = _envelope(source, text, kind, version)
    if envelope["sha256"] != checksum(envelope["content"], tensors):
        raise DamagedFileError(f"{source} is damaged or was edited: its checksum does not match")
    return envelope["content"]


def pack(kind: str, version: int, content: Any, tensors: Mapping[str, Array]) -> bytes:
    """The bytes of a safetensors file."""
    arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    return safetensors.numpy.save(arrays, {_KEY: json.dumps(seal(kind, version, content, arrays))})


def unpack(source: object, data: bytes, kind: str, version: int) -> tuple[Any, dict[str, Array]]:
    """The content and tensors that `pack` was given."""
    text = _metadata(source, data, kind)
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise DamagedFileError(f"{source} is damaged or cut short ({error})") from None
    return unseal(source, text, kind, version, tensors), tensors


def as_part(arrays: Mapping[str, Array], prefix: str) -> dict[str, Array]:
    """The arrays, with `prefix` before each name. `part_of` gives them back."""
    return {prefix + name: array for name, array in arrays.items()}


def part_of(state: Mapping[str, Array], prefix: str) -> dict[str, Array]:
    """The arrays whose names begin with `prefix`, without it."""
    return {name.removeprefix(prefix): array for name, array in state.items() if name.startswith(prefix)}


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise DamagedFileError(f"cannot read {path}: {error.strerror}") from None


def _metadata(source: object, data: bytes, kind: str) -> str:
    length = int.from_bytes(data[:8], "little")
    try:
        header = json.loads(data[8 : 8 + min(length, _LONGEST_HEADER)])
    except ValueError:
        raise DamagedFileError(f"{source} is damaged, or is not a safetensors file") from None
    try:
        return str(header["__metadata__"][_KEY])
    except (KeyError, TypeError):
        raise DamagedFileError(f"{source} is damaged, or is not an openra-league {kind}") from None


def _envelope(source: object, text: str | bytes, kind: str, version: int) -> dict[str, Any]:
    try:
        whole = json.loads(text)
        envelope = {key: whole[key] for key in ("format", "version", "sha256", "content")}
        newer = envelope["version"] > version
    except (ValueError, KeyError, TypeError):
        raise DamagedFileError(f"{source} is damaged: it cannot be read as a {kind}") from None
    if envelope["format"] != kind:
        raise DamagedFileError(f"{source} holds a {envelope['format']}, not a {kind}")
    if newer:
        raise InputError(
            f"{source} is a {kind} of format {envelope['version']}, and this release reads up to {version}; "
            "upgrade openra-league"
        )
    return envelope
