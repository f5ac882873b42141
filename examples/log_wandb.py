"""A season that logs to Weights & Biases: pip install wandb; python log_wandb.py DIR [RECIPE]"""

import sys

import wandb

from openra_league.league import Observer, Round, load_recipe, run_season


class Logger(Observer):
    def round_logged(self, entry: Round) -> None:
        wandb.define_metric(f"{entry.learner}/*", step_metric=f"{entry.learner}/steps")
        values = entry.scalars | {"steps": entry.steps}
        wandb.log({f"{entry.learner}/{name}": value for name, value in values.items()})


folder, recipe = sys.argv[1], load_recipe(sys.argv[2] if sys.argv[2:] else None)
with wandb.init(project="openra-league", name=folder, config=recipe.model_dump(mode="json")):
    run_season(folder, recipe, observer=Logger())
