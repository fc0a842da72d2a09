"""Reads a tool's description and parameters from a function's docstring and annotations."""

import datetime
import inspect
import re
import types
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from gym_agents.core.errors import unknown_name
from gym_agents.worlds.money import from_cents
from gym_agents.worlds.spec import Parameter, ValueType
from gym_agents.worlds.values import json_schema, to_stored

MOST_ITEMS = 200

_TYPES: dict[Any, ValueType] = {
    str: "text",
    int: "integer",
    float: "real",
    Decimal: "money",
    datetime.date: "date",
    bool: "boolean",
}
_TO_PYTHON: dict[ValueType, Callable[[Any], Any]] = {
    "money": from_cents,
    "date": datetime.date.fromisoformat,
    "boolean": bool,
}
_SECTION = re.compile(
    r"^(?:(?:Args|Arguments|Parameters|Returns|Raises):$|:(?:param|returns?|raises)\b)", re.M
)
_GOOGLE_ARGUMENTS = re.compile(r"^(?:Args|Arguments|Parameters):\n((?:[ \t].*\n|\n)*)", re.M)
_GOOGLE_ENTRY = re.compile(r"^([ \t]+)(\w+)(?: \(.*?\))?:(.*(?:\n\1[ \t]+.*)*)", re.M)
_SPHINX_ENTRY = re.compile(r"^:param (?:\S+ )?(\w+):(.*(?:\n[ \t]+.*)*)", re.M)


@dataclass(frozen=True, slots=True)
class Argument:
    """One parameter of a function, after its connection."""

    name: str
    type: ValueType
    description: str
    required: bool
    default: Any
    choices: tuple[Any, ...]
    is_list: bool

    @property
    def schema(self) -> dict[str, Any]:
        schema = json_schema(Parameter(name="value", type=self.type))
        schema |= {"enum": list(self.choices)} if self.choices else {}
        schema |= {"format": "date"} if self.type == "date" else {}
        schema = {"type": "array", "items": schema} if self.is_list else schema
        return schema | ({"description": self.description} if self.description else {})

    def read(self, given: object, *, verbatim: bool) -> Any:
        """Give the stored form. A `ValueError` completes "It must be ..."."""
        if not self.is_list:
            return self._read_one(given, verbatim)
        if not isinstance(given, list) or len(given) > MOST_ITEMS:
            raise ValueError(f"a list of at most {MOST_ITEMS} values")
        try:
            return tuple(self._read_one(each, verbatim) for each in given)
        except ValueError as error:
            raise ValueError(f"a list in which each value is {error}") from None

    def to_python(self, stored: Any) -> Any:
        if stored is None:
            return list(self.default) if isinstance(self.default, list) else self.default
        convert = _TO_PYTHON.get(self.type, lambda value: value)
        return [convert(each) for each in stored] if self.is_list else convert(stored)

    def _read_one(self, given: object, verbatim: bool) -> Any:
        value = to_stored(given, self.type, self.choices if self.type == "text" else ())
        if verbatim and self.type == "text":
            if not isinstance(given, str):
                raise ValueError("text")
            value = given
        if self.choices and value not in self.choices:
            raise ValueError(f"one of: {', '.join(map(str, self.choices))}")
        return value


def read_signature(function: Callable[..., Any]) -> tuple[str, tuple[Argument, ...]]:
    """Give the description and the arguments, or raise a `ValueError` that says what to mend."""
    if inspect.iscoroutinefunction(function):
        raise ValueError("it must not be async.")
    description, notes = _read_docstring(inspect.getdoc(function) or "")
    if not description:
        raise ValueError("it needs a docstring, which tells the agent what it does.")
    try:
        parameters = list(inspect.signature(function, eval_str=True).parameters.values())
    except (NameError, AttributeError) as error:
        raise ValueError(f"an annotation cannot be read: {error}.") from None
    if not parameters or parameters[0].annotation in _TYPES or parameters[0].kind.name == "KEYWORD_ONLY":
        raise ValueError("its first parameter must take the connection, as in `db: WorldConnection`.")
    if getattr(parameters[0].annotation, "__name__", "") == "Session":
        raise ValueError("its first parameter gets a connection. For the ORM, open `Session(db)` on that.")
    names = [parameter.name for parameter in parameters]
    for name in notes:
        if name not in names:
            raise ValueError(f"in its docstring: {unknown_name('parameter', name, names[1:])}")
    return description, tuple(_argument(each, notes.get(each.name, "")) for each in parameters[1:])


def _read_docstring(text: str) -> tuple[str, dict[str, str]]:
    entries = _SPHINX_ENTRY.findall(text)
    for section in _GOOGLE_ARGUMENTS.findall(text + "\n"):
        entries += [(name, note) for _, name, note in _GOOGLE_ENTRY.findall(section)]
    notes = {name: " ".join(note.split()) for name, note in entries}
    return " ".join(_SECTION.split(text)[0].split()), notes


def _argument(parameter: inspect.Parameter, description: str) -> Argument:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise ValueError(f"its parameter {parameter} must be one that is passed by name.")
    kind, is_optional = parameter.annotation, False
    if typing.get_origin(kind) in (typing.Union, types.UnionType):
        members = [each for each in typing.get_args(kind) if each is not type(None)]
        kind, is_optional = members[0] if len(members) == 1 else kind, True
    is_list = typing.get_origin(kind) in (list, Sequence) and bool(typing.get_args(kind))
    kind = typing.get_args(kind)[0] if is_list else kind
    choices = typing.get_args(kind) if typing.get_origin(kind) is typing.Literal else ()
    if {type(choice) for choice in choices} in ({str}, {int}):
        kind = type(choices[0])
    if not isinstance(kind, type) or kind not in _TYPES:
        raise ValueError(
            f"annotate {parameter.name} with str, int, float, Decimal (money), date, bool or a Literal of "
            "text or whole numbers; with a list of one of those; or with any of them `| None`."
        )
    has_default = parameter.default is not parameter.empty
    default = parameter.default if has_default else None
    required = not (is_optional or has_default)
    return Argument(parameter.name, _TYPES[kind], description, required, default, choices, is_list)
