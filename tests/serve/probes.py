"""Environments that misbehave on request, and ways to talk to a server without our client."""

import asyncio
import contextlib
import json
import subprocess
import threading
import time
from typing import ClassVar

import aiohttp

import gym_agents
from gym_agents import InfrastructureError, Outcome, TextEnv, parse_tool_call
from gym_agents.core.match import Match
from tests.support.commands import ROOT, command

SECRET = "the-answer-is-swordfish"


class Probe(TextEnv):
    """Repeats any action but a few. It blocks, and notes the threads that it is called from."""

    instructions = "Say the secret."
    made: ClassVar[list] = []
    release = threading.Event()

    def __init__(self, **options):
        super().__init__(**options)
        self.threads, self.is_closed, self.is_waiting = {threading.get_ident()}, False, False
        self.made.append(self)

    def generate(self, rng):
        return rng.random()

    def start(self):
        return "Ready."

    def act(self, action):
        self.threads.add(threading.get_ident())
        if action == "wait":
            self.is_waiting = True
            self.release.wait(60)
        if action == "bug":
            raise KeyError(SECRET)
        if action == "outage":
            raise InfrastructureError(f"The grader died at {SECRET}.")
        if action == "nan":
            return Outcome("", rewards={"task": float("nan")})
        if action == "flood":
            return Outcome("x" * 2**25)
        return Outcome(action, success=action == SECRET)

    def oracle(self):
        return SECRET

    def close(self):
        self.threads.add(threading.get_ident())
        self.is_closed = True


class ToolProbe(Probe):
    tools = ({"name": "say", "parameters": {"type": "object", "properties": {"text": {"type": "string"}}}},)

    def act(self, action):
        return super().act(parse_tool_call(action).arguments["text"])


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def solution(env, seed, /, **options):
    """The oracle's replies, from a copy of the environment in this process."""
    replies = []
    with contextlib.closing(Match.of(gym_agents.make(env, **options))) as match:
        match.reset(seed)
        while match.ending is None:
            moves = {seat: match.oracle(seat) for seat in match.movers}
            replies += moves.values()
            match.step(moves)
    return replies


class Wire:
    def __init__(self, socket):
        self.socket = socket

    async def ask(self, kind, **data):
        return await self.send(json.dumps({"type": kind, "data": data}))

    async def send(self, text):
        await self.socket.send_str(text)
        return await self.read()

    async def read(self):
        return (await self.socket.receive_json(timeout=60))["data"]


@contextlib.asynccontextmanager
async def wire(server, **settings):
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(f"{server.url}/ws", **settings) as socket,
    ):
        yield Wire(socket)


def talk(server, *messages):
    """Send `(type, data)` pairs or raw texts on one connection, and give the answers' data."""

    async def main():
        async with wire(server) as line:
            return [
                await (line.send(each) if isinstance(each, str) else line.ask(each[0], **each[1]))
                for each in messages
            ]

    return asyncio.run(main())


def fetch(url, method="GET", **settings):
    async def main():
        async with aiohttp.request(method, url, **settings) as response:
            return response.status, await response.text()

    return asyncio.run(main())


@contextlib.contextmanager
def served_by_command(*arguments):
    """Give the process of `gym-agents serve`, and the URL that it announced."""
    line = command("serve", *arguments, "--port", 0)
    with subprocess.Popen(line, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        try:
            announcement = process.stderr.readline()
            assert announcement.startswith("Serving"), announcement + process.stderr.read()
            yield process, announcement.split()[-1]
        finally:
            process.kill()
