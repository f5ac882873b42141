from openra_league.bridge.kernels import source_hash


def test_source_hash_follows_imports_and_their_tables(tmp_path):
    def hash_of(folder, table, unrelated):
        (tmp_path / folder / "game").mkdir(parents=True)
        (tmp_path / folder / "game" / "step.py").write_text("from ..figures import SPEED\n")
        (tmp_path / folder / "figures.py").write_text("SPEED = 1\n")
        (tmp_path / folder / "figures.csv").write_text(table)
        (tmp_path / folder / "unrelated.py").write_text(unrelated)
        return source_hash(tmp_path / folder / "game" / "step.py")

    assert hash_of("a", "1", "") == hash_of("b", "1", "x = 2") != hash_of("c", "2", "")
