import ast
import fnmatch
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ("bridge", "envs", "agents", "evaluation", "league")
FILES = {
    file.relative_to(ROOT).with_suffix("").parts: file
    for layer in LAYERS
    for file in (ROOT / layer).rglob("*.py")
}
DOTTED = {".".join(module).removesuffix(".__init__"): module for module in FILES}


def names_in(node, module):
    """The dotted names that a node may import. They may be relative, and may hold the wildcard `*`."""
    if isinstance(node, ast.ImportFrom):
        return [
            f"{'.' * node.level}{node.module or ''}{'.' * bool(node.module)}{each.name}"
            for each in node.names
        ]
    if isinstance(node, ast.Import):
        return [each.name for each in node.names]
    if isinstance(node, ast.Dict):  # a table of lazy names, whose values are relative to the package
        values = [each.value for each in node.values if isinstance(each, ast.Constant)]
        return [f".{each}" for each in values if isinstance(each, str)] if module[-1] == "__init__" else []
    if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
        return [text_of(each) for each in node.args[:1]]
    return re.findall(
        r"openra_league(?:\.\w+)+",
        text_of(node).replace("<package>", ".".join(("openra_league", *module[:-1]))),
    )


def text_of(node):
    """A string's text. In an f-string, `__package__` becomes `<package>`, and any other expression `*`."""
    if isinstance(node, ast.JoinedStr):
        return "".join(
            text_of(each) or ("<package>" if "__package__" in ast.unparse(each) else "*")
            for each in node.values
        )
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def imported_by(module, source):
    """Also inside functions, for types alone, and by a name in a string."""
    for node in ast.walk(ast.parse(source)):
        statement = isinstance(node, ast.Import | ast.ImportFrom)
        for name in names_in(node, module):
            if dots := len(name) - len(name.lstrip(".")):
                name = ".".join(("openra_league", *module[:-dots], name[dots:]))
            top, _, name = name.partition(".")
            if top == "openra_league":
                found = [DOTTED[each] for each in fnmatch.filter(DOTTED, name) if not name.endswith("*")]
                parent = DOTTED.get(name.rpartition(".")[0])
                yield from found or ([parent] if statement and parent else [])


IMPORTS = {
    module: set(imported_by(module, file.read_text(encoding="utf-8"))) - {module}
    for module, file in FILES.items()
}


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    from ..league.players import load_player",
        "from ..league import players",
        "import openra_league.league.players",
        "import_module('..league.players', __package__)",
        "import_module(f'..{layer}.players', __package__)",
        "NAME = 'openra_league.league.players:load_player'",
    ],
)
def test_every_way_to_import_a_module_is_seen(source):
    assert ("league", "players") in set(imported_by(("envs", "opponents"), source))


def test_the_projects_own_lazy_imports_are_seen():
    assert ("envs", "v1", "spec") in IMPORTS["envs", "spec"]
    assert ("agents", "isolation", "keeper") in IMPORTS["agents", "isolation", "process"]
    table = "MODULES = {'run_season': 'season.run', 'Match': '.evaluation.matches.match'}"
    expected = {("league", "season", "run"), ("evaluation", "matches", "match")}
    assert set(imported_by(("league", "__init__"), table)) == expected


def test_imports_run_one_way():
    edges = {(module, other) for module, others in IMPORTS.items() for other in others}
    assert (("envs", "batch"), ("bridge", "engine")) in edges
    assert [edge for edge in edges if LAYERS.index(edge[0][0]) < LAYERS.index(edge[1][0])] == []


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(FILES)


def test_no_folders_beside_each_other_import_each_other_in_a_circle_at_any_depth():
    folders = {module[:depth]: set() for module in FILES for depth in range(1, len(module))}
    for module, others in IMPORTS.items():
        for other in others:
            for depth in range(1, min(len(module), len(other))):
                if module[:depth] != other[:depth]:
                    folders[module[:depth]].add(other[:depth])
                    break
    assert ("league", "matchmaking") in folders["league", "season"]
    assert len(list(TopologicalSorter(folders).static_order())) == len(folders)


def test_v1_imports_nothing_of_v0():
    for module, others in IMPORTS.items():
        if "v1" in module or module[-1] == "red_alert_v1":
            assert [other for other in others if "v0" in other or other[-1] == "red_alert_v0"] == [], module
