"""A world in memory: its compiled tools, its instructions, and databases to play it on."""

from collections.abc import Sequence

import sqlalchemy as sql

from gym_agents.worlds.database import Database
from gym_agents.worlds.expressions import Scope
from gym_agents.worlds.interpreter import CompiledTool, Statement, tool_schema
from gym_agents.worlds.schema import metadata_of
from gym_agents.worlds.spec import Parameter, Value, WorldSpec
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.tools import WorldTool

ANSWER = Parameter(
    name="answer", type="text", description="only the value, if a question was asked", required=False
)

_HOW_TO_PLAY = "Carry out the request with the tools, change nothing else, then call finish."
_RULES_HEADING = (
    "The tools do not enforce the rules below, so look up the facts that they depend on. If a rule forbids "
    "any part of a request, change nothing and call refuse with the rule's name."
)


class World:
    """Shared by every episode of one world. Building it raises `ValueError` for a faulty spec."""

    def __init__(
        self, spec: WorldSpec, image: bytes, tasks: Sequence[WorldTask] = (), tools: Sequence[WorldTool] = ()
    ) -> None:
        """`tools` are those that the spec does not describe."""
        self.spec, self.image, self.tasks = spec, image, tuple(tasks)
        scope = Scope(spec, metadata_of(spec))
        self.tools: dict[str, WorldTool] = {}
        for tool in spec.tools:
            try:
                self.tools[tool.name] = CompiledTool(tool, scope)
            except (ValueError, sql.exc.SQLAlchemyError) as error:
                raise ValueError(f"tool {tool.name}: {error}") from None
        self.tools |= {tool.name: tool for tool in tools}
        if missing := [name for name in spec.python_tools if name not in self.tools]:
            raise ValueError(f"python_tools names {', '.join(missing)}, for which no code was given.")
        self._invariants = [
            Statement(sql.select(scope.compile(each.expression).sql)) for each in spec.invariants
        ]
        self._idle: list[Database] = []

        guards = [guard for tool in spec.tools for guard in tool.guards if not guard.enforced]
        self.guarded_reasons = {guard.reason for guard in guards}
        """The reasons to refuse that an expression defines, and not words alone."""
        rules = dict.fromkeys((guard.message, guard.reason) for guard in guards)
        rules |= dict.fromkeys((rule.message, rule.reason) for rule in spec.rules)
        self.rules = [(str(reason), message) for message, reason in rules]
        """The rules that are left to the agent: the reason to refuse with, and the words."""
        reasons = tuple(sorted({reason for _, reason in rules if reason}))
        self.reason = Parameter(name="reason", type="text", choices=reasons) if reasons else None
        self.schemas = [tool.schema for tool in self.tools.values()]
        self.schemas.append(tool_schema("finish", "End the task once the request is met.", [ANSWER]))
        if self.reason:
            self.schemas.append(
                tool_schema("refuse", "End the task because a rule forbids it.", [self.reason])
            )
        self.instructions = self.word_instructions(_HOW_TO_PLAY, _RULES_HEADING)

    def word_instructions(self, how_to_play: str, rules_heading: str) -> str:
        """Give the setting, the policy and the rules, for one way of playing this world."""
        lines = [f"{self.spec.description} Today is {self.spec.today}.", how_to_play, *self.spec.policy]
        if self.rules:
            lines += [rules_heading, *(f"- {reason}: {message}" for reason, message in self.rules)]
        return "\n".join(lines)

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
