"""The sorts of season that a report must suit, on paper."""

from seasons_on_paper import SKILLS, write_season

HOSTILE = "py:<img src=x onerror=\"document.title='run'\"></svg>&amp;"
BOTS = {"bot:balanced": 0, "bot:blitz": -3, "bot:bunker": 4, "bot:idle": -14}


def climb(learner, count, top, start=-2):
    return {
        f"{learner}-{each:03}": start + (top - start) * (each / (count - 1)) ** 0.5 for each in range(count)
    }


SEASONS = {
    "long": {"skills": climb("main", 45, 14) | BOTS | {HOSTILE: 1}, "pairs": 1, "finished": True},
    "learners": {
        "skills": climb("main", 6, 14)
        | {"main-000": -12, "main-001": 0}
        | climb("hunter", 3, 1, 0)
        | climb("an_exploiter_with_a_very_long_name", 2, 9)
        | BOTS,
        "teacher": "bot:bunker",
        "finished": True,
    },
    "running": {"skills": SKILLS},
    "one round": {"skills": {"main-000": -9, "main-001": 6, "main-002": 5} | BOTS, "teacher": "bot:bunker"},
    "empty": {"skills": {}},
}


def write_ablation(path):
    """`deep` is far ahead of the two others, which differ by nothing."""
    for place, (variant, top) in enumerate({"base": 3, "deep": 14, "same": 3.5}.items()):
        for seed in range(3):
            skills = climb("main", 4, top + seed - 1) | BOTS
            changes = {"ppo": {"epochs": place + 1}}
            write_season(path / variant / f"seed-{seed}", skills, seed, 4, finished=True, recipe=changes)
    write_season(path / "deep" / "seed-0-exploiter", pairs=1)
    return path
