"""PGN, in the import format of its standard."""

import pytest

from openra_league.bridge.errors import InputError
from openra_league.evaluation import read_results

FIRST = '[Event "Cup"]\n[White "ash"]\n[Black "elm"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n\n'
SECOND = '[White "oak"]\n[Black "ash"]\n\n1. d4 0-1\n'
GAMES = [("ash", "elm", 1), ("oak", "ash", 0)]
QUOTED = '[White "x"]\n[Black "y"]\n[Result "0-1"]\n1. a3 0-1'


@pytest.fixture
def read(tmp_path):
    def games(content, **options):
        (tmp_path / "cup.pgn").write_bytes(content if isinstance(content, bytes) else content.encode())
        games.notes = []
        scores = read_results(tmp_path / "cup.pgn", note=games.notes.append, **options)
        rows = zip(scores.a, scores.b, scores.score, strict=True)
        return [(scores.names[a], scores.names[b], score) for a, b, score in rows]

    return games


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("e5", f"{{as in\n{QUOTED}\n}} e5"),
        ("e5", '; [White "x"] { 0-1\ne5'),
        ("e5", "{ ; } e5"),
        ("e5", '\n%[White "x"] { 0-1\ne5'),
        ("e5", "(1... c5 (1... c6 *) 0-1) e5 $1 <reserved> 50% [%clk 0:01]"),
        ("e5 1-0", "e5 1-0 {not 0-1}"),
        ("e5 1-0", "e5 1-0 ; not 0-1"),
        ("1. e4 e5 1-0", ""),
        ("[Event", f"{{{QUOTED}}}\n% white,black,result\n[Event"),
        ("[Event", "Spring cup, all games\n[Event"),
        ("[Black", "{a remark}\n; another\n% and a third\n[Annotator nobody]\n[Black"),
        ('[White "ash"]', '[\n White\n"ash"\n]'),
        ('[White "ash"]', '[White"ash"]'),
        ('"Cup"]\n', r'"a \"] [White \"x\"] { ; \\"] '),
        ('"Cup"]\n', r'"The "Big" One"] [Site "C:\"] '),
        ('"1-0"', '"?"'),
        ('[Result "1-0"]\n\n1. e4 e5 1-0', "1.e4 Qh7#1-0{mate}"),
        ("\n", " "),
        ("\n", "\r\n"),
    ],
)
def test_every_layout_that_the_standard_allows_gives_the_same_games(read, old, new):
    assert read(FIRST.replace(old, new) + SECOND) == GAMES
    assert len(read.notes) == 1


def test_games_without_moves_stay_apart_in_any_order_of_tags(read):
    text = '[Result "1-0"][White "ash"][Black "elm"][Result "0-1"][White "oak"][Black "ash"]'
    assert read(text) == GAMES


def test_escapes_in_a_name_are_undone(read):
    assert read(FIRST.replace("ash", r"a\\b \"c\" {d};"))[0][0] == 'a\\b "c" {d};'


@pytest.mark.parametrize(
    ("game", "note"),
    [
        ('[White "x"][Black "y"] 1. e4 *', "1 unfinished game, on line 8."),
        ('[White "x"][Black "y"] 1. e4 {1-0} (1. d4 1-0)', "1 unfinished game, on line 8."),
        ('[Event "Cup"][Result "1-0"] 1. e4 1-0', "1 game of an unknown player, on line 8."),
        ("1. c4 0-1\n1. b3 *", "2 games without tags, from line 1."),
    ],
)
def test_a_game_that_cannot_be_rated_is_left_out_with_a_note(read, game, note):
    assert read(f"{FIRST}{game}\n{SECOND}") == GAMES
    assert read.notes[-1].endswith(note)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("e5", "{ e5", "line 6: a comment never ends"),
        ('"elm"', '"elm', "line 3: a tag is not written as"),
        ("e5 1-0", "e5 0-1 {resigns}", "line 1: .* moves end in 0-1"),
    ],
)
def test_broken_pgn_is_refused_by_its_line(read, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(FIRST.replace(old, new) + SECOND)


def test_latin_1_is_read_as_the_standard_has_it(read):
    assert read(FIRST.replace("Cup", "Zürich").replace("e5", "{très bien}").encode("latin-1")) == GAMES[:1]
    assert read(FIRST.replace("ash", "Hübner").encode("latin-1")) == [("Hübner", "elm", 1)]


def test_a_table_with_a_column_of_pgn_is_a_table(read):
    cell = QUOTED.replace('"', '""')
    assert read(f'white,black,result,pgn\nash,elm,1-0,"{cell}"\n') == GAMES[:1]
