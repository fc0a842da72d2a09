"""Times reset, call and grade in default worlds beside raw `sqlite3`, and watches memory over many resets."""

import argparse
import hashlib
import os
import sqlite3
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import fmean, median
from typing import Any

import gym_agents
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.folder import find_worlds, load_world
from gym_agents.worlds.world import World

_GROWTH = 500_000
times: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    times[name].append((time.perf_counter() - start) * 1000)


def play(env: Any, seed: int) -> None:
    """Time the whole of `reset` and `step`: parsing, JSON and `info` too."""
    with timed("reset"):
        env.reset(seed=seed)
    *calls, ending = [
        str(gym_agents.ToolCall(call.name, call.arguments)) for call in env.attempt.task.solution
    ]
    for call in calls:
        with timed("call"):
            env.step(call)
    with timed("grade"):
        reward = env.step(ending)[1]
    assert reward == 1


class Recorder:
    """Stands in for a connection, to learn the SQL that each call of a solution runs."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.calls: list[list[tuple[Any, ...]]] = []

    def execute(self, *statement: Any) -> sqlite3.Cursor:
        if "SELECT * FROM" not in statement[0]:
            self.calls[-1].append(statement)
        return self.connection.execute(*statement)


def play_raw(world: World, index: int) -> None:
    """Clone the database, run the same SQL with its statements prepared, and hash every row."""
    task = world.tasks[index]
    with closing(Attempt(world, task)) as attempt:
        database: Any = attempt.database
        recorder = database.connection = Recorder(database.connection)
        for call in task.solution[:-1]:
            recorder.calls.append([])
            attempt.call(gym_agents.ToolCall(call.name, call.arguments))
        database.connection = recorder.connection
    with timed("raw reset"):
        raw = sqlite3.connect(":memory:", isolation_level=None)
        raw.deserialize(world.image)
        raw.execute("SELECT count(*) FROM sqlite_master").fetchall()
    with closing(raw):
        for name in ("unprepared", "raw call"):
            raw.execute("BEGIN")
            for statements in recorder.calls:
                with timed(name):
                    for statement in statements:
                        raw.execute(*statement).fetchall()
            raw.execute("ROLLBACK")
        with timed("raw grade"):
            hash_rows(raw, world)


def hash_rows(connection: sqlite3.Connection, world: World) -> bytes:
    rows = [connection.execute(f'SELECT * FROM "{table.name}"').fetchall() for table in world.spec.tables]
    return hashlib.sha256(repr(rows).encode()).digest()


def compare(folder: Path, rounds: int) -> None:
    env = gym_agents.make("ToolWorld-v0", world=folder, split="all")
    worlds = [load_world(each) for each in find_worlds(folder)]
    for round_number in range(rounds + 1):
        if round_number == 1:
            times.clear()
        for seed in range(env.num_tasks):
            play(env, seed)
        for world in worlds:
            for index in range(len(world.tasks)):
                play_raw(world, index)
    print(f"{len(worlds)} worlds of {fmean(len(world.image) for world in worlds) / 1000:,.0f} KB, in ms:")
    for name in ("reset", "call", "grade"):
        ours, raw = times[name], times[f"raw {name}"]
        print(
            f"  {name}: mean {fmean(ours):.3f} (median {median(ours):.3f}); "
            f"sqlite3 {fmean(raw):.3f}; ratio {fmean(ours) / fmean(raw):.3f}"
        )


def grow(folder: Path, rows: int) -> None:
    """Add copies of a row, under new ids and a name that no task uses, to the table of people or staff."""
    table = next(
        each for each in load_world(folder).spec.tables if {"email", "role"} & {c.name for c in each.columns}
    )
    cells = ", ".join(
        "1000000 + n" if column.name in table.key else "'-'" if column.type == "text" else f'"{column.name}"'
        for column in table.columns
    )
    with closing(sqlite3.connect(folder / "data.sqlite")) as connection, connection:
        connection.execute(
            f"WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < {rows}) "
            f'INSERT INTO "{table.name}" SELECT {cells} FROM counter, (SELECT * FROM "{table.name}" LIMIT 1)'
        )


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def watch_memory(folder: Path, resets: int) -> None:
    env, readings = gym_agents.make("ToolWorld-v0", world=folder, split="all"), []
    for seed in range(resets):
        play(env, seed)
        times.clear()
        if (seed + 1) % (resets // 5) == 0:
            readings.append(f"{resident_mb():.1f} MB after {seed + 1:,}")
    print(f"Memory over whole episodes: {', '.join(readings)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=20)
    parser.add_argument("--resets", type=int, default=10_000)
    parser.add_argument("--rows", type=int, default=_GROWTH, help="Rows added for the large database.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        gym_agents.synth_worlds(scratch, count=arguments.worlds)
        compare(Path(scratch), rounds=5)
        if sys.platform == "linux":
            watch_memory(Path(scratch), arguments.resets)
        first = find_worlds(Path(scratch))[0]
        compare(first, rounds=5)
        grow(first, arguments.rows)
        compare(first, rounds=1)


if __name__ == "__main__":
    main()
