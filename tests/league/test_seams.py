"""Users' own parts, from the files in examples/, and every built-in choice, in whole seasons."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from seasons import LEAGUE, PARTS, TINY, outcome, play_small, play_tiny

from openra_league.bridge.errors import EngineError, InputError
from openra_league.envs import plugins
from openra_league.league import Observer, SeasonFolder, load_player, load_recipe, run_season
from openra_league.league.season.state import load_state

EXAMPLES = Path(__file__).parents[2] / "examples"
SHORT = ("--games", 2, "--max-ticks", 800, "--json")


@pytest.fixture
def examples(workplace, monkeypatch):
    monkeypatch.setattr(plugins, "cache_dir", lambda: workplace / "cache")
    monkeypatch.setattr(plugins, "_loaded", {})
    return shutil.copytree(EXAMPLES, workplace, dirs_exist_ok=True)


def forget_modules():
    for path in EXAMPLES.glob("*.py"):
        sys.modules.pop(path.stem, None)


class StopAfterRoundOne(Observer):
    def round_saved(self, status):
        if status.round == 1:
            raise KeyboardInterrupt


def resumed_and_whole(recipe, folder):
    with pytest.raises(KeyboardInterrupt):
        run_season(folder / "resumed", recipe, workers=1, observer=StopAfterRoundOne())
    forget_modules()
    run_season(folder / "resumed", workers=2)
    run_season(folder / "whole", recipe, workers=2)
    return SeasonFolder(folder / "resumed"), SeasonFolder(folder / "whole")


def test_each_learner_has_its_own_parts_and_they_resume_and_enter_matches(examples, command):
    recipe = load_recipe(
        "my_parts.toml", PARTS | {"env.max_ticks": 800, "ppo.envs": 1, "steps": 600, "cloning.envs": 1}
    )
    resumed, whole = resumed_and_whole(recipe, examples)
    assert outcome(resumed) == outcome(whole)
    main, rifles = (whole.checkpoint(name) for name in ("main-002", "rifles-001"))
    assert main.weights["embed.weight"].shape[0] == 32 and rifles.weights["policy.bias"].shape == (3,)
    assert not np.array_equal(
        main.weights["embed.weight"], whole.checkpoint("main-001").weights["embed.weight"]
    )
    last = {each.learner: each.metrics for each in whole.rounds()}
    assert "loss/value" in last["main"] and "policy/tied_games" in last["rifles"]
    forget_modules()
    assert command("match", "whole@main-002", "whole@rifles-001", *SHORT).json["complete"]
    assert {"main-002", "rifles-001"} <= {
        each["name"] for each in command("rank", "whole", *SHORT).json["players"]
    }


@pytest.mark.parametrize(
    "change",
    [
        {"reward": "py:my_reward:Explorer"},
        {"algorithm": "py:my_algorithm:A2C"},
        {"optimiser": "soap", "ppo.minibatch": 16},
        {"optimiser": "py:my_optimiser:Decaying"},
        {"optimiser": "py:torch.optim:SGD", "options.optimiser.momentum": 0.9},
        {"matchmaker": "py:my_matchmaker:Hardest", "options.matchmaker.count": 1},
        {"matchmaker": "self-play"},
        {"matchmaker": "fictitious"},
        {"matchmaker": "nash"},
        {"ppo.average": 0.5, "ppo.kl_to_average": 0.1},
        {"algorithm": "reinforce"},
        {"algorithm": "grpo", "ppo.group": 2},
        {"network.encoder": "gru", "ppo.kl_to_initial": 0.1},
        {"ppo.critic": "own"},
    ],
    ids=lambda change: str(next(iter(change.values()))),
)
def test_each_part_changes_what_is_learned_and_resumes_exactly(change, examples, plain):
    resumed, whole = map(outcome, resumed_and_whole(load_recipe("default", TINY | change), examples))
    assert resumed == whole and list(whole["players"].values())[-1] not in plain["players"].values()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return outcome(play_tiny(tmp_path_factory.mktemp("plain")))


def test_a_checkpoint_runs_only_code_that_the_user_has_named(examples, command):
    play_tiny("run", {"network": "py:my_network:Leaky", "steps": 0, "cloning.steps": 0})
    code = "from openra_league.envs import plugins; from pathlib import Path; "
    code += "plugins.cache_dir = lambda: Path('cache'); "
    code += "from openra_league.league.cli.main import main; main()"
    fresh = subprocess.run(
        [sys.executable, "-c", code, "match", "run", "bot:idle", *map(str, SHORT)], capture_output=True
    )
    assert json.loads(fresh.stdout)["complete"]

    forget_modules()
    shutil.rmtree("cache")
    refused = command("match", "run", "bot:idle", *SHORT)
    assert refused.status == 2 and "--trust py:my_network:Leaky" in refused.err
    assert command("report", "run").status == 0 and "my_network" not in sys.modules
    assert command("match", "run", "bot:idle", "--trust", "py:my_network:Leaky", *SHORT).status == 0

    forget_modules()
    Path("my_network.py").unlink()
    with pytest.raises(
        InputError, match=r"main-000.* needs py:my_network:Leaky, and there is no module my_network"
    ):
        load_player("run")


def test_a_season_from_a_strangers_runs_only_code_that_the_user_has_named(examples):
    play_small("run", {"reward": "py:my_reward:Explorer", "steps": 0})
    forget_modules()
    shutil.rmtree("cache")
    with pytest.raises(InputError, match="--trust py:my_reward:Explorer"):
        load_recipe(None, {"start_from": "run"})
    assert load_recipe(None, {"start_from": "run", "reward": "shaping"}).reward == "shaping"
    assert "my_reward" not in sys.modules


def test_a_recipe_that_names_a_network_may_start_from_its_checkpoint(examples):
    own = {"network": "py:my_network:Leaky", "steps": 0}
    play_small("run", own)
    forget_modules()
    shutil.rmtree("cache")
    assert list(play_small("next", own | {"start_from": "run"}).players()) == ["main-000"]


def test_a_checkpoint_says_when_its_spec_has_changed(examples):
    play_small("run", {"spec": "py:my_spec:RIFLES", "steps": 0})
    forget_modules()
    Path("my_spec.py").write_text(Path("my_spec.py").read_text().replace('"enemies": 16.0', '"foes": 16.0'))
    with pytest.raises(InputError, match="trained on other features than py:my_spec:RIFLES has now"):
        load_player("run")


BAD = """
import sys, torch
class Flat(torch.nn.Module):
    def __init__(self, spec):
        super().__init__()
    def forward(self, observation, mask, memory):
        return observation, observation[:, 0], memory
class Scalar:
    def potential(self, standing):
        return 1.0
class Misspelt:
    def potential(self, standing):
        return standing.measure("kiled")
class Quits:
    def chances(self, pool, payoffs):
        sys.exit(0)
"""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"algorithm": "gpro"}, "algorithm: unknown value 'gpro'; did you mean 'grpo'"),
        ({"learners.main.network.hiden": [3]}, "learners.main.network.hiden: .*did you mean 'hidden'"),
        ({"spec": "v9"}, "spec: unknown Spec 'v9'"),
        ({"algorithm": "grpo", "ppo.group": 3}, "ppo.envs .* must be a multiple of"),
        ({"network": "py:nowhere:Net"}, "network: cannot load py:nowhere:Net"),
        ({"network": "py:bad:Flat"}, "must return the shapes"),
        ({"network": "py:bad:Scalar"}, "not a subclass of torch.nn.Module"),
        ({"spec": "py:bad:Scalar"}, "is not a Spec"),
        ({"algorithm": "py:bad:Scalar"}, "not a subclass of Algorithm"),
        ({"optimiser": "soap", "options.optimiser.betas": 1}, "options.optimiser: .*betas"),
        ({"optimiser": "soap", "options.optimiser.eps": "tiny"}, "options.optimiser: eps"),
        ({"first_share": 0.5, "first.ppo.gamma": 2}, "first.ppo.gamma"),
        ({"first_share": 0.5, "first.steps": 9}, "first.steps: both seasons share it"),
        ({"first_share": 0.5, "first.league.opponents": "bot:blits"}, "first.league.opponents.*'blitz'"),
        ({"optimiser": "py:bad:Scalar"}, "neither an Optimiser"),
        ({"matchmaker": "py:bad:Scalar"}, r"has no chances\(\) method"),
        ({"reward": "py:bad:Scalar"}, "a finite potential for each"),
        ({"reward": "py:bad:Misspelt"}, "did you mean 'killed'"),
        ({"reward": "py:bad:Scalar", "options.reward.size": 1}, "cannot make py:bad:Scalar"),
        ({"ppo.envs": 65_536, "ppo.horizon": 65_536}, "GB of memory.*lower ppo.envs or ppo.horizon"),
        ({"env.shaping.trade": 1e300}, "env.shaping.trade"),
    ],
)
def test_a_part_that_cannot_work_is_refused_before_anything_is_written(workplace, change, message):
    Path("bad.py").write_text(BAD)
    with pytest.raises(InputError, match=message):
        play_tiny("run", change)
    assert not Path("run").exists()


def test_a_part_that_exits_is_an_error_with_its_place(workplace):
    Path("bad.py").write_text(BAD)
    with pytest.raises(EngineError, match=r"(?s)bad.py failed.*line 16, in chances.*SystemExit"):
        play_tiny("run", {"matchmaker": "py:bad:Quits"})


def test_snapshots_have_the_moving_average_of_the_weights(tmp_path):
    folder = play_tiny(tmp_path, {"steps": 64, "ppo.average": 0.75})
    first, last = (folder.checkpoint(name).weights["policy.weight"] for name in ("main-001", "main-002"))
    trained = load_state(folder, print).tensors["main/weights/policy.weight"]
    assert (
        last == pytest.approx(0.75 * first + 0.25 * trained, abs=1e-7) and abs(trained - first).max() > 1e-4
    )


def test_a_reset_exploiter_gives_up_the_games_that_its_old_weights_began(tmp_path):
    state = load_state(play_tiny(tmp_path, LEAGUE | {"env.max_ticks": 2400}), print)
    under_way = {
        name: [env["opponent"] for env in state.learners[name]["envs"]] for name in ("main", "hunter")
    }
    assert all(under_way["main"]) and not any(under_way["hunter"])


def test_a_spec_that_gives_unit_orders_wins_with_them(examples, command):
    match = command("match", "py:my_spec:Charger", "bot:idle", "--games", 2, "--json").json
    assert match["wins"] == 2 and match["measures"]["a"]["orders_rejected"] < 0.05


def test_a_model_from_ones_own_training_loop_enters_a_ranking(examples, command, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["my_training_loop.py", "2"])
    runpy.run_path("my_training_loop.py", run_name="__main__")
    players = command("rank", "py:my_training_loop:Trained", "bot:idle", *SHORT).json["players"]
    assert [each["games"] for each in players] == [2, 2]
