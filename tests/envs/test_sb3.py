import runpy
import sys

import numpy as np
import pytest
import supersuit
import tiny_spec
import torch
from gymnasium.wrappers import TransformObservation
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from openra_league.bridge.errors import InputError
from openra_league.envs import red_alert_v1
from openra_league.envs.policy import Observations
from openra_league.envs.sb3 import MaskableVecEnv, SB3Policy


@pytest.mark.parametrize("cpus", [0, 2])
def test_the_adapter_seeds_masks_and_marks_the_time_limit(cpus):
    env = supersuit.pettingzoo_env_to_vec_env_v1(red_alert_v1.parallel_env(max_ticks=80))
    envs = MaskableVecEnv(supersuit.concat_vec_envs_v1(env, 2, num_cpus=cpus))
    starts = []
    for seed in (1, 1, 9):
        envs.seed(seed)
        starts.append(envs.reset()["observation"])
    assert np.array_equal(starts[0], starts[1])
    assert not np.array_equal(starts[0], starts[2])

    observations, _, done, _ = envs.step(np.zeros(4, int))
    assert envs.has_attr("action_masks")
    assert np.array_equal(envs.env_method("action_masks"), observations["action_mask"])
    assert not done.any()
    _, _, done, infos = envs.step(np.zeros(4, int))
    envs.close()
    assert done.all()
    assert all(info["TimeLimit.truncated"] and "terminal_observation" in info for info in infos)


@pytest.mark.parametrize("settings", [{}, {"policies": {"player_1": "bot:idle"}}])
def test_each_game_gets_a_seed_of_its_own_however_many_processes_play(settings):
    def seeds(cpus):
        env = supersuit.pettingzoo_env_to_vec_env_v1(red_alert_v1.parallel_env(max_ticks=40, **settings))
        envs = MaskableVecEnv(supersuit.concat_vec_envs_v1(env, 4, num_cpus=cpus))
        envs.seed(0)
        envs.reset()
        infos = envs.step(np.zeros(envs.num_envs, int))[3]
        envs.close()
        return [info["seed"] for info in infos]

    assert len(set(alone := seeds(0))) == 4
    assert seeds(2) == alone


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_the_adapter_restarts_a_vector_envs_games_in_their_last_step(mode, flat):
    def tick(seen):
        return (seen if flat else seen["observation"])[..., 0] * 16384

    envs = MaskableVecEnv(red_alert_v1.vector_env(1, "self", max_ticks=200, flat=flat, autoreset_mode=mode))
    envs.reset()
    first_masks = envs.action_masks()
    for _ in range(2):
        for _ in range(4):
            assert not envs.step(np.zeros(2, int))[2].any()
        assert not np.array_equal(envs.action_masks(), first_masks)
        seen, _, done, infos = envs.step(np.zeros(2, int))
        assert (done.tolist(), tick(seen).tolist()) == ([True, True], [0, 0])
        assert np.array_equal(envs.action_masks(), first_masks)
        for info in infos:
            assert (tick(info["terminal_observation"]), info["TimeLimit.truncated"]) == (200, True)


def test_the_adapter_finds_a_flat_envs_masks_in_other_processes():
    env = supersuit.pettingzoo_env_to_vec_env_v1(red_alert_v1.parallel_env(flat=True))
    envs = MaskableVecEnv(supersuit.concat_vec_envs_v1(env, 2, num_cpus=2))
    envs.reset()
    masks = envs.action_masks()
    envs.close()
    assert masks.tolist() == [env.reset()[1][0]["action_mask"].tolist()] * 4


@pytest.mark.parametrize("adapter", [MaskableVecEnv, SB3Policy])
@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_the_adapters_are_imported_without_supersuit(adapter, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("supersuit")]:
        monkeypatch.setitem(sys.modules, name, None)
    assert adapter.__name__ in runpy.run_module(adapter.__module__)


@pytest.mark.parametrize(
    ("flat", "entities", "minimap"),
    [(True, False, False), (True, True, False), (True, False, True), (False, True, True)],
)
def test_a_model_chooses_as_a_policy_what_it_chooses_in_the_env(flat, entities, minimap):
    common = {"opponent": "bot:raider", "max_ticks": 1200, "minimap_size": 24 if flat else 36}
    env = red_alert_v1.gym_env(flat=flat, entities=entities, minimap=minimap, **common)
    network = "MlpPolicy" if flat else "MultiInputPolicy"
    model, own = MaskablePPO(network, env, n_steps=64, seed=0, device="cpu"), []
    twin = red_alert_v1.gym_env(entities=True, minimap=True, **common)
    policy, (seen, _), (parts, _) = SB3Policy(model, True, spec="v1"), env.reset(seed=0), twin.reset(seed=0)
    for _ in range(30):
        own.append(int(model.predict(seen, action_masks=env.action_masks(), deterministic=True)[0]))
        row = {key: array[None] for key, array in parts.items()}
        assert policy.act(Observations(**row, random=np.zeros((1, 4)), memory=np.zeros((1, 0)))) == own[-1]
        seen, parts = env.step(own[-1])[0], twin.step(own[-1])[0]
    assert (policy.needs_entities, policy.needs_minimap) == (entities, minimap) and len(set(own)) > 1
    assert policy.minimap_size == common["minimap_size"]


def game(**settings):
    return red_alert_v1.gym_env(opponent="bot:idle", max_ticks=4000, **settings)


def seen_in_a_game(**settings):
    """As the model is shown it, and as a Policy is."""
    env, rng = game(**settings), np.random.default_rng(0)
    seen = [env.reset(seed=1)[0]]
    seen += [env.step(rng.choice(np.flatnonzero(env.action_masks())))[0] for _ in range(59)]
    rows = {key: np.stack([each[key] for each in seen]) for key in seen[0]}
    features, random = rows[settings.get("observation_key", "observation")], rng.random((60, 4), np.float32)
    return rows, Observations(features, rows["action_mask"].astype(bool), random, random[:, :0])


@pytest.mark.parametrize("algorithm", [PPO, A2C, DQN])
@pytest.mark.parametrize("settings", [{}, {"observation_key": "obs", "spec": tiny_spec.SPEC}])
def test_a_model_without_masks_takes_its_best_legal_action(algorithm, settings):
    options = {"buffer_size": 8} if algorithm is DQN else {}
    model, (rows, batch) = (
        algorithm("MultiInputPolicy", game(**settings), seed=0, **options),
        seen_in_a_game(**settings),
    )
    inputs = model.policy.obs_to_tensor(rows)[0]
    with torch.no_grad():
        worth = (
            model.q_net(inputs)
            if algorithm is DQN
            else model.policy.get_distribution(inputs).distribution.probs
        )
    spec = settings.get("spec", "v1")
    best = np.where(batch.action_mask, worth.numpy(), -np.inf).argmax(axis=1)
    assert SB3Policy(model, greedy=True, spec=spec).act(batch).tolist() == best.tolist()
    assert batch.action_mask[range(60), SB3Policy(model, spec=spec).act(batch)].all()


def test_a_model_of_the_features_alone_plays_even_if_it_is_sure_of_a_masked_action():
    env = game()
    env = TransformObservation(env, lambda seen: seen["observation"], env.observation_space["observation"])
    model, (_, batch) = PPO("MlpPolicy", env, seed=0), seen_in_a_game()
    model.policy.action_net.bias.data[batch.action_mask.sum(axis=0).argmin()] = 1000
    assert batch.action_mask[range(60), SB3Policy(model, spec="v1").act(batch)].all()


def test_a_model_that_cannot_be_played_is_refused_with_the_cause():
    with pytest.raises(InputError, match="give SB3Policy the model's spec="):
        SB3Policy(PPO("MultiInputPolicy", game(spec=tiny_spec.SPEC)))
    with pytest.raises(InputError, match='add spec="v1"'):
        SB3Policy(PPO("MultiInputPolicy", game()))
    with pytest.raises(InputError, match="not RecurrentPPO"):
        SB3Policy(RecurrentPPO("MultiInputLstmPolicy", game()))


def trained_under(folder, **normalising):
    scaled = VecNormalize(DummyVecEnv([game]), **normalising)
    model = MaskablePPO("MultiInputPolicy", scaled, n_steps=64, n_epochs=1, seed=0, device="cpu").learn(64)
    model.save(folder / "model.zip")
    scaled.save(folder / "scale.pkl")
    rows, batch = seen_in_a_game()
    own, _ = model.predict(scaled.normalize_obs(rows), action_masks=batch.action_mask, deterministic=True)
    return model, MaskablePPO.load(folder / "model.zip", device="cpu"), batch, own.tolist()


@pytest.mark.parametrize("keys", [None, ["observation"]])
def test_normalised_observations_are_applied_or_asked_for(tmp_path, keys):
    model, loaded, batch, own = trained_under(tmp_path, norm_obs_keys=keys)
    assert SB3Policy(model, True, spec="v1").act(batch).tolist() == own
    assert SB3Policy(loaded, True, spec="v1", normalize=tmp_path / "scale.pkl").act(batch).tolist() == own
    assert SB3Policy(loaded, True, spec="v1", normalize=False).act(batch).tolist() != own
    with pytest.raises(InputError, match="trained under VecNormalize"):
        SB3Policy(loaded, spec="v1")
    with pytest.raises(InputError, match=r"cannot read .*model\.zip as a saved VecNormalize"):
        SB3Policy(loaded, spec="v1", normalize=tmp_path / "model.zip")


def test_a_saved_model_whose_rewards_alone_were_normalised_needs_no_statistics(tmp_path):
    _, loaded, batch, own = trained_under(tmp_path, norm_obs=False)
    assert SB3Policy(loaded, True, spec="v1").act(batch).tolist() == own
