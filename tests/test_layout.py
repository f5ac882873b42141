import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ("bridge", "envs", "agents", "evaluation", "league")
FILES = {
    file.relative_to(ROOT).with_suffix("").parts: file
    for layer in LAYERS
    for file in (ROOT / layer).rglob("*.py")
}


def imported_by(module):
    """Also inside functions, and for types alone."""
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (*module[: -node.level], *filter(None, (node.module or "").split(".")))
            names = [(*base, alias.name) for alias in node.names]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            paths = [
                f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".").split(".") for alias in node.names
            ]
            names = [tuple(path[1:]) for path in paths if path[0] == "openra_league"]
        else:
            continue
        for name in names:
            yield next(
                each
                for each in (name, (*name, "__init__"), name[:-1], (*name[:-1], "__init__"))
                if each in FILES
            )


IMPORTS = {module: set(imported_by(module)) for module in FILES}


def test_imports_run_one_way():
    edges = {(module, other) for module, others in IMPORTS.items() for other in others}
    assert (("envs", "batch"), ("bridge", "engine")) in edges
    assert [edge for edge in edges if LAYERS.index(edge[0][0]) < LAYERS.index(edge[1][0])] == []


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(FILES)


def test_no_folders_of_a_package_import_each_other_in_a_circle():
    folders = {module[:2]: set() for module in FILES if len(module) > 2}
    for module in (each for each in FILES if each[:2] in folders):
        folders[module[:2]] |= {other[:2] for other in IMPORTS[module] if other[:2] in folders} - {module[:2]}
    assert ("league", "matchmaking") in folders["league", "season"]
    assert len(list(TopologicalSorter(folders).static_order())) == len(folders)
