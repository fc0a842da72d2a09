"""Runs a tool of the spec. Its SQL is built once, and an agent's text reaches it only as a bound value."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sql

from gym_agents.core.errors import InvalidAction, unknown_name
from gym_agents.worlds.database import Database
from gym_agents.worlds.expressions import Scope, bound_name
from gym_agents.worlds.schema import DIALECT
from gym_agents.worlds.spec import Delete, Effect, Insert, Parameter, Rows, Table, Tool, Value
from gym_agents.worlds.values import json_schema, to_shown, to_stored

_PAGE = Parameter(name="page", type="integer", required=False)
_OFFSET = "page_offset"


class Statement:
    """SQL compiled by SQLAlchemy and run on the bare connection, which is several times faster a call."""

    def __init__(self, statement: Any) -> None:
        compiled = statement.compile(dialect=DIALECT)
        self._text, self._constants = str(compiled), compiled.params

    def run(self, database: Database, bound: Mapping[str, Value]) -> list[tuple[Value, ...]]:
        return database.connection.execute(self._text, {**self._constants, **bound}).fetchall()


def tool_schema(name: str, description: str, parameters: Sequence[Parameter]) -> dict[str, Any]:
    """Describe a tool as `info["tools"]` does."""
    properties = {parameter.name: json_schema(parameter) for parameter in parameters}
    required = [parameter.name for parameter in parameters if parameter.required]
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": description, "parameters": schema}


def read_arguments(parameters: Sequence[Parameter], arguments: Mapping[str, Any]) -> dict[str, Value]:
    """Give each parameter's stored value, or raise `InvalidAction` with what is wrong."""
    names = [parameter.name for parameter in parameters]
    for name in arguments:
        if name not in names:
            raise InvalidAction(unknown_name("argument", name, names))
    values: dict[str, Value] = {}
    for parameter in parameters:
        given = arguments.get(parameter.name)
        if given is None and parameter.required:
            raise InvalidAction(f"The argument {parameter.name} is missing.")
        try:
            values[parameter.name] = (
                None if given is None else to_stored(given, parameter.type, parameter.choices)
            )
        except ValueError as error:
            raise InvalidAction(f"{parameter.name} must be {error}.") from None
    return values


class CompiledTool:
    """A tool, ready to run. Building it raises `ValueError` for a wrong name or expression."""

    def __init__(self, tool: Tool, scope: Scope) -> None:
        self.tool, self.name, self.writes = tool, tool.name, bool(tool.effects)
        self._page_size = tool.result.page_size if isinstance(tool.result, Rows) else None
        self.parameters = (*tool.parameters, _PAGE) if self._page_size else tool.parameters
        scope = replace(scope, parameters={parameter.name: parameter.type for parameter in tool.parameters})
        self._finds = []
        for find in tool.finds:
            source = scope.source(find.table)
            condition = scope.with_row("row", find.table, source).compile(find.where).sql
            query = Statement(sql.select(source).where(condition).limit(2))
            self._finds.append((find, query, _bound_names(find.name, scope.spec.table(find.table))))
            scope = scope.with_row(find.name, find.table)
        self._guards = [
            (guard, Statement(sql.select(scope.compile(guard.require).sql))) for guard in tool.guards
        ]
        self._effects = []
        for effect in tool.effects:
            statement, names = Statement(_effect_sql(effect, scope)), []
            if isinstance(effect, Insert) and effect.name:
                names = _bound_names(effect.name, scope.spec.table(effect.table))
                scope = scope.with_row(effect.name, effect.table)
            self._effects.append((statement, names))
        self._compile_result(scope)

    @property
    def schema(self) -> dict[str, Any]:
        return tool_schema(self.tool.name, self.tool.description, self.parameters)

    def read(self, arguments: Mapping[str, Any]) -> dict[str, Value]:
        return read_arguments(self.parameters, arguments)

    def run(self, database: Database, arguments: Mapping[str, Value]) -> Any:
        try:
            return self._run(database, self._bind(database, arguments))
        except sqlite3.Error as error:
            if isinstance(error, sqlite3.IntegrityError) or "integer overflow" in str(error):
                raise InvalidAction(f"The database refused this call ({error}).") from None
            raise

    def broken_rules(self, database: Database, arguments: Mapping[str, Value]) -> list[str]:
        rules = [(guard.reason, query) for guard, query in self._guards if not guard.enforced]
        bound = self._bind(database, arguments) if rules else {}
        return [reason for reason, query in rules if reason and not query.run(database, bound)[0][0]]

    def _bind(self, database: Database, arguments: Mapping[str, Value]) -> dict[str, Value]:
        bound = {bound_name("", name): value for name, value in arguments.items()}
        for find, query, names in self._finds:
            rows = query.run(database, bound)
            if len(rows) != 1:
                raise InvalidAction(
                    f"More than one {find.name.replace('_', ' ')} matches." if rows else find.missing
                )
            bound.update(zip(names, rows[0], strict=True))
        return bound

    def _run(self, database: Database, bound: dict[str, Value]) -> Any:
        for guard, query in self._guards:
            if guard.enforced and not query.run(database, bound)[0][0]:
                raise InvalidAction(guard.message)
        if not self._effects:
            return self._result(database, bound)
        with database.all_or_nothing():
            for statement, names in self._effects:
                returned = statement.run(database, bound)
                if names:
                    bound.update(zip(names, returned[0], strict=True))
            return self._result(database, bound)

    def _compile_result(self, scope: Scope) -> None:
        result = self.tool.result
        if isinstance(result, Rows):
            scope = scope.with_row("row", result.table, scope.source(result.table))
        terms = [scope.compile(expression) for expression in result.fields.values()]
        self.field_types = [term.type for term in terms]
        query = sql.select(*(term.sql.label(f"field_{index}") for index, term in enumerate(terms)))
        if isinstance(result, Rows):
            source = scope.source(result.table)
            order = [scope.compile(expression).sql for expression in result.order_by]
            query = query.select_from(source).where(scope.compile(result.where).sql)
            query = query.order_by(*order, *source.primary_key)
            if result.page_size:
                query = query.limit(result.page_size + 1).offset(sql.bindparam(_OFFSET, 0))
        self._query = Statement(query) if terms else None

    def _result(self, database: Database, bound: dict[str, Value]) -> Any:
        if self._query is None:
            return "Done."
        page = bound.get(bound_name("", _PAGE.name)) if self._page_size else None
        page = page if isinstance(page, int) else 1
        if not 1 <= page <= 1_000_000:
            raise InvalidAction("page must be between 1 and 1000000.")
        rows = self._query.run(database, bound | {_OFFSET: (page - 1) * (self._page_size or 0)})
        records = [
            dict(zip(self.tool.result.fields, map(to_shown, row, self.field_types), strict=True))
            for row in rows
        ]
        if not isinstance(self.tool.result, Rows):
            return records[0]
        if self._page_size and len(records) > self._page_size:
            return {"results": records[: self._page_size], "next_page": page + 1}
        return records


def _bound_names(row: str, table: Table) -> list[str]:
    return [bound_name(row, column.name) for column in table.columns]


def _effect_sql(effect: Effect, scope: Scope) -> Any:
    source, table = scope.source(effect.table), scope.spec.table(effect.table)
    if not isinstance(effect, Insert):
        scope = scope.with_row("row", effect.table, source)
    if isinstance(effect, Delete):
        return source.delete().where(scope.compile(effect.where).sql)
    values = {table.column(name).name: scope.compile(value).sql for name, value in effect.values.items()}
    if isinstance(effect, Insert):
        return source.insert().values(values).returning(source)
    return source.update().where(scope.compile(effect.where).sql).values(values)
