"""No command replaces a file that is not its own earlier output of the same kind."""

import shutil
from pathlib import Path

import pytest
from seasons_on_paper import checkpoint, write_season

from openra_league.bridge.errors import InputError
from openra_league.envs.config import EnvConfig
from openra_league.evaluation import Player, export_games
from openra_league.league.report import write_report
from openra_league.league.report.markup import write_document
from openra_league.league.studies.standings import write_standings

SAMPLES = Path(__file__).parents[1] / "samples"
WRITERS = {
    "season report": lambda path: write_report("a", out=path),
    "comparison": lambda path: write_report("a", "b", out=path),
    "leaderboard": lambda path: write_standings(path, [], timed=False),
    "export": lambda path: export_games(
        Player.bot("idle"), [Player.bot("idle")], path, 2, config=EnvConfig(max_ticks=40), workers=1
    ),
}
OTHERS = {
    "notes": lambda path: path.write_text("<title>Season 3</title>"),
    "results": lambda path: path.write_text("rank,name\n1,me\n"),
    "replay": lambda path: shutil.copy(SAMPLES / "replay-2.html", path),
    "exploit page": lambda path: write_document(path, "What beats bot:blitz", []),
    "checkpoint": lambda path: checkpoint(0).save(path),
}


@pytest.fixture(autouse=True)
def seasons(workplace):
    for name in "ab":
        write_season(Path(name), {"main-000": 0, "bot:balanced": 0}, pairs=1)


@pytest.mark.parametrize("kind", WRITERS)
def test_an_output_replaces_only_an_empty_file_or_one_of_its_own_kind(kind):
    for name, write in (WRITERS | OTHERS).items():
        write(path := Path(f"{name}.html"))
        before = path.read_bytes()
        if name == kind:
            WRITERS[kind](path)
            path.write_bytes(b"")
            WRITERS[kind](path)
            assert path.stat().st_size
            continue
        with pytest.raises(InputError, match=f"not an earlier {kind}"):
            WRITERS[kind](path)
        assert path.read_bytes() == before


def test_rank_refuses_another_file_before_it_plays(command):
    Path("mine.csv").write_text("my notes")
    run = command("rank", "bot:idle", "bot:blitz", "--csv", "mine.csv")
    assert (run.status, run.out, Path("mine.csv").read_text()) == (2, "", "my notes")


@pytest.mark.parametrize("arguments", ["found", "found --out x.html", "a b --out found/report.html"])
def test_report_leaves_the_folder_of_exploit_alone(command, workplace, arguments):
    shutil.copytree(SAMPLES / "exploit-1", "found")
    shutil.copytree("a", "found/seasons/from-random")
    run = command("report", *arguments.split())
    assert run.status == 2 and "found/report.html" in run.err and not list(workplace.rglob("*.html"))


def test_a_users_page_in_a_folder_of_seasons_is_kept(command):
    Path("report.html").write_text("mine")
    assert command("report", ".").status == 2 and Path("report.html").read_text() == "mine"
