import re
from importlib import import_module
from pathlib import Path

import pytest

from openra_league import evaluation, league
from openra_league.envs.measures import MEASURES

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_measures_are_described_as_the_code_does():
    assert "".join(f"| `{name}` | {meaning} |\n" for name, meaning in MEASURES.items()) in page("ratings.md")


@pytest.mark.usefixtures("workplace")
def test_the_example_plays_a_match_and_a_ranking(capsys):
    exec(page("python.md").split("```python\n")[1].split("```")[0], {})
    score, *players = (line.split()[0] for line in capsys.readouterr().out.splitlines())
    assert 0 <= float(score) <= 1
    assert sorted(players) == ["bot:balanced", "bot:rush", "bot:tanks"]


def test_the_public_api_is_listed_whole_and_exists():
    table, listed = page("python.md").split("| Module | Names |\n| --- | --- |\n")[1].split("\n\n")[0], set()
    for row in table.splitlines():
        modules, names = (re.findall(r"`([\w.]+)`", cell) for cell in row.split("|")[1:3])
        for name in (name for name in names if "." not in name):
            assert any(hasattr(import_module(f"openra_league.{each}"), name) for each in modules), name
            listed.add(name)
    assert listed >= {*evaluation.__all__, *league.__all__}


@pytest.mark.parametrize("path", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name)
def test_every_link_leads_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [each.lower().replace(" ", "-") for each in headings], f"{target}#{anchor}"
