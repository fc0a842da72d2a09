"""The shared sandbox has 200 MB of memory, 24 processes, 8 MB of disk and 2,000 bytes of output."""

import pytest

from gym_agents.sandbox import Limits, Result

BURST = """
import os, time
started = 0
try:
    for _ in range(60):
        if os.fork() == 0:
            time.sleep(600)
            os._exit(0)
        started += 1
except BlockingIOError:
    pass
print(started)
"""
# Each stays under the limit, and together they are well over it.
HOARDERS = """
import os, signal, time
children = []
for _ in range(4):
    children.append(os.fork())
    if children[-1] == 0:
        hoard = b"x" * (70 << 20)
        time.sleep(600)
print(signal.Signals(os.wait()[1]).name)
"""


@pytest.fixture(params=["run", "run_apart"])
def run(request, sandbox):
    return getattr(sandbox, request.param)


def goes_on(sandbox):
    return sandbox.run("echo fine | cat").output == "fine\n"


def test_a_command_is_stopped_at_the_time_limit_with_all_that_it_started(sandbox, run):
    sandbox.run("echo kept > file")
    result = run("setsid sleep 600 & trap '' TERM INT; while :; do :; done", seconds=0.3)
    assert (result.status, result.restarted) == (None, True)
    assert sandbox.run("pgrep sleep; cat file") == Result("kept\n", 0)


def test_the_blueprints_time_limit_is_the_default(make_sandbox):
    assert make_sandbox(limits=Limits(seconds=0.2)).run("sleep 20").status is None


def test_a_command_that_waits_for_input_gets_its_end(run):
    assert run("cat; read line; echo $?") == Result("1\n", 0)
    assert "EOFError" in run("python3 -c 'input()'").output
    assert run("read line < /dev/tty").status == 1


def test_a_background_child_does_not_hold_up_its_command(sandbox, run):
    assert run("sleep 600 & echo started") == Result("started\n", 0)
    assert sandbox.run("until pgrep -x sleep >/dev/null; do :; done").status == 0


def test_a_background_child_that_never_stops_printing_holds_up_nothing(sandbox):
    assert sandbox.run("yes &").status == 0
    assert sandbox.run("sleep 0.1; (exit 3)").status == 3


def test_long_output_keeps_its_start_and_its_end(run):
    whole = "".join(f"{number}\n" for number in range(1, 200_001))
    gap = f"\n[... {len(whole) - 2000} bytes left out ...]\n"
    assert run("seq 200000") == Result(whole[:1000] + gap + whole[-1000:], 0, cut=True)
    assert run("seq 200000 | head -c 2000") == Result(whole[:2000], 0)


def test_endless_output_ends_at_the_time_limit(sandbox):
    # On a loaded machine, the first limits may pass before anything is printed.
    for seconds in (0.3, 3, 30):
        if (result := sandbox.run("yes", seconds=seconds)).cut:
            break
    assert (result.status, result.cut) == (None, True)
    assert len(result.output) < 2100
    assert goes_on(sandbox)


def test_a_burst_of_processes_meets_a_limit_that_is_the_sandboxs_own(sandbox, make_sandbox):
    sandbox.write("burst.py", BURST.encode())
    assert 15 <= int(sandbox.run("python3 burst.py").output) < 24
    other = make_sandbox(limits=Limits(processes=24))
    other.write("burst.py", BURST.encode())
    assert 15 <= int(other.run("python3 burst.py").output) < 24
    # With no room for a pipeline, the time limit is what clears the way.
    assert sandbox.run("sleep 9 | sleep 9 | sleep 9", seconds=0.3).restarted
    assert goes_on(sandbox)


def test_orphans_do_not_use_up_the_process_limit(sandbox):
    assert sandbox.run("for _ in {1..60}; do (true &); sleep 0.002; done").status == 0
    assert sandbox.run("while ps -eo state | grep -q Z; do :; done").status == 0


def test_a_large_allocation_fails_and_a_smaller_one_does_not(sandbox):
    assert sandbox.run("python3 -c 'b\"x\" * (100 << 20)'") == Result("", 0)
    assert sandbox.run("python3 -c 'b\"x\" * (400 << 20)'").output.endswith("MemoryError\n")
    assert sandbox.run_apart("ulimit -d unlimited").status == 1


def test_memory_is_limited_for_all_processes_together(sandbox):
    sandbox.write("hoard.py", HOARDERS.encode())
    assert sandbox.run("python3 hoard.py") == Result("SIGKILL\n", 0)
    assert goes_on(sandbox)


@pytest.mark.parametrize(("folder", "megabytes"), [("/workspace", 8), ("/tmp", 8), ("/dev/shm", 64)])
def test_each_writable_folder_fills_at_its_limit(sandbox, folder, megabytes):
    result = sandbox.run(f"head -c 80M /dev/zero > {folder}/big; stat -c %s {folder}/big; rm {folder}/big")
    assert "No space left" in result.output
    assert megabytes - 1 <= int(result.output.split()[-1]) / 2**20 <= megabytes
