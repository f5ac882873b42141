"""Recorded games and a recorded season, which keep the declared versions honest.

After raising a version, record again: python tests/support/recorded.py sim openra season
"""

import hashlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

import safetensors.numpy

from openra_league.agents.bots import BOTS, bot_version
from openra_league.bridge.engine import Game, Seat
from openra_league.bridge.units import Faction
from openra_league.envs.arena import Fixture, play
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.v1.spec import SPEC as V1
from openra_league.league import SeasonFolder, load_player, run_season

RECORDED = Path(__file__).parents[1] / "recorded"
SEASON = Path(__file__).parents[1] / "samples" / "season-1-half"
_FIGHTERS = (
    "rush",
    "tanks",
    "turtle",
    "boom",
    "harass",
    "balanced",
    "waves",
    "hoard",
    "fort",
    "random",
    "idle",
)
MEETINGS = {
    "sim": [
        *(("champion", f"bot:{name}", f"generated-{number}") for number, name in enumerate(_FIGHTERS)),
        *(
            (f"bot:{name}", f"bot:{_FIGHTERS[number - 4]}", f"generated-{20 + number}")
            for number, name in enumerate(_FIGHTERS)
        ),
        ("champion", "champion", "generated-40"),
        ("bot:air", "bot:siege", "generated-41"),
        ("bot:raider", "bot:master", "generated-42"),
        ("bot:trickle", "bot:dawdle", "generated-43"),
        ("bot:patient", "bot:air", "generated-44"),
        ("bot:swarm", "bot:siege", "generated-45"),
    ],
    "openra": [
        ("champion", "openra:normal", "singles"),
        ("bot:rush", "champion", "sidestep"),
        ("bot:harass", "bot:tanks", "singles"),
    ],
}
_ARRAYS = ("observation", "action_mask", "entities", "random", "potentials", "reward")


def play_games(engine):
    """The declared versions, and for each meeting how it ended and a hash of all that each seat saw."""
    fixtures = []
    for number, (*names, map_name) in enumerate(MEETINGS[engine]):
        players = [load_player(name) for name in names]
        seats = tuple(
            Seat(Faction(number >> seat & 1), 25 * (number % 5 == 4 and not seat), player.stock_bot)
            for seat, player in enumerate(players)
        )
        fixtures.append(Fixture(Game(map_name, number, seats), tuple(each.policy for each in players)))
    hashes = [{name: hashlib.sha256() for name in _ARRAYS} for _ in fixtures]

    def watch(index, slot, arena):
        for name, digest in hashes[index].items():
            digest.update(getattr(arena.env, name)[slot].tobytes())

    shaping = {"trade": 0.25, "net_asset_change": 0.5, "discount": 0.99}
    config = EnvConfig(engine=engine, entities=True, shaping=shaping, max_ticks=_MAX_TICKS[engine])
    with BatchEnv(config, len(fixtures)) as env:
        results = dict(play(env, fixtures, watch))
        bots = f"bots-{max(map(bot_version, BOTS))}"
        versions = [env.engine.build.partition("+")[0], env.spec.label, V1.label, bots]
    games = {
        " ".join(meeting): {
            "outcome": results[index].outcomes[0].value,
            "ticks": results[index].ticks,
            "digest": results[index].digest,
            "measures": hashlib.sha256(json.dumps(results[index].measures).encode()).hexdigest()[:16],
            **{name: digest.hexdigest()[:16] for name, digest in hashes[index].items()},
        }
        for index, meeting in enumerate(MEETINGS[engine])
    }
    return {"versions": versions, "games": games}


_MAX_TICKS = {"sim": 45_000, "openra": 10_000}


def finish_season(out):
    """Play the half-finished season to its end. Returns each learner's last weights, as LEARNER/NAME."""
    folder = SeasonFolder(shutil.copytree(SEASON, out))
    run_season(folder.path, workers=1)
    last = {name.rpartition("-")[0]: name for name in folder.players()}
    return {
        f"{learner}/{key}": array
        for learner, name in last.items()
        for key, array in folder.checkpoint(name).weights.items()
    }


def record(what):
    if what == "season":
        with tempfile.TemporaryDirectory() as scratch:
            safetensors.numpy.save_file(
                finish_season(Path(scratch, "season")), RECORDED / "season.safetensors"
            )
    else:
        (RECORDED / f"{what}.json").write_text(json.dumps(play_games(what), indent=1) + "\n")


if __name__ == "__main__":
    for each in sys.argv[1:]:
        record(each)
