"""A world's site map: an operation for each tool, in a section for each table."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from gym_agents.core.actions import ToolCall
from gym_agents.envs.web.world_site.fields import Field, titled
from gym_agents.envs.web.world_site.subjects import (
    own_key_field,
    parameter_subjects,
    result_subjects,
    subjects_by_name,
)
from gym_agents.worlds.interpreter import CompiledTool
from gym_agents.worlds.spec import BUILT_IN_TOOLS, Record, Rows, Tool
from gym_agents.worlds.world import World

# No table's name has a hyphen.
CLOSING, OTHER = "close-request", "other-services"
PAGE = "page"

_OUTLINES: "WeakKeyDictionary[World, Outline]" = WeakKeyDictionary()


@dataclass(frozen=True)
class Operation:
    """One tool. One that `posts` is a form to submit, and any other is a page to open."""

    name: str
    description: str
    section: str
    posts: bool
    fields: tuple[Field, ...]
    links: Mapping[str, str]
    """The table that each linked field of its result refers to."""
    money: frozenset[str] = frozenset()
    is_paged: bool = False
    details: str | None = None
    """The table of which it shows one row, given only the key."""
    row_key: str | None = None
    """If it lists rows of its section's table, the field with each one's own key."""

    @property
    def title(self) -> str:
        return titled(self.name)

    @functools.cached_property
    def shown_fields(self) -> list[Field]:
        return [field for field in self.fields if not (self.is_paged and field.name == PAGE)]

    @functools.cached_property
    def keys(self) -> list[Field]:
        return [field for field in self.fields if field.subject]

    def is_complete(self, typed: Mapping[str, str]) -> bool:
        return all(field.name in typed for field in self.fields if field.required)

    def call(self, typed: Mapping[str, str]) -> ToolCall:
        arguments = {field.name: field.argument(typed.get(field.name, "")) for field in self.fields}
        return ToolCall(self.name, {name: value for name, value in arguments.items() if value is not None})

    def typed(self, arguments: Mapping[str, Any]) -> dict[str, str]:
        given = (field for field in self.fields if arguments.get(field.name) is not None)
        return {field.name: field.typed(arguments[field.name]) for field in given}


@dataclass(frozen=True)
class Outline:
    operations: Mapping[str, Operation]
    sections: Mapping[str, list[Operation]]
    tables: frozenset[str]

    @classmethod
    def of(cls, world: World) -> "Outline":
        if world not in _OUTLINES:
            by_name = subjects_by_name(world.spec)
            operations = {schema["name"]: _operation(world, schema, by_name) for schema in world.schemas}
            tables = [table.name for table in world.spec.tables]
            ordered = sorted(operations.values(), key=lambda each: (each.posts, bool(each.keys)))
            sections = {
                name: found
                for name in (*tables, OTHER, CLOSING)
                if (found := [each for each in ordered if each.section == name])
            }
            _OUTLINES[world] = cls(operations, sections, frozenset(tables))
        return _OUTLINES[world]

    def details_of(self, table: str) -> Operation | None:
        return next((each for each in self.operations.values() if each.details == table), None)


def _operation(world: World, schema: Mapping[str, Any], by_name: Mapping[str, str]) -> Operation:
    name, description = schema["name"], schema["description"]
    if name in BUILT_IN_TOOLS:
        return Operation(name, description, CLOSING, True, _fields(schema, {}), {})
    tool = world.tools[name]
    if not isinstance(tool, CompiledTool):
        fields = _fields(schema, by_name)
        keyed = [field.subject for field in fields if field.subject]
        named = [table for table in world.spec.tables if table.name.removesuffix("s") in name]
        details = _only_key(fields) if name.startswith("get_") and not tool.writes else None
        section = max((table.name for table in named), key=len, default=keyed[0] if keyed else OTHER)
        # Of `list_member_loans`, it is not known whose rows it gives.
        key = named[0].key if len(named) == 1 and not tool.writes and section not in keyed else ()
        row_key = key[0] if len(key) == 1 else None
        return Operation(
            name, description, section, tool.writes, fields, by_name, details=details, row_key=row_key
        )
    spec, result = tool.tool, tool.tool.result
    fields = _fields(schema, parameter_subjects(world.spec, spec))
    # A tool that neither writes nor shows anything acts outside the rows, as sending an email does.
    posts = tool.writes or not result.fields
    return Operation(
        name,
        description,
        _table_of(spec),
        posts,
        fields,
        result_subjects(world.spec, spec),
        frozenset(
            each for each, kind in zip(result.fields, tool.field_types, strict=True) if kind == "money"
        ),
        isinstance(result, Rows) and bool(result.page_size),
        _only_key(fields) if isinstance(result, Record) and not posts else None,
        None if posts else own_key_field(world.spec, spec),
    )


def _fields(schema: Mapping[str, Any], subjects: Mapping[str, str]) -> tuple[Field, ...]:
    properties, required = schema["parameters"]["properties"], schema["parameters"]["required"]
    return tuple(
        Field.of(name, each, name in required, subjects.get(name)) for name, each in properties.items()
    )


def _only_key(fields: tuple[Field, ...]) -> str | None:
    return fields[0].subject if len(fields) == 1 else None


def _table_of(tool: Tool) -> str:
    listed = [tool.result.table] if isinstance(tool.result, Rows) else []
    return [*(each.table for each in tool.effects), *listed, *(each.table for each in tool.finds), OTHER][0]
