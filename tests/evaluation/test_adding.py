"""Adding a game to a table that the user already has."""

import bz2
import errno
import gzip
import io
import lzma

import pytest

from openra_league.bridge.errors import InputError
from openra_league.evaluation import read_results
from openra_league.evaluation.results import adding
from openra_league.evaluation.results.adding import ResultsTable

OLD = "Cup\r\nResult;note;Player B;Player A\r\n1;x;Василиса;elm"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "results.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["", "\r\n"])
def test_a_row_is_appended_in_the_tables_own_form(path, encoding, bom, end):
    path.write_bytes(f"{bom}{OLD}{end}".encode(encoding))
    ResultsTable(path).add("ash", "Zoë", 0.5, "openra")
    assert path.read_bytes() == f"{bom}{OLD}\r\n0.5;;Zoë;ash\r\n".encode(encoding)


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis"])
def test_a_table_in_a_code_page_takes_an_ascii_row_and_no_other(path, encoding):
    path.write_bytes(OLD.encode(encoding))
    ResultsTable(path).add("ash", "oak", 1, "openra")
    with pytest.raises(InputError, match="add this row: 0;;Ян;ash"):
        ResultsTable(path).add("ash", "Ян", 0, "openra")
    assert path.read_bytes() == f"{OLD}\r\n1;;oak;ash\r\n".encode(encoding)


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_a_compressed_table_stays_compressed(path, suffix, module):
    old, new = path.with_suffix(suffix), path.with_name(f"new{suffix}")
    old.write_bytes(before := module.compress(OLD.encode()))
    for each in (old, new):
        ResultsTable(each).add("ash", "oak", 1, "openra")
    assert old.read_bytes().startswith(before)
    assert module.decompress(old.read_bytes()).decode() == f"{OLD}\r\n1;;oak;ash\r\n"
    assert (len(read_results(old)), len(read_results(new))) == (2, 1)


def test_a_zip_is_refused_before_any_game(path):
    with pytest.raises(InputError, match="unpack it first"):
        ResultsTable(path.with_suffix(".zip"))


def test_a_table_whose_results_are_names_stays_readable(path):
    path.write_text("player_a,player_b,result\nash,elm,elm\n")
    ResultsTable(path).add("ash", "oak", 1, "openra")
    assert read_results(path).score.tolist() == [0, 1]


def test_a_full_disk_leaves_no_half_row(path, monkeypatch):
    class Full(io.FileIO):
        def write(self, data):
            super().write(data[:3])
            raise OSError(errno.ENOSPC, "No space left on device")

    path.write_bytes(OLD.encode())
    monkeypatch.setattr(adding, "open", Full, raising=False)
    with pytest.raises(OSError, match=r"results\.csv"):
        ResultsTable(path).add("ash", "oak", 1, "openra")
    assert path.read_bytes() == OLD.encode()
