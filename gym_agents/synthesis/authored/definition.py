"""What an author declares in Python: a whole world, or additions to one. See docs/python-worlds.md."""

import datetime
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from decimal import Decimal
from typing import Any, Literal, TypeVar, overload

import pydantic
import sqlalchemy as sql

from gym_agents.core.errors import InputError, require_choice
from gym_agents.core.hashing import digest
from gym_agents.synthesis.plans import Step
from gym_agents.synthesis.proposal import Proposal
from gym_agents.worlds.changes import Change
from gym_agents.worlds.python_tool import PythonTool
from gym_agents.worlds.script import Script
from gym_agents.worlds.tables import declared_tables
from gym_agents.worlds.tasks import Answer, Canary

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Rows = Sequence[Mapping[str, Any]]
_CHECKED = pydantic.ConfigDict(arbitrary_types_allowed=True)


@dataclass(kw_only=True, eq=False)
class PythonWorld:
    """Standing alone it needs `name`, `description`, `today` and `tables`. An addition needs nothing."""

    name: str | None = None
    description: str | None = None
    today: datetime.date | None = None
    tables: sql.MetaData | None = None
    rows: Mapping[str, _Rows] = field(default_factory=dict)
    """The rows of `tables`, by table name, as Python values."""
    policy: Sequence[str] = ()
    """Sentences for the instructions."""
    rules: Mapping[str, str] = field(default_factory=dict)
    """Rules that no tool enforces: the reason to refuse with, and the rule in words."""
    invariants: Mapping[str, str] = field(default_factory=dict)
    """By description: expressions that must stay true."""
    conserved: Mapping[str, str] = field(default_factory=dict)
    """By description: expressions whose value must not change."""
    without: Sequence[str] = ()
    """Tools to take out of the world that this is added to."""

    def __post_init__(self) -> None:
        for each in fields(self):
            kind: Any = each.type
            try:
                checked = pydantic.TypeAdapter(kind, config=_CHECKED).validate_python(
                    getattr(self, each.name)
                )
            except pydantic.ValidationError as error:
                first = error.errors()[0]
                place = ".".join(map(str, (each.name, *first["loc"])))
                raise InputError(f"PythonWorld: {place}: {first['msg']}.") from None
            setattr(self, each.name, checked)
        self.tools: dict[str, PythonTool] = {}
        self.proposals: list[Proposal] = []

    @overload
    def tool(self, function: _Function, /, *, writes: bool = False, verbatim: bool = False) -> _Function: ...
    @overload
    def tool(
        self, /, *, writes: bool = False, verbatim: bool = False
    ) -> Callable[[_Function], _Function]: ...
    def tool(self, function: Any = None, /, *, writes: bool = False, verbatim: bool = False) -> Any:
        """Decorate a function as a tool. It replaces any tool of the same name, and is returned unchanged."""

        def add(function: _Function) -> _Function:
            made = PythonTool(function, writes=writes, verbatim=verbatim)
            self.tools[made.name] = made
            return function

        return add if function is None else add(function)

    def task(
        self,
        request: str,
        plan: Sequence[Step],
        *,
        changes: Sequence[Change] = (),
        answer: Answer | str | float | Decimal | datetime.date | None = None,
        refusal: str | None = None,
        setup: Sequence[Change] = (),
        type: str = "written",
        split: Literal["train", "test"] | None = None,
        in_order: bool = False,
        script: Script | None = None,
        canary: Canary | None = None,
    ) -> None:
        """Add a task. With no `changes`, `answer` or `refusal`, the outcome is learnt by playing the plan."""
        if not isinstance(request, str) or not request.strip():
            raise InputError("A task begins with its request, as text.")
        for name, parts, kind in (
            ("plan", plan, Step),
            ("changes", changes, Change),
            ("setup", setup, Change),
        ):
            if not isinstance(parts, list | tuple) or not all(isinstance(each, kind) for each in parts):
                raise InputError(f"The {name} of a task must be a list of {kind.__name__} objects.")
        _require_plain(plan)
        if split is not None:
            require_choice("split", split, ["train", "test"])
        self.proposals.append(
            Proposal(
                type,
                request,
                request,
                plan,
                changes=changes,
                answer=_as_answer(answer),
                refusal=refusal,
                setup=setup,
                canary=canary,
                script=script,
                in_order=in_order,
                split=split,
            )
        )

    def fingerprint(self) -> str:
        """Hash what is declared. It does not cover other functions that the tools call."""
        tables = declared_tables(self.tables).values()
        columns = [(str(each), repr(each.type), each.nullable) for table in tables for each in table.columns]
        declared = [repr(getattr(self, each.name)) for each in fields(self)]
        tools = [(tool.schema, tool.writes, _source(tool.function)) for tool in self.tools.values()]
        return digest([declared, columns, tools, repr(self.proposals)])


def _require_plain(part: object) -> None:
    """A plan's calls are stored as JSON, in the form in which an agent would write them."""
    if is_dataclass(part):
        part = [getattr(part, each.name) for each in fields(part)]
    if isinstance(part, Mapping | list | tuple):
        for each in part.values() if isinstance(part, Mapping) else part:
            _require_plain(each)
    elif not isinstance(part, str | int | float | None):
        raise InputError(
            f"A plan holds JSON values, not {part!r:.60}. Write money as 2.5, a date as "
            '"2026-03-02", and a tool by its name.'
        )


def _as_answer(value: object) -> Answer | None:
    match value:
        case None | Answer():
            return value
        case bool():
            return Answer(type="boolean", value=value)
        case int() | float():
            return Answer(type="real", value=value)
        case Decimal():
            return Answer(type="money", value=float(value))
        case datetime.date():
            return Answer(type="date", value=value.isoformat())
        case str():
            return Answer(type="text", value=value)
    raise InputError(f"An answer is one number, text, date or truth value, not {value!r:.60}.")


def _source(function: Callable[..., Any]) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return function.__code__.co_code.hex() if hasattr(function, "__code__") else ""
