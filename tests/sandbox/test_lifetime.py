import gc
import os
import signal
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from gym_agents.core.errors import InfrastructureError
from gym_agents.sandbox import Blueprint, Result, open_sandbox

PARENT = """
import pathlib, sys
from gym_agents.sandbox import Blueprint, open_sandbox
kind, folder, setup, busy = sys.argv[1:]
sandbox = open_sandbox(kind, Blueprint(mounts={"/shown": pathlib.Path(folder)}))
sandbox.run(setup)
print("ready", flush=True)
sandbox.run("sleep 600", seconds=600) if busy == "True" else input()
"""
FORKING_PARENT = """
import os, sys
from gym_agents.core.errors import InfrastructureError
from gym_agents.sandbox import Blueprint, open_sandbox
sandbox = open_sandbox(sys.argv[1], Blueprint())
if os.fork() == 0:
    try:
        sandbox.run("true")
    except InfrastructureError as error:
        print(error)
    sys.exit()
os.wait()
print(sandbox.run("echo alive").output)
"""


class Traces:
    """Finds, from the host, the processes and containers of a sandbox that ran `setup`."""

    def __init__(self, engine):
        self._engine, self._name = engine, uuid.uuid4().hex
        self.setup = f"(exec -a {self._name} sleep 600) & setsid -f bash -c 'exec -a {self._name} sleep 600'"

    def find(self, owner):
        wait_until(lambda: len(self._marked()) == 2)
        self._namespace = (self._marked()[0] / "ns/pid").readlink()
        self._containers = {"label": f"gym-agents.owner={owner}"}
        self._inside = [path for path in processes() if namespace_of(path) == self._namespace]
        if self._engine:
            newest = self._engine.api.containers(filters=self._containers, latest=True)[0]
            self._containers = {"id": newest["Id"]}

    def left(self):
        running = [path for path in self._inside if command_of(path)]
        return running + (
            self._engine.api.containers(all=True, filters=self._containers) if self._engine else []
        )

    def kill_from_outside(self):
        if self._engine:
            self._engine.api.kill(self._containers["id"])
        else:
            (supervisor,) = (path for path in self._inside if command_of(path).startswith(b"python3"))
            os.kill(int(supervisor.name), signal.SIGKILL)

    def _marked(self):
        return [path for path in processes() if command_of(path).startswith(self._name.encode())]


def processes():
    return Path("/proc").glob("[0-9]*")


def command_of(process):
    with suppress(OSError):
        return (process / "cmdline").read_bytes()
    return b""


def namespace_of(process):
    with suppress(OSError):
        return (process / "ns/pid").readlink()
    return None


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def traces(sandbox_kind, request):
    if sandbox_kind == "docker" and os.geteuid() != 0:
        pytest.skip("only root can look at a container's processes")
    return Traces(request.getfixturevalue("engine") if sandbox_kind == "docker" else None)


def test_nothing_is_left_after_close(make_sandbox, traces):
    sandbox = make_sandbox()
    sandbox.run(traces.setup)
    traces.find(os.getpid())
    assert len(traces.left()) >= 3
    sandbox.close()
    assert traces.left() == []
    sandbox.close()
    with pytest.raises(InfrastructureError, match="closed"):
        sandbox.run("true")


def test_closing_frees_every_descriptor(make_sandbox):
    gc.collect()
    before = set(os.listdir("/proc/self/fd"))  # noqa: PTH208
    make_sandbox().close()
    assert set(os.listdir("/proc/self/fd")) <= before  # noqa: PTH208


def test_a_sandbox_that_is_dropped_ends(sandbox_kind, traces):
    sandbox = open_sandbox(sandbox_kind, Blueprint())
    sandbox.run(traces.setup)
    traces.find(os.getpid())
    del sandbox
    gc.collect()
    assert traces.left() == []


@pytest.mark.parametrize("busy", [False, True])
def test_nothing_is_left_after_the_parent_is_killed(sandbox_kind, traces, tmp_path, busy):
    (tmp_path / "file").touch()
    command = [sys.executable, "-c", PARENT, sandbox_kind, tmp_path, traces.setup, str(busy)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        try:
            assert parent.stdout.readline() == b"ready\n"
            traces.find(parent.pid)
            assert len(traces.left()) >= 3
        finally:
            parent.kill()
    wait_until(lambda: traces.left() == [])


def test_a_sandbox_outlives_the_thread_that_opened_it_and_another_can_close_it_mid_command(
    make_sandbox, traces
):
    with ThreadPoolExecutor(1) as opener:
        sandbox = opener.submit(make_sandbox).result()
    assert sandbox.run("sleep 0.2; echo alive") == Result("alive\n", 0)
    with ThreadPoolExecutor(1) as runner:
        running = runner.submit(sandbox.run, f"{traces.setup}; sleep 600")
        traces.find(os.getpid())
        sandbox.close()
        with pytest.raises(InfrastructureError):
            running.result()
    assert traces.left() == []


def test_a_forked_child_can_neither_use_nor_end_its_parents_sandbox(sandbox_kind):
    done = subprocess.run(
        [sys.executable, "-c", FORKING_PARENT, sandbox_kind], capture_output=True, text=True
    )
    assert done.stdout == "A sandbox can be used only by the process that opened it.\nalive\n\n"


def test_a_sandbox_that_is_killed_from_outside_is_an_error_and_never_a_result(make_sandbox, traces):
    sandbox = make_sandbox()
    with ThreadPoolExecutor(1) as runner:
        running = runner.submit(sandbox.run, f"{traces.setup}; sleep 600")
        traces.find(os.getpid())
        traces.kill_from_outside()
        with pytest.raises(InfrastructureError, match="has died"):
            running.result()
    wait_until(lambda: traces.left() == [])
