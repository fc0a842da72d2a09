"""The declarative description of a world: what `world.json` holds. See docs/world-format.md."""

import datetime
import keyword
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal, Self

import pydantic

from gym_agents.core.errors import unknown_name
from gym_agents.core.schema import Strict, tagged

WORLD_FORMAT = 1
BUILT_IN_TOOLS = ("finish", "refuse")

ValueType = Literal["integer", "real", "money", "text", "date", "boolean"]
Value = bool | int | float | str | None
Expression = str


def _not_reserved(name: str) -> str:
    if keyword.iskeyword(name) or name.startswith("sqlite_") or "__" in name:
        raise ValueError(f"{name!r} is reserved")
    return name


Name = Annotated[
    str, pydantic.StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,63}$"), pydantic.AfterValidator(_not_reserved)
]


def _require_distinct(kind: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f"the {kind} name {name!r} is taken")
        seen.add(name)


class Column(Strict):
    name: Name
    type: ValueType
    nullable: bool = False
    choices: tuple[str, ...] = ()
    prose: bool = False
    """Free text, which is graded without regard to letter case or a final full stop."""


class Reference(Strict):
    """A foreign key to another table's primary key."""

    columns: tuple[Name, ...]
    table: Name


class Table(Strict):
    name: Name
    columns: tuple[Column, ...]
    key: tuple[Name, ...] = pydantic.Field(min_length=1)
    references: tuple[Reference, ...] = ()
    unique: tuple[tuple[Name, ...], ...] = ()
    searched: tuple[Name, ...] = ()
    """Text columns that get an index for `same`."""

    @pydantic.model_validator(mode="after")
    def _names_exist(self) -> Self:
        names = [column.name for column in self.columns]
        _require_distinct("column", names)
        links = (reference.columns for reference in self.references)
        for group in (self.key, self.searched, *self.unique, *links):
            for name in group:
                if name not in names:
                    raise ValueError(unknown_name(f"{self.name} column", name, names))
        return self

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise ValueError(unknown_name(f"{self.name} column", name, (each.name for each in self.columns)))

    @property
    def generated_key(self) -> str | None:
        """The key column that the database fills in for a new row, if there is one."""
        is_borrowed = any(self.key[0] in reference.columns for reference in self.references)
        is_counter = len(self.key) == 1 and self.column(self.key[0]).type == "integer"
        return self.key[0] if is_counter and not is_borrowed else None


class Parameter(Strict):
    name: Name
    type: ValueType
    description: str = ""
    required: bool = True
    choices: tuple[str, ...] = ()


class Find(Strict):
    """Binds `name` to the one row that matches, for the guards, effects and result that follow."""

    name: Name
    table: Name
    where: Expression
    missing: str


class Guard(Strict):
    """A rule. The tool enforces it, or else the instructions state it and the agent must keep it."""

    require: Expression
    message: str
    enforced: bool = True
    reason: Name | None = None
    """What the agent passes to `refuse` when an unenforced rule forbids the request."""

    @pydantic.model_validator(mode="after")
    def _has_reason(self) -> Self:
        if not self.enforced and self.reason is None:
            raise ValueError("a guard that is not enforced needs a reason")
        return self


class Insert(Strict):
    kind: Literal["insert"] = "insert"
    table: Name
    values: dict[Name, Expression]
    name: Name | None = None
    """Binds the new row, for later effects and the result."""


class Update(Strict):
    kind: Literal["update"] = "update"
    table: Name
    where: Expression
    values: dict[Name, Expression] = pydantic.Field(min_length=1)


class Delete(Strict):
    kind: Literal["delete"] = "delete"
    table: Name
    where: Expression


class Record(Strict):
    """A result that is one JSON object, or `Done.` if it has no fields."""

    kind: Literal["record"] = "record"
    fields: dict[Name, Expression] = pydantic.Field(default_factory=dict)


class Rows(Strict):
    """A result that is a list. With `page_size`, the tool also takes `page`."""

    kind: Literal["rows"] = "rows"
    table: Name
    where: Expression
    fields: dict[Name, Expression] = pydantic.Field(min_length=1)
    order_by: tuple[Expression, ...] = ()
    page_size: int | None = pydantic.Field(default=None, gt=0, le=1_000_000)


if TYPE_CHECKING:
    Effect = Insert | Update | Delete
    Result = Record | Rows
else:
    Effect = tagged("kind", insert=Insert, update=Update, delete=Delete)
    Result = tagged("kind", record=Record, rows=Rows)


class Tool(Strict):
    """Runs in this order: finds, guards, effects, result. A call that fails anywhere changes nothing."""

    name: Name
    description: str
    parameters: tuple[Parameter, ...] = ()
    finds: tuple[Find, ...] = ()
    guards: tuple[Guard, ...] = ()
    effects: tuple[Effect, ...] = ()
    result: Result = Record()

    @pydantic.model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        names = ["row", *(each.name for each in self.parameters), *(each.name for each in self.finds)]
        names += [effect.name for effect in self.effects if isinstance(effect, Insert) and effect.name]
        is_paged = isinstance(self.result, Rows) and self.result.page_size
        _require_distinct("parameter or row", [*names, "page"] if is_paged else names)
        return self


class Invariant(Strict):
    """A fact stated apart from the tools: an expression that stays true, or whose value is conserved."""

    description: str
    expression: Expression
    kind: Literal["true", "conserved"] = "true"


class Rule(Strict):
    """A rule stated in words alone, with what the agent passes to `refuse` if it forbids a request."""

    reason: Name
    message: str


class WorldSpec(Strict):
    format: int = WORLD_FORMAT
    name: str
    description: str
    today: datetime.date
    """The frozen clock."""
    tables: tuple[Table, ...]
    tools: tuple[Tool, ...]
    invariants: tuple[Invariant, ...] = ()
    policy: tuple[str, ...] = ()
    """Further sentences for the instructions."""
    rules: tuple[Rule, ...] = ()
    python_tools: tuple[Name, ...] = ()
    """The names of tools written in Python. Whoever opens the world supplies their code."""
    origin: dict[str, pydantic.JsonValue] = pydantic.Field(default_factory=dict)
    """How the world was made. It has no effect on play."""

    @pydantic.model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _require_distinct("table", (table.name for table in self.tables))
        _require_distinct("tool", (*BUILT_IN_TOOLS, *(tool.name for tool in self.tools), *self.python_tools))
        for table in self.tables:
            for reference in table.references:
                if len(reference.columns) != len(self.table(reference.table).key):
                    raise ValueError(f"{table.name} must refer to {reference.table} by its whole key")
        return self

    def table(self, name: str) -> Table:
        for table in self.tables:
            if table.name == name:
                return table
        raise ValueError(unknown_name("table", name, (each.name for each in self.tables)))
