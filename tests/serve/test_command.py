import signal
import socket

import pytest
import yaml

from gym_agents import InfrastructureError
from gym_agents.cli import main, serve
from gym_agents.serve import connect
from tests.serve.probes import served_by_command, solution
from tests.support.commands import ROOT


def test_the_command_serves_until_it_is_stopped(token):
    with served_by_command("FrozenLake-v0", "--split", "test", "--max-connections", 3) as (process, url):
        env = connect(url, split="test")
        env.reset(seed=1)
        assert sum(env.step(reply)[1] for reply in solution("FrozenLake-v0", 1, split="test")) == 1.0
        env.reset()
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
        limits = "3 connections, 600 s idle, 1,048,576 bytes a message"
        assert process.stderr.read() == f"Clients need the token. Limits: {limits}.\n"
    with pytest.raises(InfrastructureError, match="stopping"):
        env.step("up")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", "0.0.0.0", "--mcp"], "needs a token"),
        (["--port", "70000"], "The port must be"),
        (["--idle-seconds", "-1"], "idle time"),
        (["--seed", "1"], "--seed is for --mcp"),
        (["--mcp", "--split", "train", "--split", "test"], "one --split"),
    ],
)
def test_bad_flags_exit_with_2_before_a_port_is_bound(monkeypatch, capsys, flags, message):
    monkeypatch.setattr(socket.socket, "bind", None)
    with pytest.raises(SystemExit) as stopped:
        main(["serve", "ToolProbe-v0", *flags])
    assert stopped.value.code == 2
    assert message in capsys.readouterr().err


def test_the_compose_file_publishes_the_servers_port_on_loopback_only():
    service = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]["server"]
    name, *arguments = service["command"]
    settings = serve.command.make_context(name, arguments).params
    assert name == "serve"
    assert service["ports"] == [f"127.0.0.1:${{PORT:-8000}}:{settings['port']}"]
    assert service["environment"] == ["GYM_AGENTS_TOKEN"]
