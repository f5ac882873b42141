"""Making the ladder's own copy of a player, and loading a player from its copy."""

import shutil
from dataclasses import replace
from pathlib import Path

from ...agents.bots import BOTS
from ...agents.checkpoint import SUFFIX, Checkpoint
from ...agents.isolation.policy import Home, IsolatedPolicy
from ...agents.player import Player
from ...agents.scripts import ScriptPolicy
from ...bridge.errors import InputError
from ...bridge.paths import expanded
from ...envs import plugins
from ..files.folder import is_season
from ..files.script_file import SCRIPT_SUFFIX, read_script, write_script
from ..players import CHAMPIONS, Note, checkpoint_player, checkpoints_in, load_player
from ..report.figures import counted, listed
from .code import Source, files_in, source_at, source_named
from .folder import Code, LadderFolder, Version

CHECKPOINT, _SCRIPT, _CODE = f"player{SUFFIX}", f"script{SCRIPT_SUFFIX}", "code"


def make_copy(name: str, player: str, into: Path, ladder: LadderFolder, note: Note) -> Version:
    """Copy what `player` stands for. The paths of the Version are relative to `into`."""
    kind, colon, rest = player.strip().partition(":")
    if kind.lower() + colon == plugins.PREFIX:
        return Version(name=name, code=_copy_named(plugins.PREFIX + rest, into, ladder))
    if _is_source(path := expanded(player)) and player.strip().lower() not in CHAMPIONS:
        return Version(name=name, code=_copy_source(source_at(path), into, ladder))
    loaded = load_player(player, note=note)
    if isinstance(loaded.policy, ScriptPolicy):
        write_script(into / _SCRIPT, loaded.policy.script)
        return Version(name=name, file=_SCRIPT)
    if not (file := _checkpoint_file(loaded, path)):
        return Version(name=name, built_in=loaded.name)
    checkpoint = Checkpoint.load(shutil.copyfile(file, into / CHECKPOINT))
    if plugins.is_plugin(checkpoint.spec):
        raise InputError(f"{player} cannot enter: it plays a Spec of its own, which cannot be put on a clock")
    codes = (_copy_named(needed, into, ladder) for needed in checkpoint.needs)
    return Version(name=name, file=CHECKPOINT, code=next(codes, None))


def copied_code(into: Path) -> str:
    """A sentence on the files of code that `make_copy` took."""
    files = filter(Path.is_file, sorted((into / _CODE).rglob("*")))
    names = ["/".join(each.relative_to(into / _CODE).parts[1:]) for each in files if each.suffix != ".pyc"]
    if not names:
        return "Its module is installed, so it was not copied, and must stay installed."
    return f"Copied {counted(len(names), 'file')}: {listed(names, 6)}."


def moved(version: Version, folder: str) -> Version:
    """The version, once what `make_copy` made has become that folder of the ladder."""
    code = version.code and version.code.model_copy(
        update={"folder": f"{folder}/{version.code.folder}", "root": f"{folder}/{version.code.root}"}
    )
    return version.model_copy(update={"file": version.file and f"{folder}/{version.file}", "code": code})


def load_copy(version: Version, ladder: Path, move_timeout: float) -> Player:
    """Raises InputError if the copy is missing or damaged. Code that fails to load forfeits instead."""
    ladder = ladder.absolute()
    file = ladder / version.file if version.file else None
    if code := version.code:
        if not (ladder / code.folder).is_dir():
            raise InputError(f"its copy in {code.root} is missing")
        home = Home(ladder / code.folder, ladder / code.root, file)
        return Player(version.label, IsolatedPolicy(code.name, move_timeout, home))
    if file is None:
        return replace(load_player(version.built_in or ""), name=version.label)
    if file.suffix == SCRIPT_SUFFIX:
        return read_script(file).player(version.label)
    if (checkpoint := Checkpoint.load(file)).needs:
        raise InputError(f"{version.file} needs {checkpoint.needs[0]}, of which the ladder has no copy")
    return checkpoint_player(checkpoint, version.label)


def _is_source(path: Path) -> bool:
    if path.is_file():
        return path.suffix.lower() == ".py"
    return path.is_dir() and not is_season(path) and any(each.suffix == ".py" for each in files_in(path))


def _checkpoint_file(player: Player, path: Path) -> Path | None:
    """The file from which `load_player` took a network, if it is one."""
    if player.stock_bot or any(player.policy is each for each in BOTS.values()):
        return None
    if player.name in CHAMPIONS and player.name == str(path).strip().lower():
        return CHAMPIONS[player.name]
    folder, _, member = player.name.rpartition("@")
    return path if path.is_file() else checkpoints_in(Path(folder))[member]


def _copy_named(name: str, into: Path, ladder: LadderFolder) -> Code:
    if source := source_named(name):
        return _copy_source(source, into, ladder)
    (into / _CODE).mkdir()
    return Code(name=name, folder=_CODE, root=_CODE)


def _copy_source(source: Source, into: Path, ladder: LadderFolder) -> Code:
    folder = source.copy(into / _CODE, (ladder.path, ladder.record_path, *ladder.own_paths, into))
    return Code(name=source.name, folder=folder.relative_to(into).as_posix(), root=_CODE)
