from concurrent.futures import ThreadPoolExecutor

import pytest

from gym_agents.core.errors import InputError
from gym_agents.sandbox import Result


def test_a_command_gives_both_streams_in_order_and_its_status(sandbox):
    assert sandbox.run("echo one; echo two >&2; printf three; (exit 7)") == Result("one\ntwo\nthree", 7)


def test_the_folder_variables_and_functions_carry_over(sandbox):
    assert sandbox.run("pwd; mkdir deep; cd deep; COUNT=3; twice() { echo $1$1; }").output == "/workspace\n"
    assert sandbox.run("pwd; twice $COUNT; echo $GREETING").output == "/workspace/deep\n33\nhéllo there\n"


def test_a_command_apart_is_out_of_the_held_shells_reach(sandbox):
    sandbox.run("cd /tmp; export GREETING=changed; false() { true; }; export -f false")
    assert sandbox.run_apart("pwd; echo $GREETING; false") == Result("/workspace\nhéllo there\n", 1)
    assert sandbox.run_apart("kill -9 $$") == Result("", 137)
    assert sandbox.run("pwd; false") == Result("/tmp\n", 0)


def test_any_text_reaches_the_shell_unchanged(sandbox):
    text = "".join(f"{number} '\"\\ $HOME `id` \t\r 🤖\n" for number in range(8000))
    assert sandbox.run(f"cat > kept <<'END'\n{text}END").status == 0
    assert sandbox.read("kept") == text.encode()


def test_bytes_that_are_not_text_are_replaced(sandbox):
    assert sandbox.run(r"printf 'a\377\0b'").output == "a\ufffd\0b"
    assert sandbox.run("echo \ud800").output == "?\n"


def test_an_odd_command_leaves_the_shell_as_it_was(sandbox):
    sandbox.run("KEPT=yes")
    unfinished = ('echo "open', "if true; then", "cat <<END", "echo \\")
    for command in (*unfinished, "", "break", "a\0b", "exec >/dev/null 2>&1 <&-"):
        assert sandbox.run(command).status is not None
        assert sandbox.run("echo $KEPT; echo error >&2") == Result("yes\nerror\n", 0), command


@pytest.mark.parametrize(
    ("command", "status"), [("exit 3", 3), ("set -e; false", 1), ("kill -9 $$", 137), ("exec true", 0)]
)
def test_a_lost_shell_is_replaced_and_the_files_stay(sandbox, command, status):
    lost = sandbox.run(f"LOST=yes; echo kept > file; echo bye; {command}")
    assert lost == Result("bye\n", status, restarted=True)
    assert sandbox.run("echo $LOST; cat file") == Result("\nkept\n", 0)


def test_a_shell_lost_between_commands_is_reported_by_the_next(sandbox):
    pid = sandbox.run("echo $$").output.strip()
    sandbox.run_apart(f"kill -9 {pid}; while [ -e /proc/{pid} ]; do sleep 0.01; done")
    assert sandbox.run("echo again") == Result("again\n", 0, restarted=True)


def test_a_program_cannot_end_its_command_with_a_status_of_its_own(sandbox):
    sandbox.write(
        "claim.py",
        b"import glob, os, sys\n"
        b"line = (sys.argv[1] + ' 0\\n').encode()\n"
        b"for path in glob.glob('/proc/[0-9]*/fd/*'):\n"
        b"    try: os.write(os.open(path, os.O_WRONLY | os.O_NONBLOCK), line + bytes(13))\n"
        b"    except OSError: pass\n"
        b"for descriptor in range(100):\n"
        b"    try: os.write(descriptor, line + bytes(13))\n"
        b"    except OSError: pass\n"
        b"sys.exit(5)\n",
    )
    assert sandbox.run('python3 claim.py "${__ticket:?}"').status == 5
    assert sandbox.run("echo next") == Result("next\n", 0)


def test_the_shell_itself_cannot_answer_for_a_later_command(sandbox):
    sandbox.run('for fd in 10 11 12; do printf "%s 0\\n" $__ticket $__ticket x >&$fd; done 2>/dev/null')
    assert sandbox.run("(exit 4)").status == 4


def test_threads_that_share_a_sandbox_each_get_their_own_reply(sandbox):
    with ThreadPoolExecutor(4) as threads:
        outputs = list(threads.map(lambda number: sandbox.run(f"echo {number}").output, range(60)))
    assert outputs == [f"{number}\n" for number in range(60)]


def test_a_senseless_time_limit_is_refused(sandbox):
    for seconds in (0, -1, float("nan"), float("inf"), "3"):
        with pytest.raises(InputError, match="seconds above 0"):
            sandbox.run("true", seconds=seconds)
