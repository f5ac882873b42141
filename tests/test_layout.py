import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ("bridge", "envs", "agents", "evaluation", "league")


def layers_imported_by(file):
    package = file.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) - node.level + 1], *filter(None, (node.module or "").split("."))]
            yield from ((base or [alias.name])[0] for alias in node.names)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = [
                f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".").split(".") for alias in node.names
            ]
            yield from (name[1] for name in names if name[0] == "openra_league" and name[1:])


def test_imports_run_one_way():
    edges = {
        (layer, imported, file.name)
        for layer in LAYERS
        for file in (ROOT / layer).rglob("*.py")
        for imported in layers_imported_by(file)
        if imported in LAYERS
    }
    assert ("envs", "bridge", "batch.py") in edges
    assert [edge for edge in edges if LAYERS.index(edge[0]) < LAYERS.index(edge[1])] == []
