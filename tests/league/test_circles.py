from itertools import combinations

import numpy as np
import pytest
from seasons_on_paper import write_season
from simulated import Dice, decide, skilled

from openra_league.envs.results import Outcome
from openra_league.evaluation.game_log import GameLog
from openra_league.evaluation.matches.pairs import pair
from openra_league.league.recipes.recipe import Recipe
from openra_league.league.report import Findings, verdict, write_report
from openra_league.league.report.circles import TITLE
from openra_league.league.season.evaluator import Evaluator

NAMES = [f"main-{number:03}" for number in range(6)]


@pytest.mark.parametrize(
    ("skills", "opening"),
    [
        ((0, 4, 8, 12, 16, 20), "It is still making progress"),
        ((20, 16, 12, 8, 4, 0), "It has gone backwards"),
        ((0, 0, 12, 12, 12, 12), "It made progress early on"),
        ((0, 0, 0, 0, 0, 0), "No steady progress"),
        ((-20, -16, -12, -8, 12, -5), "It has gone backwards at the end: its last snapshot, main-005"),
        ((0, 0, 12, 12, 4, 24), "It is still making progress: its last snapshot, main-005"),
        ((0, 0, 0, 0, 20, 15), "It made progress, and may have slipped since"),
    ],
)
def test_the_thirds_of_a_season_are_compared(tmp_path, skills, opening):
    season = write_season(tmp_path, dict(zip(NAMES, skills, strict=True)))
    assert verdict(Findings(season))[TITLE].startswith(opening)
    assert f"<h2>{TITLE}</h2>" in write_report(tmp_path).read_text(encoding="utf-8")


def test_rock_paper_scissors_is_called_a_circle(tmp_path):
    season, dice, rng = (
        write_season(tmp_path, dict.fromkeys(NAMES, 0), pairs=0),
        Dice(),
        np.random.default_rng(0),
    )
    games = []
    for early, late in list(combinations(range(6), 2)) * 8:
        game, _ = pair(dice.config.draw_game(rng), skilled(NAMES[late]), skilled(NAMES[early]))
        games.append(decide(game, outcome=(Outcome.DRAW, Outcome.WIN, Outcome.LOSS)[late // 2 - early // 2]))
    with GameLog(season.log_path, write=True) as log:
        log.add(games, "evaluation", dice.config, dice.fingerprint())
    assert verdict(Findings(season))[TITLE].startswith("It goes round in circles")


def test_a_snapshot_meets_all_earlier_ones_until_they_are_too_many_for_its_games(tmp_path):
    dice, names = Dice(), [f"main-{number:03}" for number in range(20)]
    with GameLog(tmp_path / "games.sqlite", write=True) as log:
        recipe = Recipe.parse({"evaluation": {"games": 16}})
        Evaluator(recipe, log, dice, skilled, lambda text: None).evaluate(["bot:balanced"], names, 0)

    def met(name):
        return [min(each.names) for each in dice.taken if max(each.names) == name]

    assert set(met("main-004")) == {"bot:balanced", *names[:4]}
    assert len(met("main-019")) == 24 and {names[each] for each in (2, 7, 11, 16)} <= set(met("main-019"))
