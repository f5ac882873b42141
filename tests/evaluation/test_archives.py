"""Compressed results files."""

import bz2
import gzip
import io
import lzma
import tracemalloc
import zipfile

import pytest

from openra_league.bridge.archives import read_unpacked
from openra_league.bridge.errors import InputError
from openra_league.evaluation import read_results

TABLE = b"player_a,player_b,result\n" + b"ash,elm,1\n" * 3


def zipped(data, names=("cup.csv",)):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


def encrypted(archive):
    flags = archive.index(b"PK\x01\x02") + 8
    return archive[:flags] + b"\x01" + archive[flags + 1 :]


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "XZ": lambda data: lzma.compress(data, preset=0),
    "zip": zipped,
}


@pytest.fixture
def saved(tmp_path):
    def save(suffix, data):
        (tmp_path / f"cup.csv.{suffix}").write_bytes(data)
        return tmp_path / f"cup.csv.{suffix}"

    return save


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_table_is_read_as_the_plain_one(saved, suffix):
    scores = read_results(saved(suffix, PACKERS[suffix](TABLE)))
    assert (scores.names, scores.score.tolist()) == (("ash", "elm"), [1, 1, 1])


@pytest.mark.parametrize("suffix", PACKERS)
def test_the_limit_is_on_the_unpacked_size_and_unpacking_stops_there(saved, suffix):
    assert len(read_unpacked(saved(suffix, PACKERS[suffix](bytes(50_000))), 50_000)) == 50_000
    path = saved(suffix, PACKERS[suffix](bytes(10_000_000)))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"unpacked, is over 0\.05 MB"):
            read_unpacked(path, 50_000)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_damaged_archive_is_refused_or_still_gives_the_whole_table(saved, suffix):
    packed = PACKERS[suffix](TABLE)
    for broken in (packed[: len(packed) // 2], packed[:-1], TABLE):
        with pytest.raises(InputError, match="damaged"):
            read_results(saved(suffix, broken))
    for place, byte in enumerate(packed):
        path = saved(suffix, packed[:place] + bytes([byte ^ 0xFF]) + packed[place + 1 :])
        try:
            assert read_unpacked(path, 1000) == TABLE
        except InputError as error:
            assert path.name in str(error)


def test_folders_and_the_hidden_files_of_macos_do_not_count_in_a_zip(saved):
    names = ("cup/", "cup/cup.csv", "cup/.DS_Store", "__MACOSX/cup/._cup.csv")
    assert len(read_results(saved("zip", zipped(TABLE, names)))) == 3


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (zipped(TABLE, ()), "holds no file"),
        (zipped(b""), "is empty"),
        (zipped(TABLE, ("a.csv", "b.csv")), r"holds 2 files \(a.csv, b.csv\); unpack it"),
        (encrypted(zipped(TABLE)), "is encrypted"),
    ],
    ids=["no file", "empty file", "two files", "encrypted"],
)
def test_a_zip_without_one_readable_table_is_refused_with_the_cause(saved, archive, cause):
    with pytest.raises(InputError, match=cause):
        read_results(saved("zip", archive))


@pytest.mark.parametrize("suffix", ["tar.gz", "7z", "zst"])
def test_another_kind_of_archive_is_to_be_unpacked_first(saved, suffix):
    with pytest.raises(InputError, match="unpack it first"):
        read_results(saved(suffix, gzip.compress(bytes(512))))
