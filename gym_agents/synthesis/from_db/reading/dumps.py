"""Translates a PostgreSQL or MySQL script, such as `pg_dump` and `mysqldump` write, for SQLite."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from gym_agents.synthesis.from_db.reading.catalog import quoted
from gym_agents.synthesis.from_db.reading.dump_tables import Address, DumpTable, address_of, names_in
from gym_agents.synthesis.from_db.reading.statements import ScriptError, Statement

# sqlglot warns of each statement that it cannot parse, and those are reported here as errors.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

_FLAGS = re.IGNORECASE | re.DOTALL
_ROWS = re.compile(r"(INSERT|REPLACE|UPDATE|DELETE|COPY)\b", _FLAGS)
_SHAPE = re.compile(
    r"CREATE\s+(UNLOGGED\s+)?TABLE|CREATE\s+UNIQUE\s+INDEX"
    r"|ALTER\s+TABLE\b(?!.*\bADD\s+GENERATED\b).*\s(ADD|RENAME|DROP\s+COLUMN|CHANGE)\s",
    _FLAGS,
)
_PROGRAM = re.compile(
    r"CREATE\b[^(]{0,200}?\b(VIEW|TRIGGER|FUNCTION|PROCEDURE|RULE|POLICY|EVENT)"
    r"\s+(?:IF NOT EXISTS\s+)?([^\s(]+)",
    _FLAGS,
)
_NO_EFFECT = re.compile(
    r"(SET|SELECT|USE|DROP|ALTER|GRANT|REVOKE|COMMENT|LOCK|UNLOCK|BEGIN|START|COMMIT|END|ANALYZE|VACUUM|REFRESH"
    r"|CREATE\s+(INDEX|FULLTEXT|SCHEMA|DATABASE|SEQUENCE|EXTENSION|TYPE|AGGREGATE|ROLE|USER))\b",
    _FLAGS,
)
_ENUM = re.compile(r"CREATE\s+TYPE\s+(\S+)\s+AS\s+ENUM\s*\((.*)\)", _FLAGS)
_DOMAIN = re.compile(r"CREATE\s+DOMAIN\s+(\S+)\s+(?:AS\s+)?(\w+(?:\s*\([\d, ]+\))?)", _FLAGS)
_COPY = re.compile(r"COPY\s+(.*?)\s+FROM\s+stdin\s*", _FLAGS)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v"}


class Dump:
    def __init__(self, dialect: str) -> None:
        self._dialect = dialect
        self._tables: dict[Address, DumpTable] = {}
        self._names: dict[Address, str] = {}
        self._types: dict[str, str | list[str]] = {}
        self.checks: dict[str, list[str]] = {}
        self.left_out: list[str] = []

    def translate(self, statements: Iterable[Statement]) -> Iterator[Statement]:
        """Give all tables first, with the keys that a dump adds after its rows, and then the rows."""
        writes, line = [], 1
        try:
            for statement in statements:
                line = statement.line
                if _ROWS.match(statement.text):
                    writes.append(statement)
                else:
                    self._declare(statement)
            uses = Counter(name for _, name in self._tables)
            self._names = {
                (schema, name): f"{schema}.{name}" if schema and uses[name] > 1 else name
                for schema, name in self._tables
            }
            for address, table in self._tables.items():
                self.checks[self._names[address]] = table.checks
                yield Statement(table.line, table.definition(self._names[address], self._names))
            for statement in writes:
                line = statement.line
                yield (
                    self._copy(statement) if statement.text[:4].upper() == "COPY" else self._write(statement)
                )
        except sqlglot.ParseError as error:
            first = error.errors[0] if error.errors else {}
            cause = f"this cannot be read as {self._dialect} SQL, near {first.get('highlight', '')[:40]!r}"
            raise ScriptError(line + first.get("line", 1) - 1, cause) from None
        except (sqlglot.errors.SqlglotError, RecursionError):
            raise ScriptError(line, f"this cannot be read as {self._dialect} SQL") from None
        except ValueError as error:
            raise ScriptError(line, error) from None

    def _declare(self, statement: Statement) -> None:
        text = statement.text
        if enum := _ENUM.match(text):
            self._types[_bare(enum[1])] = [each.name for each in self._parse(f"SELECT {enum[2]}").expressions]
        elif domain := _DOMAIN.match(text):
            self._types[_bare(domain[1])] = domain[2]
        elif _SHAPE.match(text):
            self._shape(self._parse(text), statement.line)
        elif program := _PROGRAM.match(text):
            self.left_out.append(f"{program[1].lower()} {_bare(program[2])}")
        elif not _NO_EFFECT.match(text):
            raise ValueError(
                f"a statement that begins with {' '.join(text.split()[:2])[:40]} is not supported"
            )

    def _shape(self, node: exp.Expr, line: int) -> None:
        if isinstance(node, exp.Create) and isinstance(node.this, exp.Schema):
            table = self._tables[address_of(node)] = DumpTable(line, self._dialect, self._types)
            for part in node.this.expressions:
                table.add(part)
        elif isinstance(node, exp.Create) and isinstance(node.this, exp.Index):
            details = node.this.args["params"].args
            is_plain = all(isinstance(each.this, exp.Column) for each in details["columns"])
            if is_plain and not details.get("where") and address_of(node) in self._tables:
                self._table(node).unique.append(names_in(details["columns"]))
            else:
                self.left_out.append(f"unique index {node.this.name} (not over whole columns)")
        elif isinstance(node, exp.Alter) and not node.find(exp.AlterRename, exp.RenameColumn, exp.Drop):
            for action in node.actions:
                self._table(node).add(action)
        else:
            raise ValueError("this form of CREATE or ALTER is not supported. Give the database's URL instead")

    def _write(self, statement: Statement) -> Statement:
        text = re.sub(r"(?i)^REPLACE\b", "INSERT OR REPLACE", statement.text)
        node = self._parse(re.sub(r"^([^']*?) OVERRIDING SYSTEM VALUE", r"\1", text))
        for part in reversed(
            list(node.find_all(exp.Table, exp.Cast, exp.National, exp.Introducer, exp.Array))
        ):
            if isinstance(part, exp.Table):
                name = self._names.get(address_of(part), part.name)
                part.set("this", exp.to_identifier(name, quoted=True))
                part.set("db", None)
            elif isinstance(part, exp.Array):
                part.replace(exp.Anonymous(this="json_array", expressions=part.expressions))
            elif isinstance(part, exp.National):
                part.replace(exp.Literal.string(part.name))
            else:
                # SQLite would read `'2024-01-31'::timestamp` as the number 2024.
                part.replace(part.expression if isinstance(part, exp.Introducer) else part.this)
        return Statement(statement.line, node.sql("sqlite", identify=True, comments=False))

    def _copy(self, statement: Statement) -> Statement:
        if not (found := _COPY.fullmatch(statement.text)):
            raise ValueError("only COPY ... FROM stdin in its plain form is supported")
        target = self._parse(f"INSERT INTO {found[1]} VALUES (1)").this
        table = self._table(target)
        names = names_in(target.expressions) or list(table.columns)
        kinds = [table.columns[name].kind if name in table.columns else "text" for name in names]
        rows = []
        for number, line in enumerate(statement.data.split("\n")[:-1], statement.line + 1):
            if len(cells := line.split("\t")) != len(names):
                raise ScriptError(number, f"this row has {len(cells)} values for {len(names)} columns")
            rows.append(list(map(_copied, cells, kinds)))
        columns, marks = ", ".join(map(quoted, names)), ", ".join("?" * len(names))
        text = f"INSERT INTO {quoted(self._names[address_of(target)])} ({columns}) VALUES ({marks})"
        return Statement(statement.line, text, rows)

    def _table(self, node: exp.Expr) -> DumpTable:
        if (address := address_of(node)) not in self._tables:
            raise ValueError(f"there is no table {address[1]}")
        return self._tables[address]

    def _parse(self, text: str) -> exp.Expr:
        return normalize_identifiers(sqlglot.parse_one(text, self._dialect), self._dialect)


def _bare(name: str) -> str:
    return name.rpartition(".")[2].strip('"`').lower()


def _copied(cell: str, kind: str) -> str | None:
    if cell == r"\N" or kind == "binary":
        return None
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell)
