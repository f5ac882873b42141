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

from openra_league.agents.bots import bot_version
from openra_league.agents.player import Player
from openra_league.agents.scripted.v1.presets import ALL
from openra_league.agents.scripts import Script
from openra_league.bridge.engine import Game, Seat
from openra_league.bridge.units import Faction
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.policy import sample
from openra_league.envs.referee import play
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
        *(("champion:v0", f"bot:{name}", f"generated-{number}") for number, name in enumerate(_FIGHTERS)),
        *(
            (f"bot:{name}", f"bot:{_FIGHTERS[number - 4]}", f"generated-{20 + number}")
            for number, name in enumerate(_FIGHTERS)
        ),
        ("champion:v0", "champion:v0", "generated-40"),
        ("bot:air", "bot:siege", "generated-41"),
        ("bot:raider", "bot:master", "generated-42"),
        ("bot:trickle", "bot:dawdle", "generated-43"),
        ("bot:patient", "bot:air", "generated-44"),
        ("bot:swarm", "bot:siege", "generated-45"),
        *(("champion:v1", f"bot:{name}", f"generated-{50 + number}") for number, name in enumerate(ALL)),
        ("champion:v1", "champion:v1", "generated-70"),
        ("champion:v0", "champion:v1", "generated-71"),
        ("any", "bot:bunker", "generated-72"),
        ("any", "any", "generated-73"),
        ("technology", "any", "generated-74"),
        ("technology", "technology", "generated-75"),
    ],
    "openra": [
        ("champion:v0", "openra:normal", "singles"),
        ("bot:rush", "champion:v0", "sidestep"),
        ("bot:harass", "bot:tanks", "singles"),
        ("champion:v1", "bot:raider", "sidestep"),
    ],
}
_BY_SPEC = ("observation", "action_mask")
_ARRAYS = (*_BY_SPEC, "entities", "random", "potentials", "reward")


class Any:
    """Takes a legal action of `v1` at random, and so reaches those that no bot and no champion takes."""

    spec = "v1"

    def act(self, batch):
        return sample(batch.action_mask, batch.random[:, 0])


_TECHNOLOGY = {"radar_turn": 2.5, "airfield_turn": 3, "tech_turn": 3.2, "silo_turn": 3.4, "refineries": 4}
_TECHNOLOGY |= {"mig": 0.3, "heli": 0.3, "mammoth_tank": 0.4, "guard": 0.3, "attack_at": 25_000}
_OWN = {
    "any": Player("any", Any()),
    "technology": Script(spec="v1", numbers=_TECHNOLOGY).player("technology"),
}


def play_games(engine):
    """The declared versions, and for each meeting how it ended and a hash of all that each seat saw."""
    fixtures = []
    for number, (*names, map_name) in enumerate(MEETINGS[engine]):
        players = [_OWN.get(name) or load_player(name) for name in names]
        seats = tuple(
            Seat(Faction(number >> seat & 1), 25 * (number % 5 == 4 and not seat), player.stock_bot)
            for seat, player in enumerate(players)
        )
        fixtures.append(Fixture(Game(map_name, number, seats), tuple(each.policy for each in players)))
    hashes = [{name: hashlib.sha256() for name in _ARRAYS} for _ in fixtures]

    def watch(index, slot, arena):
        env = arena.env
        own = [env.arrays(env.spec_at(slot, seat)) for seat in range(2)]
        for name, digest in hashes[index].items():
            for seat in range(2):
                digest.update(getattr(own[seat] if name in _BY_SPEC else env, name)[slot, seat].tobytes())
        assert all(own[seat].observation[slot, seat].any() for seat in range(2))

    shaping = {"trade": 0.25, "net_asset_change": 0.5, "discount": 0.99}
    config = EnvConfig(engine=engine, entities=True, shaping=shaping, max_ticks=_MAX_TICKS[engine])
    with BatchEnv(config, len(fixtures)) as env:
        results = dict(play(env, fixtures, watch))
        met = sorted({name[4:] for meeting in MEETINGS[engine] for name in meeting if name[:4] == "bot:"})
        bots = [f"{name}-{bot_version(name)}" for name in met]
        versions = [env.engine.build.partition("+")[0], env.spec.label, V1.label, *bots]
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
