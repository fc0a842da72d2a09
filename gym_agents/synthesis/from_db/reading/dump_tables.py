"""A table of a PostgreSQL or MySQL script, gathered from its CREATE and ALTER statements."""

from dataclasses import dataclass, field

from sqlglot import exp

from gym_agents.synthesis.from_db.reading.catalog import DeclaredColumn, declared_column, quoted

Address = tuple[str, str]

_TYPE_NAMES = {"uuid": "UUID TEXT", "json": "JSON TEXT", "array": "ARRAY TEXT", "binary": "BLOB"}


@dataclass(slots=True)
class DumpTable:
    line: int
    dialect: str
    types: dict[str, str | list[str]]
    """The script's own types: a domain's base type, or an enum's values."""
    columns: dict[str, DeclaredColumn] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)
    key: list[str] = field(default_factory=list)
    unique: list[list[str]] = field(default_factory=list)
    references: list[tuple[list[str], Address, list[str]]] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)

    def add(self, part: exp.Expr, column: str | None = None) -> None:
        """Take in a column, a constraint of the table, or a constraint of `column`."""
        own = [column] if column else []
        match part:
            case exp.ColumnDef():
                self._add_column(part)
            case exp.Constraint() | exp.AddConstraint():
                for each in part.expressions:
                    self.add(each)
            case exp.ModifyColumn():
                self.add(part.this)
            case exp.PrimaryKey() | exp.PrimaryKeyColumnConstraint():
                self.key = own or names_in(part.expressions)
            case exp.UniqueColumnConstraint():
                self.unique.append(own or names_in(part.this.expressions))
            case exp.ForeignKey():
                self._add_reference(names_in(part.expressions), part.args["reference"])
            case exp.Reference():
                self._add_reference(own, part)
            case exp.CheckColumnConstraint() | exp.Check():
                self.checks.append(part.this.sql(self.dialect))
            case exp.DefaultColumnConstraint() if column:
                self._add_default(column, part.this)

    def definition(self, name: str, names: dict[Address, str]) -> str:
        """Write it for SQLite, where an INTEGER key numbers itself as a SERIAL does."""
        parts = [
            f"{quoted(each.name)} {_type_name(each)}{self.defaults.get(each.name, '')}"
            f"{'' if each.nullable else ' NOT NULL'}"
            for each in self.columns.values()
        ]
        parts += [f"PRIMARY KEY ({_listed(self.key)})"] if self.key else []
        parts += [f"UNIQUE ({_listed(group)})" for group in self.unique]
        for columns, parent, targets in self.references:
            target = quoted(names.get(parent, parent[1])) + (f" ({_listed(targets)})" if targets else "")
            parts.append(f"FOREIGN KEY ({_listed(columns)}) REFERENCES {target}")
        return f"CREATE TABLE {quoted(name)} ({', '.join(parts)})"

    def _add_column(self, column: exp.ColumnDef) -> None:
        kind = column.args.get("kind")
        type_name = kind.sql(self.dialect) if kind else "text"
        own_type = self.types.get(type_name.rpartition(".")[2].strip('"').lower(), type_name)
        if kind and kind.is_type("enum"):
            own_type = [each.name for each in kind.expressions]
        if isinstance(own_type, list):
            self.checks.append(exp.column(column.name, quoted=True).isin(*own_type).sql(self.dialect))
        constraints = [each.args.get("kind") or each for each in column.constraints]
        is_required = any(
            isinstance(each, exp.NotNullColumnConstraint) and not each.args.get("allow_null")
            for each in constraints
        )
        base = own_type if isinstance(own_type, str) else "text"
        self.columns[column.name] = declared_column(column.name, base, not is_required)
        for constraint in constraints:
            self.add(constraint, column.name)

    def _add_default(self, column: str, value: exp.Expr) -> None:
        """A default that reads the clock or draws a UUID gets a stand-in that is the same on every run."""
        value = value.this if isinstance(value, exp.Cast) else value
        kind = self.columns[column].kind
        if isinstance(value, exp.Literal | exp.Boolean | exp.Neg):
            self.defaults[column] = f" DEFAULT ({value.sql('sqlite')})"
        elif kind in ("date", "timestamp") and not isinstance(value, exp.Null):
            self.defaults[column] = " DEFAULT CURRENT_DATE"
        elif kind == "uuid" and not isinstance(value, exp.Null):
            self.defaults[column] = " DEFAULT (next_uuid())"

    def _add_reference(self, columns: list[str], reference: exp.Expr) -> None:
        target = reference.this
        targets = names_in(target.expressions) if isinstance(target, exp.Schema) else []
        self.references.append((columns, address_of(target), targets))


def address_of(node: exp.Expr) -> Address:
    table = node.find(exp.Table)
    if table is None:
        raise ValueError("this statement names no table")
    return ("" if table.db == "public" else table.db, table.name)


def names_in(parts: list[exp.Expr]) -> list[str]:
    return [(part.find(exp.Identifier) or part).name for part in parts]


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names))


def _type_name(column: DeclaredColumn) -> str:
    sizes = ", ".join(str(each) for each in (column.size, column.scale) if each is not None)
    name = _TYPE_NAMES.get(column.kind, column.kind.upper())
    return f"{name}({sizes})" if sizes and column.kind in ("text", "decimal") else name
