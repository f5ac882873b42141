import re
from pathlib import Path

import pytest

from openra_league.agents.bots import BOTS
from openra_league.envs.adapters.seating import ParallelConfig
from openra_league.envs.rewards.shaping import COMPONENTS
from openra_league.envs.spec import find_spec
from openra_league.envs.v0 import features as v0_features
from openra_league.envs.v1 import features as v1_features

PAGES = {
    spec: (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")
    for spec, name in (("v0", "env.md"), ("v1", "v1.md"))
}


def section(title, spec):
    return PAGES[spec].split(f"\n## {title}\n")[1].split("\n## ")[0]


def first_column(title, spec="v0"):
    cells = re.findall(r"^\| (.*?) \|", section(title, spec), re.MULTILINE)
    return tuple(re.findall(r"`(\w+)`", " ".join(cells)))


def test_the_page_lists_every_action_setting_potential_and_bot():
    for spec in PAGES:
        assert first_column("Actions", spec) == find_spec(spec).actions
    assert first_column("Settings") == tuple(ParallelConfig.model_fields)
    assert first_column("Rewards") == COMPONENTS
    assert first_column("Policies") + first_column("Bots", "v1") == tuple(BOTS)


@pytest.mark.parametrize(("spec", "table"), [("v0", v0_features.TABLE), ("v1", v1_features.TABLE)])
def test_the_page_describes_the_features_as_the_code_does(spec, table):
    rows = [
        f"| `{name}{'_*' if parts else ''}` | {unit} | {meaning} |" for name, unit, parts, meaning in table
    ]
    assert re.findall(r"^\| `.*", section("Observations", spec), re.MULTILINE) == rows


@pytest.mark.parametrize("spec", PAGES)
def test_the_example_plays_a_game(spec, capsys):
    exec(PAGES[spec].split("```python\n")[1].split("```")[0], {})
    assert capsys.readouterr().out.strip() in ("win", "loss", "timeout")
