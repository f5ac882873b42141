import os

import pytest

from openra_league.bridge.errors import InputError
from openra_league.bridge.openra import dotnet

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the wrapper is a shell script")


@pytest.fixture
def wrapper(tmp_path, monkeypatch):
    monkeypatch.delenv("DOTNET_ROOT", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(dotnet, "_USUAL_ROOTS", ())
    (tmp_path / "dotnet").touch(0o755)
    return tmp_path / "dotnet"


def test_a_wrapper_script_is_asked_where_its_sdk_is(wrapper, tmp_path):
    root = tmp_path / "my tools [x]"
    (root / "packs/Microsoft.NETCore.App.Ref/8.0.1/ref/net8.0").mkdir(parents=True)
    (root / "sdk/8.0.408/Roslyn/bincore").mkdir(parents=True)
    (root / "sdk/8.0.408/Roslyn/bincore/csc.dll").touch()
    wrapper.write_text(f'#!/bin/sh\n[ "$1" = --list-sdks ] && echo Hello && echo "8.0.408 [{root}/sdk]"\n')
    sdk = dotnet.find_sdk()
    assert (sdk.root, sdk.version) == (root, "8.0.408")


@pytest.mark.parametrize("script", ["#!/bin/sh\nexit 1\n", "#!/no/such/shell\n"])
def test_a_broken_wrapper_is_no_sdk(wrapper, script):
    wrapper.write_text(script)
    with pytest.raises(InputError, match=r"no \.NET SDK was found"):
        dotnet.find_sdk()
