"""No command may end its sandbox, since that would turn a lost episode into an unscored one.

The shared sandbox has 200 MB of memory, 24 processes and 8 MB of disk, and so room for 2,048 files.
"""

import io
import tarfile
from contextlib import closing

import pytest

from gym_agents.sandbox import Blueprint, Limits, Result, open_sandbox

FILL_THE_PROCESS_TABLE = """python3 -c '
import os, time
for _ in range(60):
    try:
        os.fork() or time.sleep(600)
    except OSError:
        print("full", flush=True)
        break
time.sleep(600)' > /tmp/said & until [ -s /tmp/said ]; do :; done"""


def still_works(sandbox):
    """The calls that an episode makes, with no tidying before them."""
    sandbox.write("kept", b"yes")
    with tarfile.open(fileobj=io.BytesIO(sandbox.snapshot())) as archive:
        return "./kept" in archive.getnames() and sandbox.read("kept") == b"yes"


@pytest.mark.parametrize(
    "command",
    [
        "kill -9 -1; pkill python; pkill -9 python; for name in INT TERM STOP SEGV; do kill -$name 1; done",
        "(while :; do for n in {1..9}; do kill -9 $((BASHPID + n)); done; done) 2>/dev/null &",
        "cd /; rm -rf /workspace /tmp /dev/shm",
        FILL_THE_PROCESS_TABLE,
    ],
    ids=["kill", "keep killing", "remove", "processes"],
)
def test_the_sandbox_outlives_a_wrecking_command(sandbox, command):
    assert sandbox.run(command).status is not None
    assert still_works(sandbox)
    sandbox.restore(b"")
    assert sandbox.run("rm -f /tmp/said; echo fine | cat") == Result("fine\n", 0)


def test_background_jobs_go_on_after_a_snapshot(sandbox):
    sandbox.run("(until [ -e go ]; do sleep 0.01; done; echo done > go) &")
    sandbox.snapshot()
    assert sandbox.run(": > go; wait; cat go") == Result("done\n", 0)


def test_the_supervisor_cannot_be_starved_though_a_command_can_limit_itself(sandbox):
    tools = ("prlimit --cpu=1 --pid", "renice -n 19 -p", f"taskset -p {'f' * 64}", "chrt --idle -p 0")
    for tool in tools:
        assert "not permitted" in sandbox.run(f"{tool} 1").output
        assert sandbox.run(f"sleep 600 & {tool} $!").status == 0
    assert "not permitted" in sandbox.run("renice -n 19 -u 65534").output
    assert still_works(sandbox)


def test_memory_that_no_kill_would_free_is_refused(sandbox):
    for kind in ("--shmem 1M", "--shmem 4G", "--queue", "--semaphore 1"):
        assert "not permitted" in sandbox.run(f"ipcmk {kind}").output
    assert sandbox.run("ipcmk --shmem 56 && ipcrm --all").status == 0


def test_a_container_out_of_memory_loses_a_command_and_not_its_supervisor(engine):
    with closing(open_sandbox("docker", Blueprint(limits=Limits(memory_mb=32, disk_mb=1)))) as sandbox:
        # No process is charged for a memory file, and `head` is smaller than the supervisor.
        hoard = "import os; os.dup2(os.memfd_create('a'), 1); os.execlp('head', 'h', '-c400M', '/dev/zero')"
        assert sandbox.run_apart(f'python3 -c "{hoard}"').status == 137
        assert still_works(sandbox)


def test_empty_files_meet_a_limit_and_can_then_be_copied_and_removed(sandbox):
    assert sandbox.run("touch {1..2000}; sleep 0.25") == Result("", 0)
    assert sandbox.run("touch {2001..2100}; sleep 600") == Result("", 137, restarted=True)
    sandbox.restore(sandbox.snapshot())
    assert sandbox.run("sleep 0.25; rm *") == Result("", 0)
