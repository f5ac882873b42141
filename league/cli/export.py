"""`openra-league export`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import TrustOption
from .output import note, results_only, say


def export(
    player: Annotated[str, typer.Argument(metavar="PLAYER", help="A champion, a season or a checkpoint.")],
    out: Annotated[Path, typer.Option(metavar="FILE.onnx|FILE.pt2", help="For ONNX, or for torch.export.")],
    trust: TrustOption = None,
) -> None:
    """Write a player's network to a file that runs without this package."""
    from ..export import export_network
    from ..players import load_player

    with results_only():
        loaded = load_player(player, note=note)
        names = export_network(loaded, out)
    say(f"{loaded.name} is in {out}, and the names of its inputs, features and actions are in {names}.")
