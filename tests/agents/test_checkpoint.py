import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from networks import ENCODERS, observations, opinionated, rows_of

from openra_league.agents.checkpoint import CHECKPOINT_FORMAT, Checkpoint
from openra_league.agents.storage import pack, unpack, write_atomically
from openra_league.bridge.errors import InputError
from openra_league.envs.goals import GOALS


def rewritten(checkpoint, change, version=CHECKPOINT_FORMAT):
    """As another release would have saved it."""
    content, weights = unpack("", checkpoint.to_bytes(), "checkpoint", CHECKPOINT_FORMAT)
    change(content, weights)
    return Checkpoint.from_bytes(pack("checkpoint", version, content, weights))


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_saved_checkpoint_plays_alike_with_its_goal(encoder, tmp_path):
    saved, batch = opinionated(encoder, goal=GOALS["economy"], info={"steps": 7}), observations(20, memory=13)
    saved.save(tmp_path / "a.safetensors")
    loaded = Checkpoint.load(tmp_path / "a.safetensors")
    first, second = (each.policy().probabilities(rows_of(batch, np.arange(20))) for each in (loaded, saved))
    assert np.array_equal(first, second)
    assert (loaded.policy().goal, loaded.info, loaded.sha256) == (saved.goal, saved.info, saved.sha256)
    assert loaded.to_bytes() == saved.to_bytes() and replace(saved, goal=None).sha256 != saved.sha256
    assert safetensors.numpy.load_file(tmp_path / "a.safetensors").keys() == saved.weights.keys()


def test_no_flipped_bit_or_cut_is_read_as_another_checkpoint():
    data, rng = opinionated(info={"steps": 12345}).to_bytes(), np.random.default_rng(0)
    header = 8 + int.from_bytes(data[:8], "little")
    places = [*range(40), *rng.integers(header, size=400), *rng.integers(header, len(data), 40)]
    damaged = [data[:at] + bytes([data[at] ^ 1 << rng.integers(8)]) + data[at + 1 :] for at in places]
    for each in [*damaged, *(data[:end] for end in (0, 5, header // 2, header, len(data) - 1))]:
        try:
            loaded = Checkpoint.from_bytes(each, "x.safetensors")
        except InputError as error:
            assert "x.safetensors" in str(error)
        else:
            assert loaded.to_bytes() == data


def test_foreign_newer_and_misshapen_files_are_refused_by_cause():
    with pytest.raises(InputError, match="not an openra-league checkpoint"):
        Checkpoint.from_bytes(safetensors.numpy.save({"x": np.zeros(3)}))
    with pytest.raises(InputError, match="holds a season state, not a checkpoint"):
        Checkpoint.from_bytes(pack("season state", 1, {}, {}))
    with pytest.raises(InputError, match="upgrade"):
        rewritten(opinionated(), lambda *_: None, CHECKPOINT_FORMAT + 1)
    with pytest.raises(InputError, match=r"actions that this release lacks \(warp\)"):
        rewritten(opinionated(), lambda content, _: content["actions"].__setitem__(-1, "warp"))
    with pytest.raises(InputError, match=r"layers\.1\.weight must be"):
        rewritten(opinionated(), lambda content, _: content["architecture"].update(hidden=[21, 99]))


def test_a_checkpoint_with_fewer_reordered_or_rescaled_features_and_actions_plays_as_it_did():
    def older(content, weights):
        for key in ("features", "feature_units"):
            content[key] = content[key][:0:-1]
        weights["layers.0.weight"] = weights["layers.0.weight"][:, :0:-1] * 2
        content["feature_units"] = [4 * unit for unit in content["feature_units"]]
        content["actions"] = content["actions"][-2::-1]
        for key in ("policy.weight", "policy.bias"):
            weights[key] = weights[key][-2::-1]

    checkpoint, batch, known = opinionated(), observations(30), observations(30)
    known.observation[:, 0], known.action_mask[:, -1] = 0, False
    played = rewritten(checkpoint, older).policy().probabilities(batch)
    np.testing.assert_allclose(played, checkpoint.policy().probabilities(known), atol=1e-5)


def test_an_mlp_plays_without_torch(tmp_path):
    opinionated().save(tmp_path / "a.safetensors")
    code = (
        "import sys; from openra_league.agents.checkpoint import Checkpoint; "
        "Checkpoint.load(sys.argv[1]).policy(); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "a.safetensors"]).returncode == 0


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"No space.*file"):
        write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
