"""Compiles the spec's expressions to SQL. They are written in Python's syntax, but never run as Python."""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sql

from gym_agents.core.errors import unknown_name
from gym_agents.worlds.spec import Table, ValueType, WorldSpec

_MAX_LENGTH = 4000
_Operator = Callable[[Any, Any], Any]
_ARITHMETIC: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Mod: "%"}
_COMPARISONS: dict[type, _Operator] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: lambda left, right: left.is_(right),
    ast.IsNot: lambda left, right: left.is_not(right),
}
_LITERAL_TYPES: dict[type, ValueType] = {bool: "boolean", int: "integer", float: "real", str: "text"}
_OVER_ROWS = ("count", "sum", "min", "max", "any", "all", "first")
_ARITY = {"same": 2, "contains": 2, "coalesce": 2, "add_days": 2, "today": 0, "length": 1, "abs": 1}


@dataclass(frozen=True, slots=True)
class Term:
    """A piece of SQL and the type of its value."""

    sql: Any
    type: ValueType | None


@dataclass(frozen=True, slots=True)
class Scope:
    """The names that an expression may use."""

    spec: WorldSpec
    metadata: sql.MetaData
    parameters: Mapping[str, ValueType] = field(default_factory=dict)
    rows: Mapping[str, tuple[Table, Any]] = field(default_factory=dict)
    """By name: a row's table, and the SQL table or alias that it ranges over, or `None` if it is bound."""

    def with_row(self, name: str, table: str, source: Any = None) -> "Scope":
        return replace(self, rows={**self.rows, name: (self.spec.table(table), source)})

    def source(self, table: str) -> sql.Table:
        return self.metadata.tables[self.spec.table(table).name]

    def compile(self, expression: str) -> Term:
        """Translate an expression, or raise a `ValueError` that quotes it."""
        try:
            if len(expression) > _MAX_LENGTH:
                raise ValueError(f"It is longer than {_MAX_LENGTH} characters.")
            return self._term(ast.parse(expression.strip(), mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = f"{error.msg}." if isinstance(error, SyntaxError) else str(error)
            raise ValueError(f"in `{expression[:120]}`: {cause}") from None

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=None):
                return Term(sql.null(), None)
            case ast.Constant(value=value) if type(value) in _LITERAL_TYPES:
                return Term(sql.literal(value, sql.types.NullType()), _LITERAL_TYPES[type(value)])
            case ast.Name(id=name):
                if name not in self.parameters:
                    raise ValueError(unknown_name("parameter", name, self.parameters))
                return Term(sql.bindparam(bound_name("", name), None), self.parameters[name])
            case ast.Attribute(value=ast.Name(id=name), attr=column):
                return self._column(name, column)
            case ast.BoolOp(op=kind, values=parts):
                join = sql.and_ if isinstance(kind, ast.And) else sql.or_
                return Term(join(*(self._term(part).sql for part in parts)), "boolean")
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return Term(sql.not_(self._term(operand).sql), "boolean")
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self._arithmetic("-", self._term(ast.Constant(0)), self._term(operand))
            case ast.BinOp(left=left, op=kind, right=right) if type(kind) in _ARITHMETIC:
                return self._arithmetic(_ARITHMETIC[type(kind)], self._term(left), self._term(right))
            case ast.Compare(left=left, ops=kinds, comparators=rights):
                tests = map(self._comparison, [left, *rights], kinds, rights)
                return Term(sql.and_(*tests), "boolean")
            case ast.IfExp(test=test, body=body, orelse=other):
                chosen, fallback = self._term(body), self._term(other)
                case = sql.case((self._term(test).sql, chosen.sql), else_=fallback.sql)
                return Term(case, _widest(chosen, fallback))
            case ast.Call(func=ast.Name(id=name), args=[ast.GeneratorExp() as rows], keywords=[]):
                return self._over_rows(name, rows)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._function(name, [self._term(argument) for argument in arguments])
        raise ValueError(f"`{ast.unparse(node)[:60]}` is not part of the expression language.")

    def _column(self, name: str, column: str) -> Term:
        if name not in self.rows:
            raise ValueError(unknown_name("row", name, self.rows))
        table, source = self.rows[name]
        kind = table.column(column).type
        return Term(
            sql.bindparam(bound_name(name, column), None) if source is None else source.c[column], kind
        )

    def _arithmetic(self, symbol: str, left: Term, right: Term) -> Term:
        is_text = [term.type in ("text", "date") for term in (left, right)]
        if any(is_text) and not (all(is_text) and symbol == "+"):
            raise ValueError(f"Text does not take `{symbol}` here.")
        result = left.sql.op("||" if any(is_text) else symbol, precedence=100)(right.sql)
        return Term(sql.Grouping(result), "text" if any(is_text) else _widest(left, right))

    def _comparison(self, left: ast.expr, kind: ast.cmpop, right: ast.expr) -> Any:
        subject = self._term(left).sql
        if type(kind) in _COMPARISONS:
            return _COMPARISONS[type(kind)](subject, self._term(right).sql)
        if isinstance(right, ast.GeneratorExp):
            scope, query = self._query(right)
            test = subject.in_(query.add_columns(scope._term(right.elt).sql))
        elif isinstance(right, ast.Tuple | ast.List) and right.elts:
            test = sql.or_(*(subject == self._term(item).sql for item in right.elts))
        else:
            raise ValueError("`in` takes a list, or `(x.column for x in table)`.")
        return sql.not_(test) if isinstance(kind, ast.NotIn) else test

    def _function(self, name: str, terms: list[Term]) -> Term:
        if name in _OVER_ROWS:
            raise ValueError(f"Write it as {name}(... for x in table if ...).")
        if name not in _ARITY:
            raise ValueError(unknown_name("function", name, [*_ARITY, *_OVER_ROWS]))
        if len(terms) != _ARITY[name]:
            raise ValueError(f"{name} takes {_ARITY[name]} arguments.")
        if name == "today":
            return replace(self._term(ast.Constant(self.spec.today.isoformat())), type="date")
        if name in ("length", "abs"):
            kind = terms[0].type if name == "abs" else "integer"
            return Term(getattr(sql.func, name)(terms[0].sql), kind)
        first, second = (term.sql for term in terms)
        if name == "same":
            return Term(sql.collate(first, "NOCASE") == second, "boolean")
        if name == "contains":
            return Term(sql.func.instr(sql.func.lower(first), sql.func.lower(second)) > 0, "boolean")
        if name == "add_days":
            # Through a day number, so that the text 'now' cannot reach the real clock.
            day = sql.func.julianday(sql.func.nullif(sql.func.lower(first), "now"))
            return Term(sql.func.date(day.op("+")(sql.Grouping(second))), "date")
        return Term(sql.func.coalesce(first, second), _widest(*terms))

    def _over_rows(self, name: str, rows: ast.GeneratorExp) -> Term:
        if name not in _OVER_ROWS:
            raise ValueError(unknown_name("function over rows", name, _OVER_ROWS))
        scope, query = self._query(rows)
        if name == "count":
            return Term(query.add_columns(sql.func.count()).scalar_subquery(), "integer")
        item = scope._term(rows.elt)
        if name in ("any", "all"):
            witness = item.sql if name == "any" else sql.func.coalesce(item.sql, 0) == 0
            exists = query.add_columns(sql.literal_column("1")).where(witness).exists()
            return Term(exists if name == "any" else ~exists, "boolean")
        if name == "first":
            table, source = scope.rows[ast.unparse(rows.generators[0].target)]
            ordered = query.add_columns(item.sql).order_by(*(source.c[column] for column in table.key))
            return Term(ordered.limit(1).scalar_subquery(), item.type)
        total = getattr(sql.func, name)(item.sql)
        total = sql.func.coalesce(total, 0) if name == "sum" else total
        return Term(query.add_columns(total).scalar_subquery(), item.type)

    def _query(self, rows: ast.GeneratorExp) -> tuple["Scope", Any]:
        scope, sources, conditions = self, [], []
        for clause in rows.generators:
            if not (isinstance(clause.target, ast.Name) and isinstance(clause.iter, ast.Name)):
                raise ValueError("Range over rows as `for x in table`.")
            sources.append(self.source(clause.iter.id).alias())
            scope = scope.with_row(clause.target.id, clause.iter.id, sources[-1])
            conditions += [scope._term(condition).sql for condition in clause.ifs]
        return scope, sql.select().select_from(*sources).where(*conditions).correlate_except(*sources)


def bound_name(row: str, column: str) -> str:
    """Name the SQL parameter that carries a bound row's column, or, with no row, a tool's parameter."""
    return f"v_{row}__{column}"


def _widest(*terms: Term) -> ValueType | None:
    kinds = [term.type for term in terms if term.type]
    preferred: tuple[ValueType, ...] = ("money", "real", "integer")
    return next((kind for kind in (*preferred, *kinds) if kind in kinds), None)
