"""A season that logs to MLflow: pip install mlflow; python log_mlflow.py DIR [RECIPE]"""

import re
import sys

import mlflow

from openra_league.league import Observer, Round, load_recipe, run_season


class Logger(Observer):
    def round_logged(self, entry: Round) -> None:
        # A player's name may hold characters that MLflow refuses.
        values = {re.sub(r"[^\w/-]", "_", name): value for name, value in entry.scalars.items()}
        mlflow.log_metrics({f"{entry.learner}/{name}": value for name, value in values.items()}, entry.steps)


folder, recipe = sys.argv[1], load_recipe(sys.argv[2] if sys.argv[2:] else None)
with mlflow.start_run(run_name=folder):
    mlflow.log_params(recipe.model_dump(mode="json"))
    run_season(folder, recipe, observer=Logger())
