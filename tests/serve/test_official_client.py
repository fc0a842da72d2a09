"""OpenEnv's own client plays our server. The first run installs it in `.peers/openenv-client`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gym_agents.serve import connect
from tests.serve.probes import solution
from tests.support.commands import ROOT

pytestmark = pytest.mark.long

# The package also asks for large ones that its client does not import, such as gradio.
NEEDS = ["fastapi>=0.116", "fastmcp>=3,<4", "packaging", "requests", "websockets>=15"]
INSTALLS = [NEEDS, ["--no-deps", "openenv==0.10.0"]]


@pytest.fixture(scope="module")
def official_python():
    folder = ROOT / ".peers" / "openenv-client"
    python, mark = folder / "bin" / "python", folder / "installed"
    if not mark.exists() or mark.read_text() != repr(INSTALLS):
        subprocess.run([sys.executable, "-m", "venv", "--clear", "--without-pip", folder], check=True)
        for packages in INSTALLS:
            pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
            done = subprocess.run([*pip, *packages], capture_output=True, text=True)
            if done.returncode:
                stop = pytest.fail if os.environ.get("CI") else pytest.skip
                stop(f"the official OpenEnv client could not be installed: {done.stderr[-300:]}")
        mark.write_text(repr(INSTALLS))
    return python


def test_the_official_client_plays_to_success_and_sees_errors_as_errors(official_python, serve, token):
    plans = [(serve(env).url, 4, solution(env, 4)) for env in ("SynthWorld-v0", "Handshake-v0")]
    full = serve("Sums-v0", connections=1)
    holder = connect(full.url)
    holder.reset()
    script = Path(__file__).with_name("official_client.py")
    played = subprocess.run(
        [official_python, script],
        input=json.dumps([*plans, (serve("Probe-v0").url, 0, ["outage"]), (full.url, 0, ["1"])]),
        capture_output=True,
        text=True,
        timeout=300,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""},
    )
    assert played.returncode == 0, played.stderr
    world, game, outage, refused = json.loads(played.stdout)
    assert [world, game] == [[1.0, True, len(replies)] for _, _, replies in plans]
    assert "InfrastructureError" in outage and "EXECUTION_ERROR" in outage
    assert "CAPACITY_REACHED" in refused
