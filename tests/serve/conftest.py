import os
import threading

import pytest

import gym_agents
from gym_agents.serve import EnvServer, ServerLimits
from tests.serve import probes

gym_agents.register("Probe-v0", probes.Probe)
gym_agents.register("ToolProbe-v0", probes.ToolProbe)


@pytest.fixture(autouse=True)
def clean_slate(monkeypatch):
    monkeypatch.delenv("GYM_AGENTS_TOKEN", raising=False)
    monkeypatch.setattr(probes.Probe, "made", [])
    monkeypatch.setattr(probes.Probe, "release", threading.Event())


@pytest.fixture
def token(monkeypatch):
    token = os.urandom(16).hex()
    monkeypatch.setenv("GYM_AGENTS_TOKEN", token)
    return token


@pytest.fixture
def serve():
    """Starts servers on free loopback ports. Keywords other than `splits` are limits."""
    servers = []

    def start(env, options=None, splits=(), **limits):
        servers.append(EnvServer(env, options, splits=splits, limits=ServerLimits(**limits)))
        return servers[-1]

    yield start
    probes.Probe.release.set()
    for server in servers:
        server.close()
