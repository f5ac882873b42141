"""What comes before a season's clock starts: finding the engine and the maps, and compiling the kernels."""

from contextlib import closing

from ...agents.bots import BOTS
from ...agents.checkpoint import Checkpoint
from ...agents.networks.architecture import Architecture
from ...agents.networks.network import Network
from ...bridge.engine import Game
from ...bridge.errors import InputError
from ...bridge.maps import generated_maps
from ...envs.arena import Arena, Fixture
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ..recipe import Recipe


def check_engine(recipe: Recipe) -> dict[str, str]:
    """Raises InputError if the engine or a named map is missing. Returns the training env's fingerprint."""
    with closing(BatchEnv(recipe.training_env(), 1)) as env:
        named = {
            "env.maps": recipe.env.maps,
            "evaluation.maps": recipe.evaluation.maps and recipe.evaluation_env().maps,
        }
        for key, maps in named.items():
            try:
                for name in maps:
                    env.engine.load_map(name)
            except InputError as error:
                raise InputError(f"{key}: {error}") from None
        return env.fingerprint()


def compile_kernels(recipe: Recipe) -> None:
    """Play one step on the simulator. It is quick once the kernels are in the cache."""
    if "sim" not in (recipe.env.engine, recipe.cloning.engine if recipe.cloning.steps else None):
        return
    network = Checkpoint(Architecture(), Network(Architecture()).weights()).policy()
    with BatchEnv(EnvConfig(), 1) as env:
        arena = Arena(env)
        arena.start(0, Fixture(Game(generated_maps(0, 1)[0], 0), (network, BOTS["balanced"])))
        arena.step()
