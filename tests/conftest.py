import os
import signal
from pathlib import Path

import pytest
from browser import browser, each_browser, firefox  # noqa: F401
from commands import command, workplace  # noqa: F401
from lobby import running  # noqa: F401
from stand_in import installed_content, user  # noqa: F401

from openra_league.bridge.errors import InputError
from openra_league.bridge.openra.dotnet import find_sdk
from openra_league.bridge.openra.install import find_install

# Tests run side by side, and some fork, which hangs once torch has started a pool of threads.
os.environ["OMP_NUM_THREADS"] = "1"
# The developer's own maps and art would change what OpenRA plays.
os.environ["OPENRA_SUPPORT_DIR"] = str(Path(__file__).with_name("no-such-folder"))
# A shell's background jobs ignore Ctrl-C, and the commands that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

LONGEST = "test_two_nodes.py"
"""Its few tests take minutes. Begun last, they would keep one worker busy after the others are done."""


def pytest_configure(config):
    # Recorded weights are a CPU's, and learner processes need a GPU each.
    if config.option.markexpr != "cuda":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name != LONGEST)
    try:
        find_install()
        find_sdk()
    except InputError as error:
        skip = pytest.mark.skip(reason=f"needs OpenRA: {error}")
        for item in items:
            if item.get_closest_marker("openra"):
                item.add_marker(skip)
