import csv

import pytest

from openra_league.bridge.errors import InputError
from openra_league.evaluation.results import tables
from openra_league.evaluation.results.spreadsheet import write_csv

PLAIN = "player_a,player_b,result\nZoë,Bo,1\nBo,Cy,0.5\nCy,Zoë,0\n"
GAMES = [("Zoë", "Bo", 1), ("Bo", "Cy", 0.5), ("Cy", "Zoë", 0)]


@pytest.fixture
def read(tmp_path):
    def games(content, **options):
        path = tmp_path / "results.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        scores = tables.read_results(path, **options)
        return [
            (scores.names[a], scores.names[b], x)
            for a, b, x in zip(scores.a, scores.b, scores.score, strict=True)
        ]

    return games


@pytest.mark.parametrize(
    "content",
    [
        *(PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", "\n,,\n", ",,\n")),
        *(PLAIN.replace(",", separator).replace(".", ",") for separator in (";", "\t", " | ")),
        PLAIN.replace("0.5", '"0,5"'),
        PLAIN.replace("player_a,player_b,result", "PLAYER A, Player-B ,Result"),
        "sep=,\nSpring league; results, so far\n\n" + PLAIN,
        PLAIN.replace("Cy,Zoë", "player_a,player_b,result\nCy,Zoe\u0308"),
        'note,Result,player_b,player_a\n"two\nlines",1-0,Bo,Zoë\n,1/2-1/2,Cy,Bo\nx,0–1,Zoë,Cy',
        "player_a,player_b,result,map\nZoë,Bo,1.00\nBo,Cy,½-½,x\nCy,Zoë,0 : 1\n",
    ],
)
def test_tables_are_read_as_people_save_them(read, content):
    assert read(content) == GAMES


FOREIGN = [
    ("А", "cp1251"),
    ("林", "shift_jis"),
    ("さくら", "shift_jis"),
    ("김민", "euc_kr"),
    ("Νίκος", "cp1253"),
    ("Ян", "cp1251"),
    ("Василиса", "cp1251"),
    ("山田", "shift_jis"),
    ("王", "gbk"),
]


@pytest.mark.parametrize(("name", "encoding"), FOREIGN)
@pytest.mark.parametrize("before", [0, 30_000])
def test_a_name_in_a_code_page_is_refused_until_the_encoding_is_named(read, name, encoding, before):
    content = ("player_a,player_b,result\n" + "Bo,Cy,1\n" * before + f"{name},Bo,1\n").encode(encoding)
    with pytest.raises(InputError, match=f"line {before + 2}: .*UTF-8.*--encoding"):
        read(content)
    assert read(content, encoding=encoding)[-1] == (name, "Bo", 1)


@pytest.mark.parametrize(
    "name", ["Zoë", "Émile", "O’Brien", "Gonçalves Conceição", "Þórður", "Bot – 2", "Šárka"]
)
def test_a_western_name_that_excel_saved_needs_no_option(read, name):
    assert read(f"player_a,player_b,result\n{name},Bo,½-½\n".encode("cp1252")) == [(name, "Bo", 0.5)]


def test_a_code_page_does_no_harm_in_a_title_or_an_unused_column(read):
    assert read("Кубок\nplayer_a,player_b,result,где\nBo,Cy,1,Тверь".encode("cp1251")) == [("Bo", "Cy", 1)]


@pytest.mark.parametrize("form", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_named_encoding_does_not_apply_to_a_file_in_unicode(read, form):
    assert read(PLAIN.encode(form), encoding="cp1251") == GAMES


@pytest.mark.parametrize("encoding", ["klingon", "zip"])
def test_an_unknown_encoding_is_refused(read, encoding):
    with pytest.raises(InputError, match="unknown encoding"):
        read(PLAIN.encode("cp1252"), encoding=encoding)


def test_names_that_differ_in_case_are_one_player_and_the_reader_is_told(read):
    notes = []
    assert read(PLAIN + "bo,CY,1\n", note=notes.append) == [*GAMES, ("Bo", "Cy", 1)]
    assert "bo as Bo" in notes[0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Bo,Cy,2", "cannot read the result '2'"),
        ("Bo,Cy,nan", "cannot read the result"),
        ("Bo,Cy,01-Jan", "cannot read the result"),
        ("Bo,Cy", "cannot read the result ''"),
        ("Bo,Cy,0,5", "4 cells under a header of 3"),
        (",Cy,1", "a player's name is missing"),
        ('"Bo,Cy,1', "closing quote"),
    ],
)
def test_a_bad_row_is_named_by_its_line(read, row, cause):
    with pytest.raises(InputError, match=f"line 7: .*{cause}"):
        read(f"Title\n{PLAIN}\n{row}\nBo,Cy,1\n")


def test_an_unquoted_decimal_comma_is_not_read_as_a_loss(read):
    with pytest.raises(InputError, match="line 2"):
        read("player_a,player_b,result,\nBo,Cy,0,5\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("player_a,opponent,result\n", "no header with player_b$"),
        ("player_a,player_b,result\n", "has no games"),
        ("player_a,player_b,result,Result\n", "twice"),
        (b"PK\x03\x04...", "save the table as CSV"),
        ("", "is empty"),
        (bytes(range(256)), "not text"),
    ],
)
def test_a_file_that_is_no_table_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(("limit", "size"), [("MAX_GAMES", 3), ("MAX_BYTES", len(PLAIN.encode()))])
def test_the_size_limits_hold(read, monkeypatch, limit, size):
    monkeypatch.setattr(tables, limit, size)
    assert read(PLAIN) == GAMES
    with pytest.raises(InputError, match="the limit"):
        read(PLAIN + "Bo,Cy,1\n")


def test_an_engine_column_keeps_engines_apart(read):
    both = "player_a,player_b,result,engine\na,b,1,sim\na,b,0,OpenRA\n"
    assert read(both, engine="openra") == [("a", "b", 0)]
    with pytest.raises(InputError, match="never rated together"):
        read(both)


def test_exported_text_never_runs_as_a_formula_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\tx", "a;=1", 'plain, "Zoë"', "runs/a@main-001"]
    write_csv(tmp_path / "out.csv", ["name", "mu"], [(name, -1.5) for name in names])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == [*(f"'{name}" for name in names[:6]), "a;'=1", *names[7:]]
    assert {row["mu"] for row in rows} == {"-1.5"}
