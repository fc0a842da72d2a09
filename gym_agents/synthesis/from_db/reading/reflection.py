"""Lists a database's tables with their columns, keys and checks, and notes what a world cannot hold."""

import re
import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import sqlalchemy as sql

from gym_agents.core.errors import InputError
from gym_agents.synthesis.from_db.naming import spoken
from gym_agents.synthesis.from_db.reading.catalog import (
    DeclaredColumn,
    DeclaredTable,
    ForeignKey,
    Opened,
    declared_column,
)

MAX_TABLES = 300
MAX_COLUMNS = 300

_Address = tuple[str | None, str]
_SECRET = re.compile(
    r"\b(password|passwd|passphrase|pwd|secret|ssn|cvv)\b|\btoken( hash| digest)?$"
    r"|\b(api|private|access|session|signing|encryption) ?key\b"
)
_MIGRATIONS = re.compile(
    r"(schema|django|_prisma|knex|__drizzle|_sqlx)_migrations(_lock)?|(alembic|goose_db)_version"
    r"|flyway_schema_history|ar_internal_metadata|__efmigrationshistory|sequelizemeta"
    r"|databasechangelog(lock)?",
    re.IGNORECASE,
)
_SQLITE_OBJECTS = """
SELECT NULL, name, replace(type, 'virtual', 'virtual table') FROM pragma_table_list
WHERE schema = 'main' AND type != 'shadow' AND substr(name, 1, 7) != 'sqlite_'
UNION ALL SELECT NULL, name, type FROM sqlite_master WHERE type = 'trigger'
"""
_POSTGRES_OBJECTS = """
SELECT nspname, relname, CASE
    WHEN relkind IN ('v', 'm') THEN 'view' WHEN relkind = 'f' THEN 'foreign table'
    WHEN has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE') THEN 'table'
    ELSE 'unreadable table' END
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
UNION ALL SELECT NULL, tgname, 'trigger' FROM pg_trigger WHERE NOT tgisinternal
"""
_MYSQL_OBJECTS = """
SELECT NULL, table_name, IF(table_type = 'VIEW', 'view', 'table') FROM information_schema.tables
WHERE table_schema = DATABASE()
UNION ALL SELECT NULL, trigger_name, 'trigger' FROM information_schema.triggers
WHERE trigger_schema = DATABASE()
"""


def reflect(opened: Opened) -> dict[str, DeclaredTable]:
    queries = {"sqlite": _SQLITE_OBJECTS, "postgresql": _POSTGRES_OBJECTS}
    listing = opened.connection.execute(sql.text(queries.get(opened.connection.dialect.name, _MYSQL_OBJECTS)))
    listed = (
        (schema, name, "migration table" if kind == "table" and _MIGRATIONS.fullmatch(name) else kind)
        for schema, name, kind in listing
    )
    objects = sorted(listed, key=lambda each: (each[2], each[1], each[0] or ""))
    opened.left_out += [f"{kind} {name}" for _, name, kind in objects if kind != "table"]
    addresses: list[_Address] = [(schema, name) for schema, name, kind in objects if kind == "table"]
    if not addresses:
        raise InputError("The source has no table that can be read.")
    if len(addresses) > MAX_TABLES:
        raise InputError(f"The source has {len(addresses)} tables. The limit is {MAX_TABLES}.")
    uses = Counter(name for _, name in addresses)
    inspector, tables = sql.inspect(opened.connection), {}
    with warnings.catch_warnings(action="ignore", category=sql.exc.SAWarning):
        for schema, name in addresses:
            label = f"{schema}.{name}" if uses[name] > 1 else name
            table = DeclaredTable(label, (schema, name), [])
            _add_columns(table, opened, inspector)
            if table.columns:
                _add_constraints(table, opened, inspector)
                tables[label] = table
        for table in tables.values():
            _add_foreign_keys(table, tables, opened, inspector)
    return tables


def _add_columns(table: DeclaredTable, opened: Opened, inspector: sql.Inspector) -> None:
    schema, name = table.address
    if opened.connection.dialect.name == "sqlite":
        # SQLAlchemy would reduce a type that it does not know, such as UUID, to its affinity.
        query = 'SELECT name, type, NOT "notnull" FROM pragma_table_xinfo(?)'
        rows = opened.connection.exec_driver_sql(query, (name,))
        columns = [declared_column(column, kind, bool(nullable)) for column, kind, nullable in rows]
    else:
        columns = [_server_column(each, inspector.dialect) for each in inspector.get_columns(name, schema)]
    if len(columns) > MAX_COLUMNS:
        raise InputError(f"The table {table.name} has {len(columns)} columns. The limit is {MAX_COLUMNS}.")
    for column in columns:
        if column.kind in ("text", "uuid", "binary") and _SECRET.search(spoken(column.name)):
            opened.left_out.append(f"column {table.name}.{column.name} (its name suggests a secret)")
        else:
            table.columns.append(column)


def _server_column(column: Any, dialect: sql.Dialect) -> DeclaredColumn:
    kind = getattr(column["type"], "data_type", column["type"])
    is_text = isinstance(kind, sql.Enum | sql.types.NullType)
    made = declared_column(column["name"], "text" if is_text else kind.compile(dialect), column["nullable"])
    return replace(made, choices=tuple(getattr(kind, "enums", ())))


def _add_constraints(table: DeclaredTable, opened: Opened, inspector: sql.Inspector) -> None:
    schema, name = table.address
    table.key = table.named(inspector.get_pk_constraint(name, schema)["constrained_columns"])
    indexes: list[Any] = inspector.get_indexes(name, schema, include_auto_indexes=True)
    for index in indexes:
        is_partial = any(option.endswith("_where") for option in index.get("dialect_options", {}))
        group = table.named(index["column_names"])
        if index["unique"] and (is_partial or not group):
            opened.left_out.append(f"unique index {index['name']} (not over whole columns)")
        elif index["unique"] and group != table.key:
            table.unique = sorted({*table.unique, group})
    table.checks = [each["sqltext"] for each in inspector.get_check_constraints(name, schema)]
    table.checks += opened.checks.get(name, [])


def _add_foreign_keys(
    table: DeclaredTable, tables: dict[str, DeclaredTable], opened: Opened, inspector: sql.Inspector
) -> None:
    schema, name = table.address
    known = {(each.address[0], each.address[1].lower()): each for each in tables.values()}
    known |= {each.address: each for each in tables.values()}
    for link in inspector.get_foreign_keys(name, schema):
        home, target = link["referred_schema"] or schema, link["referred_table"]
        parent = known.get((home, target)) or known.get((home, target.lower()))
        columns = table.named(link["constrained_columns"])
        if parent and columns:
            targets = parent.named(link["referred_columns"]) if link["referred_columns"] else parent.key
            if len(targets) == len(columns):
                table.foreign_keys.append(ForeignKey(columns, parent.name, targets))
                continue
        opened.left_out.append(f"the reference from {table.name} to {target} (its target is missing)")
    table.foreign_keys = sorted(set(table.foreign_keys), key=lambda each: (each.columns, each.table))
