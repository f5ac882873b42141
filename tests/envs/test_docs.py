import re
from pathlib import Path

from openra_league.agents.bots import BOTS
from openra_league.envs.adapters.seating import ParallelConfig
from openra_league.envs.rewards.shaping import COMPONENTS
from openra_league.envs.v0.actions import ACTION_NAMES
from openra_league.envs.v0.features import TABLE

PAGE = (Path(__file__).parents[2] / "docs" / "env.md").read_text(encoding="utf-8")


def section(title):
    return PAGE.split(f"\n## {title}\n")[1].split("\n## ")[0]


def first_column(title):
    cells = re.findall(r"^\| (.*?) \|", section(title), re.MULTILINE)
    return tuple(re.findall(r"`(\w+)`", " ".join(cells)))


def test_the_page_lists_every_action_setting_potential_and_bot():
    assert first_column("Actions") == ACTION_NAMES
    assert first_column("Settings") == tuple(ParallelConfig.model_fields)
    assert first_column("Rewards") == COMPONENTS
    assert first_column("Policies") == tuple(BOTS)


def test_the_page_describes_the_features_as_the_code_does():
    rows = [
        f"| `{name}{'_*' if parts else ''}` | {unit} | {meaning} |" for name, unit, parts, meaning in TABLE
    ]
    assert re.findall(r"^\| `.*", section("Observations"), re.MULTILINE) == rows


def test_the_example_plays_a_game(capsys):
    exec(PAGE.split("```python\n")[1].split("```")[0], {})
    assert capsys.readouterr().out.strip() in ("win", "loss", "timeout")
