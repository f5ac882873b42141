from pathlib import Path

import pytest

from openra_league.envs.measures import MEASURES

PAGE = (Path(__file__).parents[2] / "docs" / "ratings.md").read_text(encoding="utf-8")


def test_the_page_describes_the_measures_as_the_code_does():
    assert "".join(f"| `{name}` | {meaning} |\n" for name, meaning in MEASURES.items()) in PAGE


@pytest.mark.usefixtures("workplace")
def test_the_example_plays_a_match_and_a_ranking(capsys):
    exec(PAGE.split("```python\n")[1].split("```")[0], {})
    score, *players = (line.split()[0] for line in capsys.readouterr().out.splitlines())
    assert 0 <= float(score) <= 1
    assert sorted(players) == ["bot:balanced", "bot:rush", "bot:tanks"]
