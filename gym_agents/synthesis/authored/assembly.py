"""Puts a world together from a stored one, or from nothing, and what authors declare in Python."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.schema import validate
from gym_agents.synthesis.authored.definition import PythonWorld
from gym_agents.synthesis.authored.loading import Loaded
from gym_agents.worlds.data_file import require_whole_references, stored_rows
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import WorldSpec
from gym_agents.worlds.tables import declared_tables, describe_table, with_rows
from gym_agents.worlds.world import World

Stored = tuple[WorldSpec, bytes]

_NEEDED_ALONE = ("name", "description", "today", "tables")


def assemble(base: Stored | None, additions: Sequence[Loaded], base_label: object = "") -> World:
    """Give the world, with no tasks yet. Adding the same declarations a second time changes nothing."""
    for addition in additions:
        try:
            spec = validate(WorldSpec, _extended(base and base[0], addition.world), addition.label)
            base = spec, _image(spec, base and base[1], addition.world)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(
                f"{addition.label}: {str(error).rstrip('.')}{'' if str(error).endswith('?') else '.'}"
            ) from None
    assert base is not None
    spec, image = base
    tools = {name: tool for addition in additions for name, tool in addition.world.tools.items()}
    if missing := [name for name in spec.python_tools if name not in tools]:
        raise InputError(
            f"The world needs tools written in Python: {', '.join(missing)}. Pass the file that defines "
            "them with --add, or drop them with PythonWorld(without=[...])."
        )
    try:
        return World(spec, image, tools=[tools[name] for name in spec.python_tools])
    except ValueError as error:
        labels = [str(base_label), *(addition.label for addition in additions)]
        raise InputError(f"{' with '.join(filter(None, labels))}: {error}") from None


def _extended(base: WorldSpec | None, added: PythonWorld) -> dict[str, Any]:
    if base is None and (missing := [name for name in _NEEDED_ALONE if getattr(added, name) is None]):
        raise ValueError(
            f"a world that stands alone needs {', '.join(missing)}. To add this to a stored world, "
            "name that world's folder first and pass this file with --add"
        )
    lists = ("tables", "tools", "python_tools", "policy", "rules", "invariants")
    spec: dict[str, Any] = base.model_dump() if base else dict.fromkeys(lists, ()) | {"origin": {}}
    spec |= {name: getattr(added, name) for name in ("name", "description", "today") if getattr(added, name)}
    spec["policy"] = list(dict.fromkeys([*spec["policy"], *added.policy]))
    rules = [{"reason": reason, "message": message} for reason, message in added.rules.items()]
    spec["rules"] = _replacing(spec["rules"], rules, "reason")
    invariants = [
        {"description": description, "expression": expression, "kind": kind}
        for kind, listed in (("true", added.invariants), ("conserved", added.conserved))
        for description, expression in listed.items()
    ]
    spec["invariants"] = _replacing(spec["invariants"], invariants, "description")
    _change_tools(spec, added)
    _add_tables(spec, added)
    return spec


def _replacing(old: Sequence[dict[str, Any]], new: list[dict[str, Any]], key: str) -> list[dict[str, Any]]:
    replaced = {each[key] for each in new}
    return [*(each for each in old if each[key] not in replaced), *new]


def _change_tools(spec: dict[str, Any], added: PythonWorld) -> None:
    present = [*(tool["name"] for tool in spec["tools"]), *spec["python_tools"]]
    for name in added.without:
        if name not in present and name not in spec["origin"].get("removed_tools", ()):
            raise ValueError(f"without: {unknown_name('tool', name, present)}")
    if added.without:
        spec["origin"]["removed_tools"] = sorted({*spec["origin"].get("removed_tools", ()), *added.without})
    gone = {*added.without, *added.tools}
    spec["tools"] = [tool for tool in spec["tools"] if tool["name"] not in gone]
    spec["python_tools"] = [*(name for name in spec["python_tools"] if name not in gone), *added.tools]


def _add_tables(spec: dict[str, Any], added: PythonWorld) -> None:
    """A table that was declared in Python before is declared anew, with its rows."""
    tables = declared_tables(added.tables)
    for name in added.rows:
        if name not in tables:
            raise ValueError(
                f"rows are for the tables declared beside them. {unknown_name('table', name, tables)}"
            )
    keys = {table["name"]: tuple(table["key"]) for table in spec["tables"]}
    types = {
        f"{table['name']}.{column['name']}": column["type"]
        for table in spec["tables"]
        for column in table["columns"]
    }
    declared = spec["origin"].get("python_tables", ())
    described = []
    own_keys = {name: tuple(each.name for each in table.primary_key) for name, table in tables.items()}
    for name, table in tables.items():
        if name in keys and name not in declared:
            raise ValueError(f"the world has a table {name} already. A tool reaches it as db.tables.{name}")
        try:
            described.append(describe_table(table, keys | own_keys, types))
        except ValueError as error:
            raise ValueError(f"table {name}: {error}") from None
    spec["tables"] = _replacing(spec["tables"], described, "name")
    if tables:
        spec["origin"]["python_tables"] = sorted({*declared, *tables})


def _image(spec: WorldSpec, base: bytes | None, added: PythonWorld) -> bytes:
    tables = declared_tables(added.tables)
    if base and not tables:
        return base
    with closing(sqlite3.connect(":memory:")) as stored:
        if base:
            stored.deserialize(base)
        kept = {table.name: stored_rows(stored, table) for table in spec.tables if table.name not in tables}
        image = build_image(spec, kept)
    image = with_rows(image, {tables[name]: rows for name, rows in added.rows.items()})
    require_whole_references(image)
    return image
