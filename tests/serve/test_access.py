"""Nothing here binds or contacts any address but loopback."""

import asyncio
import logging
import socket
from urllib.parse import urlsplit

import aiohttp
import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.serve import EnvServer, ToolServer, connect
from gym_agents.serve.access import Access
from tests.serve.probes import Probe, fetch, wire
from tests.support.sandboxes import skip_without


def handshake(server, **headers):
    async def main():
        try:
            async with wire(server, headers=headers):
                return 101
        except aiohttp.WSServerHandshakeError as error:
            return error.status

    return asyncio.run(main())


@pytest.mark.parametrize("kind", [EnvServer, ToolServer])
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "[::]", "", "0", "192.0.2.1", "localhost.example"])
def test_another_host_is_refused_without_a_token_before_any_socket_is_made(monkeypatch, kind, host):
    def forbidden(*_, **__):
        raise AssertionError("the network was touched")

    monkeypatch.setattr(socket.socket, "__init__", forbidden)
    monkeypatch.setattr(socket, "getaddrinfo", forbidden)
    with pytest.raises(InputError, match="GYM_AGENTS_TOKEN"):
        kind("ToolProbe-v0", host=host)
    assert not Probe.made


def test_with_a_token_another_host_is_allowed_under_any_name(token):
    access = Access("0.0.0.0")
    assert access.refusal({"Host": "gym.example:8000", "Authorization": f"Bearer {token}"}) is None
    assert access.refusal({"Host": "gym.example:8000"})[0] == 401


def test_the_default_is_loopback(serve):
    assert urlsplit(serve("Sums-v0").url).hostname == "127.0.0.1"


@pytest.mark.parametrize("weak", ["hunter2", "sixteen characters or more", "é" * 20])
def test_a_weak_token_is_refused_and_not_quoted(monkeypatch, weak):
    monkeypatch.setenv("GYM_AGENTS_TOKEN", weak)
    with pytest.raises(InputError, match="16 or more") as caught:
        EnvServer("Sums-v0")
    assert weak not in str(caught.value)


def test_a_token_is_demanded_for_all_but_health(serve, token):
    server = serve("Sums-v0")
    assert handshake(server, Authorization=f"Bearer {token}") == 101
    for wrong in ("", "Bearer", f"Bearer {token[:-1]}", f"Bearer {token}0", f"Basic {token}", "Bearer é"):
        assert handshake(server, Authorization=wrong) == 401
    statuses = [fetch(f"{server.url}/{page}")[0] for page in ("health", "schema", f"metadata?token={token}")]
    assert statuses == [200, 401, 401]


def test_the_client_sends_the_token_and_explains_a_wrong_one(serve, token, monkeypatch):
    server = serve("Sums-v0")
    assert connect(server.url).reset(seed=0)[0] == gym_agents.make("Sums-v0").reset(seed=0)[0]
    monkeypatch.setenv("GYM_AGENTS_TOKEN", token[::-1])
    with pytest.raises(InputError, match="wants its token"):
        connect(server.url)


def test_the_token_reaches_no_log_and_no_run(serve, token, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    server = serve("Sums-v0", splits=["test"])
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as raw:
        raw.sendall(f"GET /ws HTTP/1.1\r\nAuthorization : Bearer {token}\r\n\r\n".encode())
        assert b" 400 " in raw.recv(100)
    options = {"url": server.url}
    gym_agents.evaluate("gym_agents.serve:connect", "noop", tmp_path, options=options, tasks=2)
    stored = "".join(path.read_text() for path in tmp_path.iterdir())
    assert server.url in stored
    assert token not in stored + caplog.text


def test_code_in_a_served_sandbox_does_not_inherit_the_token(serve, token):
    skip_without("bubblewrap")
    env = connect(serve("PythonTool-v0").url)
    env.reset(seed=0)
    shown = env.step("```python\nimport os\nprint(dict(os.environ))\n```")[0]
    assert "'PATH':" in shown and token not in shown


@pytest.mark.parametrize("origin", ["https://shop.example", "null", "http://127.0.0.1:1", "http://localhost"])
def test_a_web_page_is_turned_away(serve, origin):
    assert handshake(serve("Sums-v0"), Origin=origin) == 403


def test_a_name_that_was_pointed_at_loopback_is_turned_away(serve):
    server = serve("Sums-v0")
    assert handshake(server, Host="shop.example:80", Origin="http://shop.example:80") == 403
    assert fetch(f"{server.url}/metadata", headers={"Host": "127.0.0.1.example"})[0] == 403
    assert handshake(server, Host="localhost:80") == handshake(server, Origin=server.url) == 101


def test_a_port_in_use_is_bad_input(serve):
    with pytest.raises(InputError, match="already in use"):
        EnvServer("Sums-v0", port=urlsplit(serve("Sums-v0").url).port)
