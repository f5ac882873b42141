"""Networks as torch modules, and as files that run without the package."""

import copy
import gc
import json
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from networks import ENCODERS, observations, opinionated

from openra_league.agents.checkpoint import Checkpoint
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.networks.network import Network
from openra_league.envs import red_alert_v0, red_alert_v1
from openra_league.envs.policy import Observations
from openra_league.league import load_player

ROOT = Path(__file__).parents[2]
STRANGER = ROOT / "tests" / "support" / "run_exported.py"
BRANCHING = """from my_network import Leaky
class Branching(Leaky):
    def forward(self, observation, mask, memory):
        return super().forward(observation if observation.sum() > 0 else -observation, mask, memory)
"""


def made_up(policy):
    batch = observations(7, memory=policy.memory_size)
    batch.memory[:] = np.random.default_rng(0).normal(size=batch.memory.shape)
    inputs = {"observation": batch.observation, "action_mask": batch.action_mask.astype(np.int8)}
    return inputs | {"memory": batch.memory, **batch.views}


def decided(policy, inputs):
    """The probabilities and the next memory with which the Policy plays."""
    rows = len(inputs["observation"])
    arrays = {"memory": np.zeros((rows, 0), np.float32)} | copy.deepcopy(inputs)
    batch = Observations(random=np.zeros((rows, 4), np.float32), spec=policy.spec, **arrays)
    return policy.probabilities(batch), batch.memory


def own_checkpoint(name):
    architecture = Architecture(encoder=name)
    return Checkpoint(architecture, Network(architecture).weights(), spec="v1")


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_checkpoints_module_gives_the_probabilities_and_memory_with_which_it_plays(encoder):
    checkpoint = opinionated(encoder)
    module, inputs = copy.deepcopy(checkpoint.module()), made_up(checkpoint.policy())
    probabilities, value, *memory = module(**{name: torch.tensor(each) for name, each in inputs.items()})
    expected, remembered = decided(checkpoint.policy(), inputs)
    np.testing.assert_allclose(probabilities.detach(), expected, atol=1e-4)
    np.testing.assert_allclose(memory[0].detach() if memory else remembered[:, :0], remembered, atol=1e-5)
    (probabilities[:, 0].sum() + value.sum()).backward()
    assert all(each.grad.isfinite().all() for each in module.parameters())


@pytest.fixture
def quick_exports(monkeypatch):
    """Half of each export would go on rebuilding torch's table of operators, and on collecting garbage."""
    gc.disable()
    with suppress(ImportError, AttributeError):  # The table is no part of torch's public interface.
        from torch.onnx._internal.exporter._registration import ONNXRegistry

        monkeypatch.setattr(ONNXRegistry, "from_torchlib", staticmethod(cache(ONNXRegistry.from_torchlib)))
    yield
    gc.enable()


@pytest.mark.usefixtures("quick_exports")
def test_files_give_their_checkpoints_probabilities_in_a_process_without_the_package(command, capsys):
    shutil.copy(ROOT / "examples" / "my_network.py", ".")
    # The champion stands for `mlp`, and `deepsets` does all that `mean` does.
    checkpoints = {f"{name}.onnx": opinionated(name) for name in ENCODERS if name not in ("mlp", "mean")}
    older = opinionated("mean")  # It learned on the kinds of v0, into which those of v1 are folded.
    weights = older.weights | {"entities.kinds": older.weights["entities.kinds"][:38]}
    architecture = older.architecture.model_copy(update={"entity_kinds": "v0"})
    checkpoints["older.pt2"] = replace(older, architecture=architecture, weights=weights)
    checkpoints["own.pt2"] = own_checkpoint("py:my_network:Leaky")
    players, inputs = {}, {}
    for file, checkpoint in checkpoints.items():
        checkpoint.save(name := f"{file}.safetensors")
        players[file], inputs[file] = name, made_up(checkpoint.policy())
    for file, name, module in (
        ("champion.onnx", "champion", red_alert_v1),
        ("v0.pt2", "champion:v0", red_alert_v0),
    ):
        envs = module.vector_env(5, "bot:idle")
        envs.reset(seed=0)
        players[file], inputs[file] = name, [envs.step(np.arange(5))[0] for _ in range(30)][-1]
        envs.close()
    for file, name in players.items():
        run = command("export", name, "--out", file)
        assert (run.status, run.err) == (0, "") and str(ROOT).encode() not in Path(file).read_bytes()
        np.savez(f"{file}.in.npz", **inputs[file])
    subprocess.run([sys.executable, STRANGER, *players], check=True)
    for file, name in players.items():
        policy, got = load_player(name).policy, np.load(f"{file}.out.npz")
        expected, memory = decided(policy, inputs[file])
        np.testing.assert_allclose(got["probabilities"], expected, atol=1e-4, err_msg=file)
        np.testing.assert_allclose(got["last probabilities"], expected[-1:], atol=1e-4, err_msg=file)
        np.testing.assert_allclose(got.get("next_memory", memory[:, :0]), memory, atol=1e-5, err_msg=file)
        assert not got["probabilities"][inputs[file]["action_mask"] == 0].any()
        if file in checkpoints:
            value = checkpoints[file].module()(**{key: torch.tensor(x) for key, x in inputs[file].items()})[1]
            np.testing.assert_allclose(got["value"], value.detach(), atol=1e-5, err_msg=file)
    described = json.loads(Path("cnn.onnx.json").read_text())
    space = red_alert_v1.gym_env(opponent="bot:idle", **described["env"]).observation_space
    assert described["inputs"] == {
        name: {"shape": ["batch", *each.shape], "dtype": each.dtype.name} for name, each in space.items()
    }
    assert described["action_names"] == list(load_player("champion").spec.actions)
    manual = (ROOT / "docs" / "export.md").read_text(encoding="utf-8")
    exec(manual.split("```python\n")[1].split("```")[0], {})
    assert capsys.readouterr().out.strip() in described["action_names"]
    assert command("export", "champion", "--out", "own.pt2").status == 0, "an earlier export is replaced"


@pytest.mark.parametrize(
    ("player", "out", "cause"),
    [
        ("bot:blitz", "a.pt2", "bot:blitz is not a network"),
        ("champion", "a.pt", "ends in .onnx or .pt2"),
        ("champion", "nowhere/a.pt2", "a folder that exists"),
        ("champion", "mine.pt2", "would overwrite mine.pt2"),
        ("champion", "a.onnx", "pip install onnxscript"),
        ("branching.safetensors", "a.pt2", "torch cannot export py:branching:Branching as .pt2"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(command, workplace, monkeypatch, player, out, cause):
    if out == "a.onnx":
        monkeypatch.setitem(sys.modules, "onnxscript", None)
    shutil.copy(ROOT / "examples" / "my_network.py", ".")
    Path("branching.py").write_text(BRANCHING)
    own_checkpoint("py:branching:Branching").save("branching.safetensors")
    Path("mine.pt2").write_text("mine")
    before = {path: path.read_bytes() for path in workplace.glob("*.*")}
    run = command("export", player, "--out", out)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1) and cause in run.err
    assert {path: path.read_bytes() for path in workplace.glob("*.*")} == before
