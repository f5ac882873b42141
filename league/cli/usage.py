"""Help that names each value as Unix commands do, such as `--games GAMES`, and not by its Python type."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _named(super().get_params(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [each for each in self.params if isinstance(each, TyperArgument)]
        return [
            "[OPTIONS]",
            *(f"{each.metavar}" if each.required else f"[{each.metavar}]" for each in arguments),
        ]


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _named(super().get_params(ctx))


def _named(params: list[Any]) -> list[Any]:
    for param in params:
        if isinstance(param, TyperArgument):
            # Newer versions of typer show this beside an argument, and have no setting to hide it.
            vars(param)["display_type_rich"] = lambda ctx: None
        elif param.metavar is None:
            param.metavar = "" if param.is_flag else param.name.rpartition("_")[2].upper()
    return params
