"""The stated limits, and what happens to an environment when its client goes."""

import asyncio
import contextlib
import json
import socket
import threading
from urllib.parse import urlsplit

import aiohttp
import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.serve import ServerLimits
from tests.serve.probes import Probe, eventually, solution, talk, wire

WAIT = json.dumps({"type": "step", "data": {"action": "wait"}})


async def until(condition):
    await asyncio.to_thread(eventually, condition)


@pytest.mark.parametrize("blocking", [False, True])
def test_256_connections_each_play_their_own_episode(serve, monkeypatch, blocking):
    monkeypatch.setattr(type(gym_agents.make("Countdown-v0")), "blocking", blocking)
    server = serve("Countdown-v0")
    solutions = [solution("Countdown-v0", seed) for seed in range(256)]

    async def main():
        async with contextlib.AsyncExitStack() as stack:
            lines = [await stack.enter_async_context(wire(server)) for _ in solutions]
            await asyncio.gather(*(line.ask("reset", seed=seed) for seed, line in enumerate(lines)))
            assert server.connections == 256
            for replies in zip(*solutions, strict=True):
                steps = (line.ask("step", action=each) for line, each in zip(lines, replies, strict=True))
                answers = await asyncio.gather(*steps)
            return answers

    assert [each["reward"] for each in asyncio.run(main())] == [1.0] * 256
    eventually(lambda: server.connections == 0)


def test_a_connection_beyond_the_limit_is_refused_until_a_place_is_free(serve):
    server = serve("Sums-v0", connections=1)

    async def main():
        async with wire(server) as first:
            await first.ask("reset")
            async with wire(server) as second:
                assert (await second.ask("reset"))["code"] == "CAPACITY_REACHED"
            assert (await first.ask("step", action="1"))["done"]

    asyncio.run(main())
    eventually(lambda: server.connections == 0)
    assert "observation" in talk(server, ("reset", {}))[0]


def test_pings_do_not_keep_an_idle_connection(serve):
    server = serve("Probe-v0", idle_seconds=1)

    async def main():
        async with wire(server) as line:
            await line.ask("reset")
            farewell = asyncio.ensure_future(line.read())
            while not farewell.done():
                with contextlib.suppress(ConnectionError):
                    await line.socket.ping()
                await asyncio.sleep(0.05)
            return farewell.result()

    assert "idle for 1 s" in asyncio.run(main())["message"]
    assert Probe.made[-1].is_closed and server.connections == 0


def test_a_long_step_is_not_idleness_and_holds_up_neither_pings_nor_other_clients(serve):
    server = serve("Probe-v0", idle_seconds=1)

    async def main():
        async with wire(server, autoping=False) as slow:
            await slow.ask("reset")
            await slow.socket.send_str(WAIT)
            await until(lambda: Probe.made[-1].is_waiting)
            await slow.socket.ping()
            assert (await slow.socket.receive(timeout=30)).type is aiohttp.WSMsgType.PONG
            async with wire(server) as other:
                await other.ask("reset")
                assert (await other.ask("step", action="hi"))["observation"]["text"] == "hi"
            await asyncio.sleep(1.2)
            Probe.release.set()
            assert (await slow.read())["observation"]["text"] == "wait"

    asyncio.run(main())


def test_a_socket_that_sends_no_request_is_dropped(serve):
    server = serve("Sums-v0", idle_seconds=0.2)
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=30) as raw:
        raw.sendall(b"GET /ws HTTP/1.1\r\n")
        assert raw.recv(100) == b""


def test_a_client_that_stops_reading_is_dropped(serve):
    server = serve("Probe-v0", idle_seconds=1)

    async def main():
        async with wire(server) as line:
            await line.ask("reset")
            line.socket._conn.transport.pause_reading()
            await line.socket.send_json({"type": "step", "data": {"action": "flood"}})
            await until(lambda: server.connections == 0)
            line.socket._conn.transport.abort()

    asyncio.run(main())
    assert Probe.made[-1].is_closed


def test_the_message_limit_is_exact(serve):
    server = serve("Probe-v0", message_bytes=2000)

    async def main():
        async with wire(server) as line:
            assert "observation" in await line.send('{"type": "reset"}'.ljust(2000))
            await line.socket.send_str('{"type": "reset"}'.ljust(2001))
            return await line.socket.receive(timeout=30)

    assert asyncio.run(main()).data == aiohttp.WSCloseCode.MESSAGE_TOO_BIG
    eventually(lambda: Probe.made[-1].is_closed)


def test_a_connection_cut_in_mid_step_keeps_its_place_until_its_own_thread_closes_the_environment(serve):
    server = serve("Probe-v0")

    async def main():
        async with wire(server) as line:
            await line.ask("reset")
            await line.socket.send_str(WAIT)
            await until(lambda: Probe.made[-1].is_waiting)
            line.socket._conn.transport.abort()
        await asyncio.sleep(0.1)

    asyncio.run(main())
    env = Probe.made[-1]
    assert server.connections == 1 and not env.is_closed
    Probe.release.set()
    eventually(lambda: server.connections == 0)
    assert env.is_closed and len(env.threads) == 1
    eventually(lambda: env.threads.isdisjoint(thread.ident for thread in threading.enumerate()))


def test_closing_the_server_tells_its_clients_and_closes_their_environments(serve):
    server = serve("Probe-v0")

    async def main():
        async with wire(server) as line:
            await line.ask("reset")
            closing = asyncio.create_task(asyncio.to_thread(server.close))
            farewell = await line.read()
        await closing
        return farewell

    assert asyncio.run(main())["message"] == "The server is stopping."
    assert [env.is_closed for env in Probe.made] == [True, True]


@pytest.mark.parametrize(
    "limits", [{"connections": 0}, {"idle_seconds": 0}, {"idle_seconds": float("nan")}, {"message_bytes": 9}]
)
def test_a_limit_must_leave_room_to_play(limits):
    with pytest.raises(InputError, match="The limit on"):
        ServerLimits(**limits)
