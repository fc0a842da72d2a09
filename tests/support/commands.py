"""Runs the command line as a process of its own."""

import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]


def command(*arguments):
    return [sys.executable, "-m", "gym_agents", *map(str, arguments)]


def run(*arguments, **settings):
    return subprocess.run(
        command(*arguments), capture_output=True, text=True, cwd=ROOT, timeout=600, **settings
    )


def kill_when(condition, *arguments):
    """Start a command, and send it SIGKILL as soon as `condition()` holds."""
    with subprocess.Popen(command(*arguments), cwd=ROOT, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 300
            while not condition():
                assert process.poll() is None, "the command ended before it could be killed"
                assert time.monotonic() < deadline
                time.sleep(0.005)
        finally:
            process.kill()


def whole_lines(path):
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    return [line for line in lines if line.endswith(b"\n")]
