"""Reading a user's file up to a size limit, and unpacking it if its suffix says that it is compressed."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from .errors import InputError

STREAMS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
"""How to open each kind of compressed stream, by suffix."""
ZIP = ".zip"
_OTHER_ARCHIVES = (".tar", ".tgz", ".7z", ".rar", ".zst")
_ENCRYPTED = 1
"""The bit in a zip member's flags."""
_LISTED = 5


def read_unpacked(path: Path, max_bytes: int) -> bytes:
    """The file's content. Unpacking stops as soon as it passes `max_bytes`."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_ARCHIVES or path.stem.lower().endswith(".tar"):
        raise InputError(f"{path} is a kind of archive that is not read; unpack it first")
    try:
        if path.stat().st_size > max_bytes:
            raise _too_large(str(path), max_bytes)
        with (
            _only_member(path, max_bytes) if suffix == ZIP else STREAMS.get(suffix, open)(path, "rb") as file
        ):
            data: bytes = file.read(max_bytes + 1)
    except (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        raise InputError(f"{path} is damaged, cut short or not a {suffix} file ({error})") from None
    except NotImplementedError as error:
        raise InputError(f"cannot unpack {path} ({error}); unpack it first") from None
    if len(data) > max_bytes:
        raise _too_large(f"{path}, unpacked," if suffix in STREAMS else str(path), max_bytes)
    return data


def _only_member(path: Path, max_bytes: int) -> Any:
    """Opens the one file in a zip archive. Folders, and the hidden files that macOS adds, do not count."""
    with zipfile.ZipFile(path) as archive:
        members = [
            each
            for each in archive.infolist()
            if not each.filename.endswith("/") and not PurePosixPath(each.filename).name.startswith(".")
        ]
        if not members:
            raise InputError(f"{path} holds no file")
        if len(members) > 1:
            names = ", ".join(each.filename for each in members[:_LISTED]) + ", …" * (len(members) > _LISTED)
            raise InputError(
                f"{path} holds {len(members)} files ({names}); unpack it, and name those to read"
            )
        if members[0].flag_bits & _ENCRYPTED:
            raise InputError(f"{path} is encrypted; unpack it with its password first")
        if members[0].file_size > max_bytes:
            raise _too_large(f"{path}, unpacked,", max_bytes)
        return archive.open(members[0])


def _too_large(what: str, max_bytes: int) -> InputError:
    return InputError(f"{what} is over {max_bytes / 10**6:g} MB, which is the limit for such a file")
