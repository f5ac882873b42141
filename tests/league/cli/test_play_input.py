"""What `play` is given, which is checked before OpenRA is needed."""

from dataclasses import replace

import pytest

from openra_league.bridge.errors import InputError
from openra_league.evaluation.matches import network_game as play
from openra_league.evaluation.results.adding import ResultsTable
from openra_league.evaluation.results.tables import read_results
from openra_league.league import NetworkGame, Venue, load_player


def test_a_venue_is_on_loopback_unless_another_address_is_named():
    assert str(Venue.host()) == str(Venue.host(listen="localhost")) == "127.0.0.1:1234"
    assert Venue.host(listen="0.0.0.0").everywhere and not Venue.host().everywhere
    joined = [str(Venue.join(text)) for text in ("localhost:4000", " [::1]:4000 ", "localhost")]
    assert joined == ["localhost:4000", "[::1]:4000", "localhost:1234"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("bot:idle", "--join", "localhost:99999"), "write HOST:PORT"),
        (("bot:idle", "--join", "http://localhost:1234"), "write HOST:PORT"),
        (("bot:idle", "--join", ""), "write HOST:PORT"),
        (("bot:idle", "--join", "localhost:1", "--port", 2), "are for hosting"),
        (("bot:idle", "--port", 70000), "0 to 65535"),
        (("bot:idle", "--listen", "everywhere"), "IP addresses"),
        (("bot:idle", "--opponent", "Ann"), "--results"),
        (("bot:idle", "--results", "no/such.csv"), "a folder that exists"),
        (("bot:idle", "--map", "maps/gone.oramap"), "cannot read the map"),
        (("bot:idle", "--faction", "spain"), "ukraine"),
        (("bot:idle", "--password", "two\nlines"), "one line"),
        (("openra:normal",), "OpenRA's own"),
    ],
)
def test_bad_input_is_refused_with_its_cause(command, arguments, message):
    run = command("play", *arguments)
    assert run.status == 2 and message in run.err


def test_no_repr_and_no_error_repeats_the_password(command):
    assert "sesame" not in repr([Venue.host(password="sesame"), Venue.join("localhost", "sesame")])
    for arguments in (("--join", "ann:sesame@localhost:1234"), ("--password", "sesame\tseed")):
        run = command("play", "bot:idle", *arguments)
        assert run.status == 2 and "sesame" not in run.out + run.err


def test_an_agent_decides_as_often_as_it_did_in_training(monkeypatch):
    def engine(rules, on_line):
        raise InputError(f"every {rules.decision_ticks} ticks")

    monkeypatch.setattr(play, "NetworkEngine", engine)
    slow = replace(load_player("bot:idle"), rules={"decision_ticks": 120})
    with pytest.raises(InputError, match="every 120 ticks"):
        NetworkGame(slow, Venue.join("localhost")).play()


def test_a_result_joins_a_table_in_its_own_columns_and_a_name_stays_text(tmp_path):
    path = tmp_path / "people.csv"
    path.write_bytes("Result;note;Player B;Player A\r\n1;x;Zoë;champion".encode("utf-16"))
    ResultsTable(path).add("champion", '=1+1;"Ann"', 0, "openra")
    scores = read_results(path)
    assert scores.names == ("champion", "Zoë", '\'=1+1;"Ann"') and len(scores) == 2


def test_a_new_table_names_the_engine_and_another_kind_of_table_is_left_alone(tmp_path):
    for score in (1, 0.5):
        ResultsTable(tmp_path / "new.csv").add("champion", "Ann", score, "openra")
    rows = (tmp_path / "new.csv").read_text(encoding="utf-8-sig").splitlines()
    assert rows == ["player_a,player_b,result,engine", "champion,Ann,1,openra", "champion,Ann,0.5,openra"]
    (tmp_path / "other.csv").write_text("winner,loser\nAnn,Bea\n")
    with pytest.raises(InputError, match="name a new file"):
        ResultsTable(tmp_path / "other.csv")
