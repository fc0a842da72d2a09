"""What happens without an extra, without Java, or without leave to use the network."""

import json
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

import gym_agents

WITHOUT_EXTRAS = (
    "import sys; sys.modules.update(gem=None, textarena=None, scienceworld=None); "
    "from gym_agents.cli import main; main()"
)
EXTRAS = {"GEM-v0": "gem", "TextArena-v0": "textarena", "ScienceWorld-v0": "scienceworld"}


def python(program, *arguments):
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)


@pytest.mark.long
def test_list_gives_the_install_command_of_each_missing_extra():
    rows = {row["id"]: row for row in json.loads(python(WITHOUT_EXTRAS, "list", "--json").stdout)}
    for env_id, extra in EXTRAS.items():
        [need] = rows[env_id]["needs"]
        assert f'pip install ".[{extra}]"' in need and not rows[env_id]["ready"]
    assert [rows[env_id]["api"] for env_id in EXTRAS] == ["gymnasium", "pettingzoo", "gymnasium"]


def test_playing_without_the_extra_is_one_line_of_bad_input():
    played = python(WITHOUT_EXTRAS, "play", "GEM-v0", "-o", "game=rg:chain_sum")
    [line] = played.stderr.splitlines()
    assert played.returncode == 2 and 'pip install ".[gem]"' in line


def test_on_a_python_that_gem_refuses_the_message_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "gem", None)
    monkeypatch.setattr("gym_agents.envs.bridges.gem.sys", SimpleNamespace(version_info=(3, 13, 1)))
    with pytest.raises(gym_agents.InputError, match=r"needs Python 3\.11"):
        gym_agents.make("GEM-v0", game="rg:chain_sum")


def test_missing_java_gives_its_install_command(needs_science_world, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(gym_agents.InputError, match="apt-get install default-jre-headless"):
        gym_agents.make("ScienceWorld-v0")


@pytest.mark.parametrize("script", ["exit 1", "exec /bin/sleep 60"])
def test_a_java_that_does_not_start_is_an_infrastructure_error(
    needs_science_world, monkeypatch, tmp_path, script
):
    monkeypatch.setattr("gym_agents.envs.bridges.deadline.ANSWER_SECONDS", 0.3)
    java = tmp_path / "java"
    java.write_text(f"#!/bin/sh\n{script}\n")
    java.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    started = time.monotonic()
    with pytest.raises(gym_agents.InfrastructureError, match="Java"):
        gym_agents.make("ScienceWorld-v0").reset(seed=0)
    assert time.monotonic() - started < 30


def test_an_offline_process_cannot_reach_even_a_local_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.socket().connect({server.getsockname()})"
        guard = "from gym_agents.envs.bridges.hosting.offline import refuse_network; refuse_network()"
        assert python(connect).returncode == 0
        assert "NetworkRefused" in python(f"{guard}; {connect}").stderr
