"""Compare a step through `gym-agents serve` with one through openenv's own server, and hold 256 connections.

The same environment sits behind each server, and openenv's own client plays the same oracle episodes
against them in turns. All three run in `.peers/openenv`, which is installed on the first run. Linux only.
"""

import argparse
import asyncio
import contextlib
import os
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gym_agents

ROOT = Path(__file__).resolve().parents[1]
PEER = "openenv==0.10.0"
PEER_FOLDER = ROOT / ".peers" / "openenv"
CONNECTIONS = 256
OURS = "gym-agents"

Plans = dict[int, list[str]]
"""The oracle's replies for each seed."""


@dataclass
class Server:
    name: str
    url: str
    process_id: int
    waits: list[float] = field(default_factory=list)
    cpu: float = 0.0

    def cpu_seconds(self) -> float:
        """Read the process's CPU clock, which counts all its threads to the nanosecond."""
        return time.clock_gettime(~self.process_id << 3 | 2)

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process_id}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def enter_peer_environment() -> None:
    """Run this script again where both packages can be imported, so that all sides share their libraries."""
    python, mark = PEER_FOLDER / "bin" / "python", PEER_FOLDER / "installed"
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    packages = [PEER, "uvloop", *needs]
    if not mark.exists() or mark.read_text() != repr(packages):
        print(f"Installing {PEER} in {PEER_FOLDER}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", PEER_FOLDER], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        mark.write_text(repr(packages))
    variables = {name: value for name, value in os.environ.items() if name != "GYM_AGENTS_TOKEN"}
    variables |= {"PYTHONPATH": str(ROOT), "GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_OFFLINE": "1"}
    variables["PYTHONDONTWRITEBYTECODE"] = ""
    os.execve(python, [str(python), *sys.argv], variables)


@contextlib.contextmanager
def servers_of(env: str) -> Iterator[list[Server]]:
    peer = [str(Path(__file__).with_name("openenv_server.py")), env, str(2 * CONNECTIONS)]
    commands = {
        "openenv": [*peer, "default"],
        "openenv, tuned": [*peer, "tuned"],
        OURS: ["-m", "gym_agents", "serve", env, "--port", "0"],
    }
    with contextlib.ExitStack() as stack:
        servers = []
        for name, command in commands.items():
            process = subprocess.Popen([sys.executable, *command], stderr=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            assert process.stderr is not None
            announcement = next(line for line in process.stderr if line.startswith("Serving"))
            servers.append(Server(name, announcement.split()[-1], process.pid))
        yield servers


def oracle_plans(env_id: str, count: int) -> Plans:
    plans: Plans = {seed: [] for seed in range(count)}
    with contextlib.closing(gym_agents.make(env_id)) as env:
        for seed, replies in plans.items():
            env.reset(seed=seed)
            while not replies or not any(env.step(replies[-1])[2:4]):
                replies.append(env.oracle())
    return plans


def client_of(server: Server) -> Any:
    from openenv import GenericEnvClient  # type: ignore[import-not-found]

    return GenericEnvClient(base_url=server.url, connect_timeout_s=120, message_timeout_s=300)


async def finish(client: Any, replies: list[str], waits: list[float]) -> None:
    for reply in replies:
        started = time.perf_counter()
        result = await client.step({"action": reply})
        waits.append(time.perf_counter() - started)
    if not (result.done and result.reward == 1):
        sys.exit("An episode of the oracle's was not solved.")


async def time_steps(servers: list[Server], plans: Plans, rounds: int) -> None:
    """One connection to each server. Resets are not timed, and nor is the first round."""
    async with contextlib.AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(client_of(server)) for server in servers]
        for is_timed in [False] + [True] * rounds:
            for seed, replies in plans.items():
                for server, client in zip(servers, clients, strict=True):
                    await client.reset(seed=seed)
                    before = server.cpu_seconds()
                    await finish(client, replies, server.waits if is_timed else [])
                    server.cpu += (server.cpu_seconds() - before) * is_timed


async def time_crowd(server: Server, plans: Plans) -> tuple[float, float]:
    """Open all connections, then solve an episode on each at once. Give the CPU a step, and the memory."""
    seeds, waits = [index % len(plans) for index in range(CONNECTIONS)], list[float]()
    async with contextlib.AsyncExitStack() as stack:
        clients = {await stack.enter_async_context(client_of(server)): seed for seed in seeds}
        await asyncio.gather(*(client.reset(seed=seed) for client, seed in clients.items()))
        before = server.cpu_seconds()
        await asyncio.gather(*(finish(client, plans[seed], waits) for client, seed in clients.items()))
        return (server.cpu_seconds() - before) / len(waits), server.megabytes()


def compare(env: str, tasks: int, rounds: int) -> bool:
    """Print each server's costs against ours, and say whether ours are the lowest."""
    plans = oracle_plans(env, tasks)
    with servers_of(env) as servers:
        asyncio.run(time_steps(servers, plans, rounds))
        crowds = [asyncio.run(time_crowd(server, plans)) for server in servers]
    costs = [
        (statistics.median(server.waits), server.cpu / len(server.waits), crowd_cpu)
        for server, (crowd_cpu, _) in zip(servers, crowds, strict=True)
    ]
    print(f"\n{env}: {len(servers[0].waits):,} steps each. Each held {CONNECTIONS} connections, all solved.")
    columns = ["round trip, median", "server CPU", f"CPU with {CONNECTIONS}", f"MB with {CONNECTIONS}"]
    print(f"{'A step':<16}" + "".join(f"{column:>20}" for column in columns))
    for server, own, (_, megabytes) in zip(servers, costs, crowds, strict=True):
        cells = [
            f"{1e6 * cost:.0f} µs {cost / ours:5.2f}x" for cost, ours in zip(own, costs[-1], strict=True)
        ]
        print(
            f"{server.name:<16}" + "".join(f"{cell:>20}" for cell in [*cells, f"{megabytes:.0f}"]), flush=True
        )
    return all(column[-1] == min(column) for column in zip(*costs, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("envs", nargs="*", default=["SynthWorld-v0", "Household-v0"])
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=20)
    arguments = parser.parse_args()
    if Path(sys.prefix).resolve() != PEER_FOLDER.resolve():
        enter_peer_environment()
    met = [compare(env, arguments.tasks, arguments.rounds) for env in arguments.envs]
    if not all(met):
        sys.exit("Missed: a step that costs no more than one through openenv's server.")


if __name__ == "__main__":
    main()
