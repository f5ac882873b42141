import pytest

from openra_league.bridge.errors import InputError
from openra_league.league import load_matrix, load_recipe
from openra_league.league.files import toml_file


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "mine.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "mine.toml"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("word", ["é", "½", "€uro", "naïve", "José", "“ÿ”"])
def test_a_file_of_a_few_bytes_keeps_its_letters(saved, word, encoding):
    assert toml_file.read_toml(saved(f"a='{word}'".encode(encoding))) == {"a": word}


@pytest.mark.parametrize(("word", "encoding"), [("Ян", "cp1251"), ("山田", "shift_jis")])
def test_a_value_in_a_code_page_is_refused_by_its_line(saved, word, encoding):
    with pytest.raises(InputError, match="line 2: the encoding is not UTF-8"):
        toml_file.read_toml(saved(f"# {word}\na = '#{word}'".encode(encoding)))


def test_a_comment_in_another_code_page_does_no_harm(saved):
    assert toml_file.read_toml(saved("# 種、です\nseed = 1".encode("shift_jis"))) == {"seed": 1}


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u2009", "\u3000", "\u200b"])
def test_an_unusual_space_is_a_space_but_strings_keep_theirs(saved, space):
    text = "# it's\n_a_=_[1,_2]_\nb = 'x_y'_# \"\nc = \"\\\"_\"\nd = '''\n_'''\ne_= 1".replace("_", space)
    expected = {"a": [1, 2], "b": f"x{space}y", "c": f'"{space}', "d": space, "e": 1}
    assert toml_file.read_toml(saved(text)) == expected


def test_a_file_that_is_not_text_or_is_too_large_is_refused(saved, monkeypatch):
    with pytest.raises(InputError, match=r"mine\.toml is not text"):
        load_recipe(saved(bytes(range(256))))
    monkeypatch.setattr(toml_file, "MAX_BYTES", 7)
    with pytest.raises(InputError, match="the limit"):
        toml_file.read_toml(saved("seed = 1"))


def test_an_empty_recipe_name_is_called_empty(saved):
    with pytest.raises(InputError, match=r"recipe's name is empty; .* quick"):
        load_matrix(saved('recipe = ""\n[variants.a]')).recipe_of("a", 0)


@pytest.mark.parametrize(
    ("load", "text", "where"),
    [
        (load_recipe, "network.hidden = [0]", "network.hidden.0"),
        (load_matrix, "seeds = [1, 'x']\n[variants.a]", "seeds.1"),
        (load_matrix, "panel = [3]\n[variants.a]", "panel.0"),
        (load_recipe, "network.hidden = []", "network.hidden"),
        (load_matrix, "seeds = [1]\n[variants.a]", "seeds"),
    ],
)
def test_a_list_is_called_too_short_only_when_it_is(saved, load, text, where):
    with pytest.raises(InputError) as refusal:
        load(saved(text))
    assert [line.split(":")[0] for line in str(refusal.value).splitlines()] == [where]
