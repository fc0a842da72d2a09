import os
import subprocess
import sys
from pathlib import Path

import pytest

from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.sandbox import Blueprint, Limits, open_sandbox
from gym_agents.sandbox.bubblewrap import _try_once
from gym_agents.sandbox.inside.wire import REPLY
from gym_agents.sandbox.opening import require_sandbox
from gym_agents.sandbox.supervised import Supervised
from tests.support.sandboxes import ENGINE

# The package is loaded, and a first sandbox opened, while this user can still read the checkout.
AS_ORDINARY_USER = """
import os, pathlib, tempfile
from gym_agents.sandbox import Blueprint
from gym_agents.sandbox import Limits
from gym_agents.sandbox import open_sandbox
from gym_agents.sandbox.opening import require_sandbox
require_sandbox("bubblewrap")
if os.geteuid() == 0:
    os.setgroups([]), os.setgid(54321), os.setuid(54321)
with tempfile.TemporaryDirectory(dir="/tmp") as folder:
    pathlib.Path(folder, "file").write_text("shown\\n")
    sandbox = open_sandbox("bubblewrap", Blueprint(mounts={"/data": folder}, limits=Limits(processes=9)))
    print(sandbox.run("cat /data/file; ulimit -u; touch /data/file; ls " + folder).output)
    sandbox.close()
"""


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"workdir": "work"}, "absolute and plain"),
        ({"workdir": "/a/../b"}, "absolute and plain"),
        ({"workdir": "/tmp"}, "belongs to the sandbox's system"),
        ({"mounts": {"/proc/x": Path()}}, "belongs to the sandbox's system"),
        ({"mounts": {"/workspace/data": Path()}}, "must lie apart"),
        ({"mounts": {"/data": Path("no such folder")}}, "not a folder"),
        ({"variables": {"A=B": "c"}}, "without '='"),
        ({"variables": {"A": 1}}, "text without NUL"),
    ],
)
def test_a_blueprint_that_cannot_work_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        open_sandbox("bubblewrap", Blueprint(**fields))


@pytest.mark.parametrize("name", ["seconds", "memory_mb", "processes", "disk_mb", "output_bytes"])
def test_a_limit_of_zero_is_refused_rather_than_taken_for_none(name):
    with pytest.raises(InputError, match=name):
        Limits(**{name: 0})


@pytest.mark.parametrize("kind", ["host", "none", None])
def test_there_is_no_back_end_that_runs_on_the_host(kind):
    with pytest.raises(InputError, match="Choose from: bubblewrap, docker"):
        open_sandbox(kind, Blueprint())


def test_missing_bubblewrap_says_how_to_install_it(bubblewrap, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install bubblewrap"):
        open_sandbox(bubblewrap, Blueprint())


def test_bubblewrap_that_cannot_run_is_quoted(bubblewrap, monkeypatch):
    monkeypatch.setattr("gym_agents.sandbox.bubblewrap._ISOLATION", ("--no-such-option",))
    monkeypatch.setattr("gym_agents.sandbox.bubblewrap._try_once", _try_once.__wrapped__)
    with pytest.raises(InputError, match=r"(?s)Unknown option --no-such-option.*user namespaces"):
        require_sandbox(bubblewrap)


def test_bubblewrap_refuses_an_image_rather_than_ignore_it(bubblewrap):
    with pytest.raises(InputError, match="sandbox=docker"):
        open_sandbox(bubblewrap, Blueprint(image="some/image"))


def test_bubblewrap_works_for_an_ordinary_user(bubblewrap):
    done = subprocess.run([sys.executable, "-c", AS_ORDINARY_USER], capture_output=True, text=True)
    shown, limit, touching, listing = done.stdout.strip().splitlines()
    assert (shown, limit) == ("shown", "9")
    assert "Read-only" in touching
    assert "No such file" in listing


@pytest.mark.parametrize("variable", [ENGINE, "DOCKER_HOST"])
def test_a_missing_engine_says_how_to_get_one(monkeypatch, tmp_path, variable):
    pytest.importorskip("docker.client")
    for name in [ENGINE, *(name for name in os.environ if name.startswith("DOCKER_"))]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, f"unix://{tmp_path}/none.sock")
    with pytest.raises(InputError, match=r"No Docker engine answers.*apt install docker.io"):
        require_sandbox("docker")
    with pytest.raises(InfrastructureError, match="Docker could not start"):
        open_sandbox("docker", Blueprint())


def test_a_folder_named_docker_does_not_pass_for_the_sdk(monkeypatch, tmp_path):
    (tmp_path / "docker").mkdir()
    monkeypatch.setenv(ENGINE, f"unix://{tmp_path}/none.sock")
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == "docker"}
    try:
        with pytest.raises(InputError, match=r"pip install \"\.\[docker\]\""):
            require_sandbox("docker")
    finally:
        sys.modules.pop("docker", None)
        sys.modules.update(hidden)


def test_the_host_takes_no_more_than_it_asked_for():
    class Boaster:
        ended = False
        replies = iter([REPLY.pack(0, 0, 0), REPLY.pack(0, 0, 2**40)])

        def send(self, content, seconds):
            pass

        def receive(self, seconds):
            return next(self.replies)

        def end(self):
            self.ended = True

    link = Boaster()
    with pytest.raises(InfrastructureError, match="longer than was asked for"):
        Supervised(link, Blueprint(), limit_processes=True).run("true")
    assert link.ended


def test_the_speed_benchmark_runs_and_says_when_docker_was_left_out(bubblewrap, request):
    script = request.config.rootpath / "benchmarks" / "sandbox_speed.py"
    printed = subprocess.run([sys.executable, script, "--quick"], capture_output=True, text=True, check=True)
    assert "bubblewrap sandbox" in printed.stdout
    assert ("Docker sandbox runs" if os.environ.get(ENGINE) else "Docker was not measured") in printed.stdout
