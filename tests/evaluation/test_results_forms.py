"""The forms in which people keep results."""

import errno
import os

import pytest

from openra_league.bridge.errors import InputError
from openra_league.evaluation import Scores, read_results
from openra_league.evaluation.results.names import one_spelling
from openra_league.evaluation.results.spreadsheet import write_csv
from openra_league.evaluation.results.tables import read_tables

GAMES = [("ash", "elm", 1), ("elm", "oak", 0.5), ("oak", "ash", 0)]


def table(header, *results):
    return "\n".join(
        [header, *(f"{a},{b},{result}" for (a, b, _), result in zip(GAMES, results, strict=True))]
    )


def pgn(white, black, result, moves=None):
    moves = f"1. a3 {{[%clk 0:01]\n[%eval 1-0]}} {result}" if moves is None else moves
    return f'[Event "Cup"]\n[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n\n{moves}\n\n'


def listed(scores):
    return [
        (scores.names[a], scores.names[b], x)
        for a, b, x in zip(scores.a, scores.b, scores.score, strict=True)
    ]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="results.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name)

    return save


@pytest.fixture
def read(saved):
    def games(text, **options):
        games.notes = []
        return listed(read_results(saved(text), note=games.notes.append, **options))

    return games


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (table("Left,Right,Winner", "left", "tie", "RIGHT"), "'Winner' as the side that won"),
        (table("left,right,result", "L", "T", "R"), "side that won"),
        (table("left,right,result", "W", "D", "L"), "the score of 'left'"),
        (table("model_a,model_b,winner", "model_a", "tie (bothbad)", "model_b"), "side that won"),
        (table("Home Team,Away Team,Result", "H", "D", "A"), "side that won"),
        (table("white,black,result", "White wins", "draw", "Black wins"), "side that won"),
        (table("white,black,result", "1-0", "½-½", "0-1"), "the score of 'white'"),
        (table("bot1,bot2,outcome", "Player1Win", "Tie", "Player2Win"), "side that won"),
        (table("player1,player2,winner", "1", "X", "2.0"), "side that won"),
        (table("player_0,player_1,winner", "0", "draw", "1"), "side that won"),
        (table("player_a,player_b,winner", "A", "draw", "B"), "side that won"),
        (table("p1,p2,winner", "Ash", "draw", "ash"), "the winner's name"),
        (table("player_a,player_b,result", "ash", "draw", "ash"), "the winner's name"),
        (table("player,opponent,outcome", "win", "draw", "loss"), "the score of 'player'"),
        (table("p1,p2,winner,score", "ash,3-1", "draw,2-2", "ash,0-4"), "name; not used: score"),
        (table("left,right,winner,weight", "left,1.0", "tie,1.0", "right,1.0"), "side that won"),
        (table("a,b,wins_a,wins_b,ties", "1,0,0", "0,0,1", "0,1,0"), "losses in 'wins_b'"),
        (table("home,away,home_score,away_score", "10,9", "2,2", "0,1"), "the higher of 'home_score'"),
        (table("a,b,score_b,score_a", "0,1", "0,0", "3,1"), "higher of 'score_a' and 'score_b'"),
        (table("team1,team2,Goals 1,Goals 2", "-1,-2", '"2,5",2½', '950,"1,200.5"'), "'Goals 1'"),
        (table("HomeTeam,AwayTeam,FTHG,FTAG", "1,0", "0,0", "0,1"), "'FTHG'"),
        (table("player,opponent,score,opponent_score", "1,0", "0,0", "1,2"), "higher of 'score'"),
        (table("p1,p2,score1,score2,winner", "1,1,ash", "2,2,draw", "0,1,ash"), "not used: score1, score2"),
        (table("p1,p2,score1,score2,winner", "2,1,ash", "2,2,", "0,1,ash"), "not used: winner"),
        (table("a,b,W,D,L", "1,0,0", "0,1,0", "0,0,1"), "from the side of 'a'"),
        ("| white | black | result |\n|---|---|--:|\n|ash|elm|1|\n|elm|oak|=|\n|oak|ash|0|", "'white'"),
        (pgn("ash", "elm", "1-0") + pgn("elm", "oak", "1/2-1/2", "") + pgn("oak", "ash", "0-1"), "PGN"),
    ],
)
def test_the_usual_headers_are_known_and_the_reader_is_told_how(read, text, how):
    assert read(text) == GAMES
    assert how in read.notes[0]


def test_a_winner_and_a_loser_make_a_win_unless_a_draw_is_marked(read):
    assert read("Loser;Winner\nelm;ash\nLoser;Winner\nash;oak") == [("ash", "elm", 1), ("oak", "ash", 1)]
    for column in ("draw\nash,elm,\nelm,oak,TRUE", "result\nash,elm,6-4\nelm,oak,draw"):
        assert read(f"winner,loser,{column}") == GAMES[:2]
    assert read("winner,loser,count\nash,elm,3") == 3 * GAMES[:1]


def test_tallies_are_counted_from_the_first_players_side(read):
    games = read("player_a;player_b;losses;wins;draws\nash;elm;1.200;2,0;1.000e+00")
    assert [games.count(("ash", "elm", score)) for score in (1, 0.5, 0)] == [2, 1, 1200]


def test_score_columns_can_be_named_and_a_fixture_without_scores_is_left_out(read):
    text = table("Red,Blue,For,Against", "3,1", "0,0", "1,2") + "\nash,oak,,\noak,elm,NA,NA"
    assert read(text, columns="a=Red,b=Blue,score_a=For,score_b=Against") == GAMES
    assert read.notes[-1].endswith("left out 2 unfinished games, from line 5.")


def test_players_may_be_named_like_sides_where_only_one_reading_fits(read):
    assert read("player_a,player_b,winner\nb,a,b\nc,a,c") == [("b", "a", 1), ("c", "a", 1)]
    assert read("p1,p2,winner\nx,y,x\nx,y,y") == [("x", "y", 1), ("x", "y", 0)]
    assert read("player_a,player_b,result\n0,1,1") == [("0", "1", 1)]


@pytest.mark.parametrize(
    ("text", "choice", "games"),
    [
        ("player_0,player_1,result\nash,elm,0", "a=player_0,b=player_1,winner=result", GAMES[:1]),
        ("left,right,result\noak,ash,L", "a=left,b=right,result=result", GAMES[2:]),
        ("p1,p2,winner,result\nash,elm,ash,0", "a=p1,b=p2,winner=winner", GAMES[:1]),
        ("winner,loser,games\nash,elm,2", "winner=winner,loser=loser,count=games", 2 * GAMES[:1]),
        ("winner,loser,games\nash,elm,2", "winner=winner,loser=loser", GAMES[:1]),
        ("a,b,w,l\nash,elm,1,0\nelm,ash,0,1", "a=a,b=b,wins=w,losses=l", [GAMES[0], ("elm", "ash", 0)]),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_option_that_settles_it(read, text, choice, games):
    with pytest.raises(InputError, match=f"--columns {choice}( |$)"):
        read(text)
    assert read(text, columns=choice) == games


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("player_a,player_b,winner\nb,a,b", "two ways that disagree"),
        ("p1,p2,winner\nash,elm,ash\ntie,elm,tie", "line 3: 'tie' may be a result or the player"),
        (table("p1,p2,result", 1, 0, 2), "line 4: cannot read the result '2'"),
        (table("p1,p2,winner", 1, 2, -1), "line 4: cannot read the winner '-1'"),
        (table("player_a,player_b,winner", 1, 0, 1), "line 2: .*\n.* --columns"),
        (table("p1,p2,winner", "ash", "", "ash"), "line 3: the winner '' is neither elm nor oak"),
        (table("p1,p2,winner", "ash", "oak", "elm"), "line 4: the winner 'elm' is neither"),
        ("winner,loser\nash,elm\ndraw,elm", "line 3: 'draw' stands for a player"),
        ("winner,loser\nash,elm\nloser,winner\nelm,ash", "line 3: a second header"),
        ("a,b,wins,losses\nash,elm,1.000,1", "line 2: cannot read '1.000' as a number"),
        ("a,b,wins,losses\nash,elm,-1,1", "line 2: cannot read '-1' as a number"),
        ("a,b,wins,losses\nash,elm,4", "line 2: cannot read '' as a number"),
        ("a,b,wins,losses\nash,elm,999999999999,1", "which is the limit"),
        ("Cup\nRed,Blue,Points\nash,elm,1", "columns Red, Blue, Points. .* --columns a=NAME"),
        ("a,b,score_a,score_b\nash,elm,1,", "line 2: cannot read the scores '1' and ''"),
        ("a,b,score_a,score_b\nash,elm,inf,1", "line 2: cannot read the scores"),
        ("a;b;score_a;score_b\nash;elm;1,200;950", "line 2: .* decimals or thousands"),
        ("just a few words", "neither PGN nor columns"),
        (pgn("ash", "elm", "1-0") + pgn("ash", "elm", "1-0", "1. a3 0-1"), "line 9: .* moves end in 0-1"),
        (pgn("ash", "elm", "2-0"), "line 1: cannot read the result '2-0'"),
        (pgn("ash", "", "1-0"), "line 1: a player's name is missing"),
    ],
)
def test_nothing_is_guessed(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "columns",
    [{"a": "red", "b": "Blue", "result": "Points, red"}, "a=Red, b=Blue, result=Points, red"],
)
@pytest.mark.parametrize("results", [(1, 0.5, 0), ("red", "tie", "blue"), ("a", "tie", "b")])
def test_columns_can_be_named(read, columns, results):
    assert read("Cup\n" + table('Red,Blue,"Points, red"', *results), columns=columns) == GAMES


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("a=white,b=black,result=pts", "no column pts for --columns; it has white, black, result"),
        ("a=white,b=black,reslt=result", "did you mean 'result'"),
        ("a=white,b=White", "two meanings"),
        ("a=white,a=black", "one header for a"),
        ("white,black", "write a=NAME"),
        ("loser=black", "Say which is which"),
    ],
)
def test_wrongly_named_columns_are_explained(read, columns, cause):
    with pytest.raises(InputError, match=cause):
        read(table("white,black,result", 1, 0.5, 0), columns=columns)


@pytest.mark.parametrize(
    "text",
    [
        "player_a,player_b,result\nash,elm,1\nTotal,,1",
        "date,player_a,player_b,result\nMay,ash,elm,1\nGrand total:,,,1",
        "a,b,wins,losses\nash,elm,1,0\nSUM,all,1,0",
        "winner,loser\nash,elm\nTotal,1",
    ],
)
def test_a_row_of_totals_is_left_out_with_a_note(read, text):
    assert read(text) == GAMES[:1]
    assert read.notes[-1].endswith("left out 1 row of totals, on line 3.")


def test_a_player_may_be_called_total(read):
    assert read("player_a,player_b,result\nTotal,elm,1") == [("Total", "elm", 1)]
    assert read.notes == []


def test_pgn_leaves_out_unfinished_games_and_unknown_players_with_a_note(read):
    text = pgn(r"O\"Neil, Z", "elm", "1-0") + 2 * pgn("ash", "elm", "*") + pgn("?", "elm", "0-1")
    assert read(text + '[White "oak"] [Black "ash"]\n1. a3 0-1') == [('O"Neil, Z', "elm", 1), GAMES[2]]
    assert [note.split(": ")[1] for note in read.notes[1:]] == [
        "left out 2 unfinished games, from line 9.",
        "left out 1 game of an unknown player, on line 25.",
    ]


def test_any_engine_can_be_chosen(saved):
    path = saved("winner,loser,engine\nash,elm,Spring\nelm,ash,stratagus")
    scores = read_results(path, "spring")
    assert (scores.engine, listed(scores)) == ("spring", GAMES[:1])
    with pytest.raises(InputError, match="no games on sim, only on spring and stratagus"):
        read_results(path, "sim")


def test_several_files_share_their_spellings_and_only_some_need_the_columns(saved):
    paths = [saved("x,y\nASH,elm", "1.csv"), saved(2 * pgn("ash", "oak", "1-0"), "2.pgn")]
    tables = read_tables(paths, columns={"winner": "x", "loser": "y"})
    assert Scores.join(tables).names == ("ash", "elm", "oak")
    assert Scores.join(one_spelling(tables, known=["Elm"])).names == ("ash", "Elm", "oak")


def test_a_failed_export_leaves_the_old_file_and_names_it(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "board.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"board\.csv"):
        write_csv(path, ["name"], [["ash"]])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
