"""Tries a world's tools with random calls, which no plan and no expected change had a hand in."""

import datetime
import random
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InvalidAction
from gym_agents.synthesis.proposal import Rejection
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.changes import same_changes
from gym_agents.worlds.spec import Column, Table, Value
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.values import to_shown
from gym_agents.worlds.world import World

BLANK_TASK = WorldTask.model_construct(id="", type="", split="train", difficulty=0, request="", solution=())

_CALLS_PER_WRITE = 12
_CALLS_PER_READ = 3
_FEWEST_CALLS = 300
_SHORT_RUN = 10
_VALUES_PER_COLUMN = 12
_NUMBERS = (-5, -1, 0, 1, 1, 2, 2, 3, 5, 10, 25, 100, 1000, 10**6)
_TEXTS = ("", "x", "O'Neill; --", "Zoë")


class RandomCalls:
    """Draws arguments from a few rows of each table, so that calls often meet the same rows."""

    def __init__(self, world: World, rng: random.Random) -> None:
        self._world, self._rng = world, rng
        self._stored: dict[str, list[Value]] = {}
        self.reads: list[ToolCall] = []
        self.writes: list[ToolCall] = []
        """Calls that a tool has accepted."""
        with closing(Attempt(world, BLANK_TASK)) as attempt:
            self._start = world.measure_invariants(attempt.database)
            require_invariants(world, self._start, self._start, "in the rows that the world starts with")
            for table in world.spec.tables:
                query = f'SELECT * FROM "{table.name}" LIMIT {_VALUES_PER_COLUMN}'
                for row in attempt.database.connection.execute(query).fetchall():
                    for column, value in zip(table.columns, row, strict=True):
                        self._keep(table, column, value)

    def run(self, known: Sequence[ToolCall] = ()) -> None:
        """Raise `Rejection` if a call breaks an invariant. Varied `known` calls reach deeper states."""
        world, rng = self._world, self._rng
        count = max(_CALLS_PER_WRITE, _FEWEST_CALLS // max(len(world.tools), 1))
        calls = [
            ToolCall(name, self._draw("", tool.schema["parameters"]))
            for name, tool in world.tools.items()
            for _ in range(count if tool.writes else _CALLS_PER_READ)
        ]
        calls += [made for call in known for made in (call, self._vary(call), self._vary(call))]
        rng.shuffle(calls)
        # One long run meets states that short ones cannot, but may use up or cushion the rows at the limits.
        half = len(calls) // 2
        self._play(calls[:half])
        for start in range(half, len(calls), _SHORT_RUN):
            self._play(calls[start : start + _SHORT_RUN])

    def _play(self, calls: Sequence[ToolCall]) -> None:
        world = self._world
        with closing(Attempt(world, BLANK_TASK)) as attempt:
            for call in calls:
                # A write is made twice, since a missing guard often shows only the second time.
                if self._try(attempt, call):
                    self._try(attempt, call)
                    now = world.measure_invariants(attempt.database)
                    require_invariants(world, self._start, now, f"after the random call {call}")

    def _try(self, attempt: Attempt, call: ToolCall) -> bool:
        """Make a call, and say whether it wrote."""
        connection, writes = attempt.database.connection, self._world.tools[call.name].writes
        before = connection.total_changes
        try:
            attempt.call(call)
        except InvalidAction:
            if connection.total_changes != before and _has_stray_changes(attempt):
                raise Rejection("a failed call changes rows", str(call)) from None
            return False
        wrote = connection.total_changes != before
        if wrote and not writes and _has_stray_changes(attempt):
            raise Rejection("a tool that only reads changes rows", str(call))
        (self.writes if writes else self.reads).append(call)
        return wrote

    def _keep(self, table: Table, column: Column, value: Value) -> None:
        if value is not None:
            name = f"{table.name.removesuffix('s')}_id" if column.name == "id" else column.name
            self._stored.setdefault(name, []).append(to_shown(value, column.type))

    def _vary(self, call: ToolCall) -> ToolCall:
        properties = self._world.tools[call.name].schema["parameters"].get("properties", {})
        if not properties:
            return call
        name = self._rng.choice(list(properties))
        return ToolCall(call.name, call.arguments | {name: self._draw(name, properties[name])})

    def _draw(self, name: str, schema: Mapping[str, Any]) -> Any:
        rng, kind = self._rng, schema.get("type")
        if schema.get("enum"):
            return rng.choice(schema["enum"])
        if schema.get("anyOf"):
            return self._draw(name, rng.choice(schema["anyOf"]))
        if kind == "object":
            return {
                each: self._draw(each, details)
                for each, details in schema.get("properties", {}).items()
                if each in schema.get("required", ()) or (each != "page" and rng.random() < 0.5)
            }
        if kind == "array":
            return [
                self._draw(name.removesuffix("s"), schema.get("items", {})) for _ in range(rng.randrange(3))
            ]
        # `from_account_id` and `new_price` take the values of `account_id` and `price`.
        endings = (name.split("_", count)[-1] for count in range(name.count("_") + 1))
        stored = next((self._stored[ending] for ending in endings if ending in self._stored), None)
        if stored and rng.random() < (0.95 if name.endswith("id") else 0.6):
            return rng.choice(stored)
        if kind == "boolean":
            return rng.random() < 0.5
        if kind in ("integer", "number"):
            return rng.choice(_NUMBERS)
        if "YYYY" in schema.get("description", "") or schema.get("format") == "date":
            return str(self._world.spec.today + datetime.timedelta(rng.randint(-20, 40)))
        return rng.choice(_TEXTS)


def require_invariants(world: World, before: Sequence[Value], after: Sequence[Value], when: str) -> None:
    for invariant, old, new in zip(world.spec.invariants, before, after, strict=True):
        if not (old == new if invariant.kind == "conserved" else old and new):
            raise Rejection("an invariant is broken", f'"{invariant.description}" {when}')


def _has_stray_changes(attempt: Attempt) -> bool:
    """A fork repeats only the accepted calls of tools that write."""
    with closing(attempt.fork()) as twin:
        return not same_changes(attempt.world.spec, attempt.database.changes(), twin.database.changes())
