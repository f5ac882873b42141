"""Changing who is on a ladder: adding a version, following a season, and retiring an entrant."""

import shutil
import tempfile
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...agents.isolation.policy import IsolatedPolicy
from ...bridge.errors import InputError, unknown
from ...bridge.paths import expanded
from ...evaluation.matches.executor import check_players
from ...evaluation.matches.rules import training_notes
from ...evaluation.outputs import check_output_folder
from ...evaluation.versions import spec_name
from ..files.folder import SeasonFolder, is_season
from ..players import Note, close_players, sound
from .copies import CHECKPOINT, copied_code, load_copy, make_copy, moved
from .folder import Followed, LadderFolder, Record, Version
from .terms import check_terms, keep_maps, new_record

LONGEST_NAME = 100


def add(folder: LadderFolder, name: str, player: str, terms: Mapping[str, Any], note: Note) -> Version:
    """The copy is made and tried elsewhere, so that a player that is refused leaves no trace."""
    name = _tidy(name)
    if not player.strip():  # As a path, it would be the whole current folder.
        raise InputError("the player's name is empty")
    folder.check_free()
    check_output_folder(folder.path, "a ladder")
    record = folder.read() if folder.record_path.is_file() else new_record(terms)
    check_terms(folder, record, terms)
    followed = _season_to_follow(player)
    with tempfile.TemporaryDirectory() as scratch:
        (copy := Path(scratch, "copy")).mkdir()
        version = _tried(make_copy(name, player, copy, folder, note), copy, record, note)
        if version.code:
            note(copied_code(copy))
        folder.path.mkdir(parents=True, exist_ok=True)
        with folder.lock("record"):
            if not folder.record_path.is_file():
                folder.write(record)
                keep_maps(folder, record)
            check_terms(folder, latest := folder.read(), terms)  # Another command may have made it.
            shutil.move(copy, folder.path / (place := _next_place(folder, latest)))
            return _append(folder, latest, moved(version, place), followed)


def retire(folder: LadderFolder, name: str) -> None:
    folder.read()
    with folder.lock("record"):
        record, name = folder.read(), _tidy(name)
        if name not in record.newest:
            raise unknown("entrant", name, record.newest)
        followed = {other: each for other, each in record.followed.items() if other != name}
        folder.write(record.changed(retired=sorted({*record.retired, name}), followed=followed))


def renew(folder: LadderFolder, version: Version, key: str | None) -> Version | None:
    """If the version still plays, enter it again as the next one, with the key that it has now."""
    with folder.lock("record"):
        if version.label not in (record := folder.read()).playing:
            return None
        return _append(
            folder, record, version.model_copy(update={"key": key}), record.followed.get(version.name)
        )


def follow_seasons(folder: LadderFolder, note: Note) -> None:
    """If a followed season's main agent has new snapshots, the latest becomes the next version."""
    for name, followed in folder.read().followed.items():
        files = SeasonFolder(followed.season).players()
        if not (new := {each: path for each, path in files.items() if each not in followed.seen}):
            continue
        with folder.lock("record"):
            if (record := folder.read()).followed.get(name) != followed:
                continue
            seen = Followed(season=followed.season, seen=(*followed.seen, *new))
            try:
                note(_enter_latest(folder, record, name, new, seen, note))
            except (InputError, FileNotFoundError) as error:
                note(f"{name} keeps its version: {error}")
                folder.write(record.changed(followed=record.followed | {name: seen}))


def _enter_latest(
    folder: LadderFolder, record: Record, name: str, files: dict[str, Path], seen: Followed, note: Note
) -> str:
    steps = {each: info.get("steps", 0) for each, info in sound(files, note) if info.get("role") == "main"}
    if not steps:
        raise InputError("its season's new snapshots are not a main agent's")
    latest = max(reversed(steps), key=steps.__getitem__)
    (folder.path / (place := _next_place(folder, record))).mkdir()
    shutil.copyfile(files[latest], folder.path / place / CHECKPOINT)
    # A user's network stays the same throughout a season, so the snapshots share one copy of its code.
    version = Version(name=name, file=f"{place}/{CHECKPOINT}", code=record.newest[name].code)
    version = _append(folder, record, _tried(version, folder.path, record, lambda text: None), seen)
    return f"{version.label} is {latest} of its season."


def _tidy(name: str) -> str:
    """Names that differ only in their spaces, or in how Unicode spells an accent, are the same name."""
    tidy = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(tidy) <= LONGEST_NAME:
        raise InputError(f"an entrant's name has from 1 to {LONGEST_NAME} characters, not {len(tidy):,}")
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in tidy):
        raise InputError(f"an entrant's name cannot hold control characters, as {tidy!r} does")
    return tidy


def _season_to_follow(player: str) -> Followed | None:
    """`SEASON` and `SEASON@last` are followed. `SEASON@NAME` is that one snapshot."""
    for text in (player, player.removesuffix("@last")):
        if is_season(path := expanded(text)):
            return Followed(season=str(path.resolve()), seen=tuple(SeasonFolder(path).players()))
    return None


def _tried(version: Version, base: Path, record: Record, note: Note) -> Version:
    """Load the copy as a run would, and fill in what that tells."""
    player = load_copy(version, base, record.move_timeout)
    close_players([player])
    check_players([player] * bool(player.stock_bot), record.config)
    if isinstance(player.policy, IsolatedPolicy) and (fault := player.policy.broken):
        if player.policy.own_spec:
            raise InputError(f"{version.name} cannot enter: {fault.cause}")
        cause = fault.cause.replace(f"{base}/", "")
        note(f"Warning: the copy of {version.name} does not load, and will forfeit every game: {cause}")
        return version
    for warning in training_notes([player], record.config):
        note(warning.replace(version.label, version.name, 1).partition(" To play as")[0])
    return version.model_copy(update={"key": player.key, "spec": spec_name(player)})


def _next_place(folder: LadderFolder, record: Record) -> str:
    """The next version's folder, relative to the ladder. A command that was killed may have begun it."""
    folder.entrants_path.mkdir(exist_ok=True)
    shutil.rmtree(place := folder.entrants_path / f"{len(record.versions) + 1:04}", ignore_errors=True)
    return place.relative_to(folder.path).as_posix()


def _append(folder: LadderFolder, record: Record, version: Version, followed: Followed | None) -> Version:
    name, today = version.name, datetime.now(UTC).date().isoformat()
    number = record.newest[name].number + 1 if name in record.newest else 1
    version = version.model_copy(update={"number": number, "added": today})
    folder.write(
        record.changed(
            versions=(*record.versions, version),
            retired=[each for each in record.retired if each != name],
            followed={key: each for key, each in (record.followed | {name: followed}).items() if each},
        )
    )
    return version
