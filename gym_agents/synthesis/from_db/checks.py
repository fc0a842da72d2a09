"""A CHECK constraint in the world's expression language, and a way to try rows against it."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sql

from gym_agents.synthesis.from_db.reading.catalog import TODAY
from gym_agents.worlds.database import Database
from gym_agents.worlds.expressions import Scope, bound_name
from gym_agents.worlds.interpreter import Statement
from gym_agents.worlds.schema import build_image, metadata_of
from gym_agents.worlds.spec import Table, Value, WorldSpec


@dataclass(frozen=True, slots=True)
class Check:
    """As in SQL, a row passes unless `expression` is false: a missing value breaks nothing."""

    expression: str
    """Over the columns of `row`."""
    message: str

    @property
    def columns(self) -> list[str]:
        nodes = ast.walk(ast.parse(self.expression))
        return list(dict.fromkeys(node.attr for node in nodes if isinstance(node, ast.Attribute)))

    @property
    def constants(self) -> list[Value]:
        nodes = (
            node.value for node in ast.walk(ast.parse(self.expression)) if isinstance(node, ast.Constant)
        )
        return [value for value in nodes if isinstance(value, str | int | float)]

    @property
    def formula(self) -> tuple[str, str] | None:
        """For `row.total == ...`, the column and what it must equal."""
        match ast.parse(self.expression, mode="eval").body:
            case ast.Compare(left=ast.Attribute(attr=column), ops=[ast.Eq()], comparators=[other]):
                return column, ast.unparse(other)
        return None

    def given(self, values: Mapping[str, str]) -> str:
        """Write the requirement for a row whose columns have these expressions as their values."""

        class Substitution(ast.NodeTransformer):
            def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
                return ast.parse(values[node.attr], mode="eval").body

        return f"coalesce({ast.unparse(Substitution().visit(ast.parse(self.expression)))}, True)"


class RowTester:
    """Works out expressions over one row of a table, with the interpreter that the world will use."""

    def __init__(self, table: Table) -> None:
        alone = table.model_copy(update={"references": ()})
        self._spec = WorldSpec(name=table.name, description="", today=TODAY, tables=(alone,), tools=())
        self._scope = Scope(self._spec, metadata_of(self._spec)).with_row("row", table.name)
        self._database = Database(self._spec, build_image(self._spec, {}))
        self._statements: dict[str, Statement] = {}

    def value(self, expression: str, row: Mapping[str, Value]) -> Value:
        """Raises `ValueError` for an expression that does not compile."""
        if expression not in self._statements:
            self._statements[expression] = Statement(sql.select(self._scope.compile(expression).sql))
        bound = {bound_name("row", name): value for name, value in row.items()}
        return self._statements[expression].run(self._database, bound)[0][0]

    def broken(self, checks: Sequence[Check], row: Mapping[str, Value]) -> list[Check]:
        return [check for check in checks if self.value(check.expression, row) == 0]
