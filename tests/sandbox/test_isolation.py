import socket
import tempfile
from pathlib import Path

import pytest

from gym_agents.sandbox import Result


def test_a_marker_file_outside_cannot_be_read(sandbox):
    with tempfile.NamedTemporaryFile("w") as marker:
        marker.write("secret")
        marker.flush()
        # Open to all, so that only the sandbox's walls are in the way.
        Path(marker.name).chmod(0o644)
        result = sandbox.run(f"cat {marker.name} ../..{marker.name}")
        assert result.output.count("No such file") == 2
        with pytest.raises(FileNotFoundError):
            sandbox.read(marker.name)


def test_the_parents_variables_are_not_seen(make_sandbox, monkeypatch):
    monkeypatch.setenv("PARENT_MARKER", "secret")
    sandbox = make_sandbox(variables={"GIVEN": "shown"})
    seen = sandbox.run("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline").output
    assert "GIVEN=shown" in seen
    assert "secret" not in seen


def test_the_tests_own_loopback_server_is_out_of_reach(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = sandbox.run(f"echo hello > /dev/tcp/127.0.0.1/{server.getsockname()[1]}")
        assert "Connection refused" in result.output
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
        socket.create_connection(server.getsockname()).close()


def test_a_server_inside_is_reached_from_inside(sandbox):
    script = (
        "import socket; server = socket.create_server(('localhost', 0)); "
        "socket.create_connection(server.getsockname()).send(b'hi'); print(server.accept()[0].recv(2))"
    )
    assert sandbox.run(f'python3 -c "{script}"') == Result("b'hi'\n", 0)


def test_the_system_cannot_be_written(sandbox):
    for folder in ("/", "/usr", "/usr/bin", "/etc", "/dev"):
        assert sandbox.run(f"test -d {folder} && test ! -w {folder}").status == 0, folder


def test_commands_have_no_privileges_and_see_only_their_own_processes(sandbox):
    status = sandbox.run("grep -E 'CapEff|CapPrm|NoNewPrivs' /proc/self/status; id -u").output.split()
    assert status == ["CapPrm:", "0" * 16, "CapEff:", "0" * 16, "NoNewPrivs:", "1", "65534"]
    assert sandbox.run("cat /proc/[0-9]*/comm").output.split() == ["python3", "bash"]


def test_the_supervisor_is_out_of_the_commands_reach(sandbox):
    assert sandbox.run("ls /proc/1/fd; cat /proc/1/environ").output.count("Permission denied") == 2


def test_private_folders_are_shown_read_only_and_their_links_lead_nowhere(make_sandbox, tmp_path):
    private, within = tmp_path / "private", tmp_path / "private" / "open to all"
    within.mkdir(parents=True)
    for path, text in ((private / "a", "one"), (within / "b", "two"), (tmp_path / "marker", "secret")):
        path.write_text(text)
        path.chmod(0o666)
    for folder, mode in ((private, 0o700), (within, 0o777)):
        (folder / "link").symlink_to(tmp_path / "marker")
        folder.chmod(mode)
    sandbox = make_sandbox(mounts={"/private": private, "/opt/within": within})
    assert sandbox.run("cat /private/a /private/open*/b /opt/within/b") == Result("onetwotwo", 0)
    assert sandbox.run("cat /private/link /opt/within/link").output.count("No such file") == 2
    refusals = sandbox.run("echo > /private/a; echo > /opt/within/b; touch /opt/within/new").output
    assert refusals.count("Read-only file system") == 3
