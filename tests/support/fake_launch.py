"""Starting fake workers, and watching processes."""

import time
from pathlib import Path

from openra_league.bridge.frame import FRAME
from openra_league.bridge.openra.layout import REPLY, layout_hash
from openra_league.bridge.openra.process import Launch
from openra_league.bridge.orders import ORDER


def fake_launch(patience=30, **behaviour):
    layout = {
        "layout": layout_hash(),
        "reply_bytes": REPLY.itemsize,
        "order_bytes": ORDER.itemsize,
        "x_offset": ORDER.fields["x"][1],
        "cash_offset": FRAME.fields["cash"][1],
    }
    return Launch(Path(__file__).with_name("fake_worker.py"), layout | behaviour, patience)


def running(pid):
    """Linux only. A zombie has ended; it just waits to be collected."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()
