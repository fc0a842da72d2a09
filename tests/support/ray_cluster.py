"""A local Ray that can reach nothing, and the one way in which tests start or join one.

Ray asks cloud metadata addresses at start unless HOME holds a bootstrap file. So Ray, and whatever joins
it, runs with a scratch HOME and a token of its own, in new namespaces: a network with only loopback, and a
process tree that ends with the tests. Never call `ray.init` in pytest's own process.

    with local_ray() as cluster:
        done = cluster.run([sys.executable, "driver.py"])
"""

import fcntl
import os
import secrets
import select
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).parents[2]
ADDRESS = "127.0.0.1:6379"
_SET_FLAGS, _UP = 0x8914, 1


@dataclass(frozen=True)
class Enclosure:
    """Runs commands inside the namespaces. Process ids there differ from those outside."""

    pid: int
    variables: dict

    def start(self, arguments, *, cwd=ROOT, env=None, **settings):
        """Begin a command, with `env` added. It leads a process group, so signal it with `os.killpg`."""
        enter = ["nsenter", f"--target={self.pid}", "--user", "--net", "--mount", "--preserve-credentials"]
        enter += [f"--pid=/proc/{self.pid}/ns/pid_for_children"]
        enter += ["env", "--default-signal=INT", f"--chdir={cwd}"]
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
        return subprocess.Popen(
            [*enter, *map(str, arguments)],
            env=self.variables | (env or {}),
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            **settings,
        )

    def run(self, arguments, *, timeout=600, **settings):
        process = self.start(arguments, **settings)
        stdout, stderr = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


@contextmanager
def enclosure():
    """Give the namespaces with no Ray in them yet, or skip the test. Leaving ends every process in them."""
    import pytest

    if missing := [name for name in ("unshare", "nsenter") if not shutil.which(name)]:
        pytest.skip(f"Ray is only started in a network namespace, which needs {missing[0]}")
    unshare = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # Not under pytest's folder, whose path is too long for Ray's sockets.
    with (
        tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as home,
        subprocess.Popen([*unshare, sys.executable, "-I", __file__], text=True, **pipes) as holder,
    ):
        if holder.stdout.readline() != "ready\n":
            pytest.skip(f"namespaces are not allowed, so no Ray is started: {holder.stderr.read()[-200:]}")
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("RAY_") and not name.lower().endswith("_proxy")
        }
        own = {
            "HOME": home,
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")),
            "HF_HUB_OFFLINE": "1",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        inside = Enclosure(holder.pid, inherited | own)
        seen = inside.run([sys.executable, "-I", "-c", "import socket; print(socket.if_nameindex())"])
        if seen.stdout != "[(1, 'lo')]\n":
            pytest.skip(f"no namespace with loopback alone could be entered: {seen.stdout}{seen.stderr}")
        yield inside


@contextmanager
def local_ray(python=sys.executable, cpus=2):
    """Give an enclosure with a running cluster of one node, from the Ray that `python` has installed."""
    with enclosure() as inside:
        head = [python, "-m", "ray.scripts.scripts", "start", "--head", "--node-ip-address=127.0.0.1"]
        head += [f"--num-cpus={cpus}", "--num-gpus=0", f"--object-store-memory={100 * 2**20}"]
        head += ["--include-dashboard=false", "--disable-usage-stats"]
        log = Path(inside.variables["HOME"], "start.log")
        with log.open("w") as file:
            started = inside.run(head, cwd=log.parent, stdout=file, stderr=file)
        assert started.returncode == 0, log.read_text()
        yield replace(inside, variables=inside.variables | {"RAY_ADDRESS": ADDRESS})


def _hold():
    """As the namespaces' first process: bring loopback up, and reap orphans until the tests close stdin."""
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    print("ready", flush=True)
    while not select.select([sys.stdin], [], [], 0.1)[0]:
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            continue


if __name__ == "__main__":
    _hold()
