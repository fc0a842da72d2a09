"""A world in memory: its compiled tools, its instructions, and databases to play it on."""

from collections.abc import Sequence

import sqlalchemy as sql

from gym_agents.worlds.database import Database
from gym_agents.worlds.expressions import Scope
from gym_agents.worlds.interpreter import CompiledTool, Statement, tool_schema
from gym_agents.worlds.schema import metadata_of
from gym_agents.worlds.spec import Parameter, Value, WorldSpec
from gym_agents.worlds.tasks import WorldTask

ANSWER = Parameter(
    name="answer", type="text", description="only the value, if a question was asked", required=False
)


class World:
    """Shared by every episode of one world. Building it raises `ValueError` for a faulty spec."""

    def __init__(self, spec: WorldSpec, image: bytes, tasks: Sequence[WorldTask] = ()) -> None:
        self.spec, self.image, self.tasks = spec, image, tuple(tasks)
        scope = Scope(spec, metadata_of(spec))
        self.tools: dict[str, CompiledTool] = {}
        for tool in spec.tools:
            try:
                self.tools[tool.name] = CompiledTool(tool, scope)
            except (ValueError, sql.exc.SQLAlchemyError) as error:
                raise ValueError(f"tool {tool.name}: {error}") from None
        self._invariants = [
            Statement(sql.select(scope.compile(each.expression).sql)) for each in spec.invariants
        ]
        self._idle: list[Database] = []

        rules = {guard: None for tool in spec.tools for guard in tool.guards if not guard.enforced}
        reasons = tuple(sorted({guard.reason for guard in rules if guard.reason}))
        self.reason = Parameter(name="reason", type="text", choices=reasons) if reasons else None
        self.schemas = [tool.schema for tool in self.tools.values()]
        self.schemas.append(tool_schema("finish", "End the task once the request is met.", [ANSWER]))
        if self.reason:
            self.schemas.append(
                tool_schema("refuse", "End the task because a rule forbids it.", [self.reason])
            )
        self.instructions = "\n".join(
            [
                f"{spec.description} Today is {spec.today}.",
                "Carry out the request with the tools, change nothing else, then call finish.",
                *spec.policy,
                *(
                    f"{guard.message} If a request breaks this rule, refuse with {guard.reason}."
                    for guard in rules
                ),
            ]
        )

    def borrow_database(self) -> Database:
        """Give a database for one episode. Used ones come back with their statements still prepared."""
        try:
            return self._idle.pop()
        except IndexError:
            return Database(self.spec, self.image)

    def return_database(self, database: Database) -> None:
        self._idle.append(database)

    def measure_invariants(self, database: Database) -> list[Value]:
        """Evaluate each invariant's expression."""
        return [statement.run(database, {})[0][0] for statement in self._invariants]
