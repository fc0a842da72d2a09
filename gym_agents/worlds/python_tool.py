"""A Python function as a tool of a world. See docs/python-worlds.md."""

import sqlite3
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pydantic
import sqlalchemy as sql

from gym_agents.core.errors import InfrastructureError, InputError, InvalidAction, unknown_name
from gym_agents.worlds.connection import connected
from gym_agents.worlds.database import Database
from gym_agents.worlds.results import as_json
from gym_agents.worlds.signature import read_signature
from gym_agents.worlds.spec import BUILT_IN_TOOLS, Name

_NAME = pydantic.TypeAdapter(Name)


class ToolBug(InfrastructureError):
    """A tool's own code failed. That is no fault of the agent's, so the episode is never scored."""


class PythonTool:
    """Calls `function(connection, **arguments)`, which refuses a call by raising `InvalidAction`.

    With `verbatim`, text arguments arrive as the agent wrote them, outer spaces included.
    """

    def __init__(self, function: Callable[..., Any], *, writes: bool = False, verbatim: bool = False) -> None:
        self.function, self.writes, self._verbatim = function, writes, verbatim
        self.name: str = getattr(function, "__name__", repr(function))
        try:
            if _NAME.validate_python(self.name) in BUILT_IN_TOOLS:
                raise ValueError("every world has a tool of this name already.")
            self._description, arguments = read_signature(function)
        except pydantic.ValidationError:
            raise InputError(f"The tool {self.name} needs a name in lower_snake_case.") from None
        except ValueError as error:
            raise InputError(f"The tool {self.name}: {error}") from None
        self._arguments = {argument.name: argument for argument in arguments}

    @property
    def schema(self) -> dict[str, Any]:
        properties = {name: each.schema for name, each in self._arguments.items()}
        required = [name for name, each in self._arguments.items() if each.required]
        parameters = {"type": "object", "properties": properties, "required": required}
        return {"name": self.name, "description": self._description, "parameters": parameters}

    def read(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        for name in arguments:
            if name not in self._arguments:
                raise InvalidAction(unknown_name("argument", name, self._arguments))
        values = {}
        for name, argument in self._arguments.items():
            given = arguments.get(name)
            if given is None and argument.required:
                raise InvalidAction(f"The argument {name} is missing.")
            try:
                values[name] = None if given is None else argument.read(given, verbatim=self._verbatim)
            except ValueError as error:
                raise InvalidAction(f"{name} must be {error}.") from None
        return values

    def run(self, database: Database, arguments: Mapping[str, Any]) -> Any:
        try:
            return self._run(database, arguments)
        except (InvalidAction, ToolBug):
            raise
        except (Exception, SystemExit) as error:
            cause = error.orig or error if isinstance(error, sql.exc.StatementError) else error
            if not database.connection.in_transaction:
                raise ToolBug(f"The tool {self.name} ended the episode's transaction.") from error
            if isinstance(cause, sqlite3.IntegrityError) or "integer overflow" in str(cause):
                raise InvalidAction(f"The database refused this call ({cause}).") from None
            if isinstance(cause, OverflowError):
                raise InvalidAction("A value is out of range.") from None
            denied = database.confinement.denied if isinstance(cause, sqlite3.Error) else ""
            problem = f"a tool may not {denied}" if denied else f"{type(cause).__name__}: {cause}"
            raise ToolBug(f"The tool {self.name} failed{self._place(error)}: {problem}") from error

    def broken_rules(self, database: Database, arguments: Mapping[str, Any]) -> list[str]:
        """The rules that go with a Python tool are stated in words alone."""
        return []

    def _run(self, database: Database, arguments: Mapping[str, Any]) -> Any:
        values = {name: each.to_python(arguments[name]) for name, each in self._arguments.items()}
        writes_before = database.connection.total_changes
        with database.all_or_nothing():
            with connected(database) as connection:
                result = as_json(self.function(connection, **values))
            # A fork repeats only the tools that say that they write.
            if not self.writes and database.connection.total_changes != writes_before:
                raise ToolBug(f"The tool {self.name} changes rows, so it must be declared with writes=True.")
        return "Done." if result is None else result

    def _place(self, error: BaseException) -> str:
        """Name the last line of the author's own file that the error passed."""
        source = getattr(getattr(self.function, "__code__", None), "co_filename", None)
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == source]
        return f" ({Path(source).name}, line {lines[-1]})" if source and lines else ""
