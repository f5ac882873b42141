"""A real Ray cluster of two nodes, each in network, process and mount namespaces of its own.

One cable joins them, and neither has a route to anywhere else. A node's processes all end with its first one.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil

from openra_league.bridge.cache import cache_dir

HEAD, OTHER = "10.213.0.1", "10.213.0.2"
ADDRESS = f"{HEAD}:6379"
COMMAND = (sys.executable, "-c", "from openra_league.league.cli.main import main; main()")
_TOKEN = secrets.token_hex(16)
_UNSHARE = ("unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child")
# Ray probes a public address to learn its own, even when given one, unless it is told that it runs on a
# single machine. `ray start` then refuses to join a cluster, so it alone is told otherwise.
_RAY_START = """
import sys
from ray._private import ray_constants, services
from ray.scripts.scripts import main
address = sys.argv[1]
ray_constants.ENABLE_RAY_CLUSTER, services.get_node_ip_address = True, lambda *_: address
sys.argv[1:2] = "start", f"--node-ip-address={address}", "--num-cpus=1", "--object-store-memory=500000000"
main()
"""


def available():
    tools = all(map(shutil.which, ("unshare", "nsenter", "ip")))
    return tools and subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode == 0


class Node:
    def __init__(self, home):
        home.mkdir(parents=True)
        # Without this file, Ray asks the clouds' metadata addresses where it is running.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        self.environment = os.environ | {
            "HOME": str(home),
            "OPENRA_LEAGUE_CACHE": str(cache_dir()),
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": _TOKEN,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_TMPDIR": "/dev/shm",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
            "RAY_health_check_initial_delay_ms": "0",
            "RAY_health_check_period_ms": "500",
            "RAY_health_check_timeout_ms": "3000",
            "RAY_health_check_failure_threshold": "3",
        }
        # torch looks up the name of its store's address, and without these would ask a name server.
        names = {"127.0.0.1": f"localhost {socket.gethostname()}", HEAD: "head", OTHER: "other"}
        (home / "hosts").write_text(
            "".join(f"{ip} {name}\n::ffff:{ip} {name}6\n" for ip, name in names.items())
        )
        # A private /dev/shm takes Ray's files and sockets with it when the node ends.
        mounts = 'mount -t tmpfs none /dev/shm && mount --bind "$0" /etc/hosts'
        script = f"{mounts} && ip link set lo up && echo && exec cat"
        self._process = subprocess.Popen(
            [*_UNSHARE, "sh", "-c", script, home / "hosts"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._process.stdout.readline()
        parent = self._process.pid
        self.pid = int(Path(f"/proc/{parent}/task/{parent}/children").read_text())

    def spawn(self, *command, cwd="/", **environment):
        return subprocess.Popen(
            [
                "nsenter",
                f"--target={self.pid}",
                "--net",
                "--pid",
                "--mount",
                f"--wd={cwd}",
                *map(str, command),
            ],
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *command, **options):
        process = self.spawn(*command, **options)
        out, err = process.communicate(timeout=400)
        assert process.returncode == 0, out + err
        return out

    def processes(self, title):
        """Those here whose command line starts with `title`, as seen from outside."""
        found = psutil.Process(self.pid).children(recursive=True)
        return [
            each for each in found if " ".join(each.as_dict(["cmdline"])["cmdline"] or ()).startswith(title)
        ]

    def calls_outside(self):
        """How often anything here has tried to reach an address beyond the cable."""
        names, counts = (
            line.split() for line in Path(f"/proc/{self.pid}/net/snmp").read_text().splitlines()[:2]
        )
        return int(counts[names.index("OutNoRoutes")])

    def kill(self):
        self._process.kill()
        self._process.communicate()


class Cluster:
    def __init__(self, folder):
        self._folder, self.other, self._joined = folder, None, 0
        self.head = Node(folder / "head")

    def start(self):
        options = ("--head", "--port=6379", "--include-dashboard=false")
        self.head.run(
            "sh", "-c", f"ip link add hub type bridge && ip link set hub up && ip addr add {HEAD}/24 dev hub"
        )
        self.head.run(sys.executable, "-c", _RAY_START, HEAD, *options)

    def join(self, hidden, **environment):
        """Add the second node, which cannot see the folder `hidden`."""
        self._joined += 1
        self.other, cable = Node(self._folder / f"other-{self._joined}"), f"cable{self._joined}"
        ends = (cable, "netns", self.head.pid, "type", "veth", "peer", "eth0", "netns", self.other.pid)
        self.head.run("ip", "neigh", "flush", "all")
        subprocess.run(["unshare", "--net", "ip", "link", "add", *map(str, ends)], check=True)
        self.head.run("ip", "link", "set", cable, "master", "hub", "up")
        self.other.run("sh", "-c", f"ip addr add {OTHER}/24 dev eth0 && ip link set eth0 up")
        self.other.run("mount", "-t", "tmpfs", "none", hidden)
        self.other.run(sys.executable, "-c", _RAY_START, OTHER, f"--address={ADDRESS}", **environment)

    def close(self):
        for node in filter(None, (self.other, self.head)):
            if Path(f"/proc/{node.pid}").exists():
                node.kill()
