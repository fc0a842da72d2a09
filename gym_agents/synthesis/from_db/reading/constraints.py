"""Translates a CHECK constraint into a list of choices, or into the world's expression language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import sqlglot
from sqlglot import exp

from gym_agents.synthesis.from_db.checks import Check
from gym_agents.worlds.spec import Column

_COMPARISONS: dict[type, tuple[str, str]] = {
    exp.EQ: ("==", "equal to"),
    exp.NEQ: ("!=", "different from"),
    exp.LT: ("<", "less than"),
    exp.LTE: ("<=", "at most"),
    exp.GT: (">", "more than"),
    exp.GTE: (">=", "at least"),
}
_IN_TIME = {"less than": "before", "at most": "on or before", "more than": "after", "at least": "on or after"}
_FUNCTIONS: dict[type, str] = {exp.Length: "length", exp.Abs: "abs"}


@dataclass(frozen=True, slots=True)
class Choices:
    column: str
    values: tuple[str, ...]


class Translator:
    """`columns` are the world's, by the database's name in lower case. `words` are by the world's name."""

    def __init__(self, dialect: str, columns: Mapping[str, Column], words: Mapping[str, str]) -> None:
        self._dialect, self._columns, self._words = dialect, columns, words

    def translate(self, text: str) -> Check | Choices:
        """Raises `ValueError` for what the expression language cannot say."""
        try:
            node = _simplified(sqlglot.parse_one(text, self._dialect))
        except (sqlglot.errors.SqlglotError, RecursionError):
            raise ValueError(text) from None
        if choices := self._choices(node):
            return choices
        expression, sentence = self._test(node), self._sentence(node)
        return Check(expression, f"The {sentence}." if sentence else f"This must hold: {node.sql()[:300]}.")

    def _choices(self, node: exp.Expr) -> Choices | None:
        names, values = set(), []
        for part in node.flatten() if isinstance(node, exp.Or) else [node]:
            if not (isinstance(part, exp.In | exp.EQ | exp.Is) and isinstance(part.this, exp.Column)):
                return None
            items = part.expressions or [part.expression or part]
            if part.args.get("negate") or not all(each.is_string or each == exp.Null() for each in items):
                return None
            names.add(self._column(part.this).name)
            values += [each.name for each in items if each.is_string]
        return Choices(names.pop(), tuple(dict.fromkeys(values))) if len(names) == 1 and values else None

    def _test(self, node: exp.Expr) -> str:
        in_cents = self._has_money(node)
        if node.args.get("negate"):
            return f"(not {self._test(type(node)(**node.copy().args | {'negate': None}))})"
        match node:
            case exp.And() | exp.Or():
                return f"({self._test(node.left)} {node.key} {self._test(node.right)})"
            case exp.Not():
                return f"(not {self._test(node.this)})"
            case exp.Is(expression=exp.Null()):
                return f"({self._term(node.this, in_cents)} is None)"
            case exp.Between():
                low, value, high = (self._term(node.args[each], in_cents) for each in ("low", "this", "high"))
                return f"({low} <= {value} <= {high})"
            case exp.In() if node.expressions:
                items = ", ".join(self._term(each, in_cents) for each in node.expressions)
                return f"({self._term(node.this, in_cents)} in [{items}])"
            case exp.Like() | exp.ILike() if re.fullmatch("%[^%_]+%", node.expression.name):
                return f"contains({self._term(node.this, False)}, {node.expression.name[1:-1]!r})"
            case exp.Column() if self._column(node).type == "boolean":
                return self._term(node, False)
            case exp.Binary() if type(node) in _COMPARISONS:
                left, right = (self._term(side, in_cents) for side in (node.left, node.right))
                return f"({left} {_COMPARISONS[type(node)][0]} {right})"
        raise ValueError(node.sql())

    def _term(self, node: exp.Expr, in_cents: bool) -> str:
        """A world holds money in cents, so whatever is compared with money is scaled too."""
        match node:
            case exp.Column():
                column = self._column(node)
                return (
                    f"(row.{column.name} * 100)"
                    if in_cents and column.type != "money"
                    else f"row.{column.name}"
                )
            case exp.Literal() if node.is_number or in_cents:
                number = _decimal(node.name) * (100 if in_cents else 1)
                return str(int(number) if number == int(number) else float(number))
            case exp.Literal():
                return repr(node.name)
            case exp.Boolean():
                return str(node.this)
            case exp.Neg():
                return f"(-{self._term(node.this, in_cents)})"
            case exp.Add() | exp.Sub():
                left, right = (self._term(side, in_cents) for side in (node.left, node.right))
                return f"({left} {'+' if isinstance(node, exp.Add) else '-'} {right})"
            case exp.Mul() if not (self._has_money(node.left) and self._has_money(node.right)):
                scaled, factor = sorted((node.left, node.right), key=self._has_money, reverse=True)
                return f"({self._term(scaled, in_cents)} * {self._term(factor, False)})"
            case exp.Coalesce() if len(node.expressions) == 1:
                first, second = (self._term(each, in_cents) for each in (node.this, *node.expressions))
                return f"coalesce({first}, {second})"
            case exp.Length() | exp.Abs():
                return f"{_FUNCTIONS[type(node)]}({self._term(node.this, in_cents)})"
        return self._test(node)

    def _sentence(self, node: exp.Expr) -> str | None:
        """Word the usual limits, as in `quantity must be more than 0`."""
        parts = list(node.flatten()) if isinstance(node, exp.And) else [node]
        subject, limits = parts[0].this, []
        if not isinstance(subject, exp.Column) or any(part.this != subject for part in parts):
            return None
        column = self._column(subject)
        for part in parts:
            sides = (
                [part.args["low"], part.args["high"]] if isinstance(part, exp.Between) else [part.expression]
            )
            if not all(isinstance(side, exp.Literal | exp.Column) for side in sides):
                return None
            said = [
                f"the {self._words[self._column(side).name]}" if isinstance(side, exp.Column) else side.sql()
                for side in sides
            ]
            if isinstance(part, exp.Between):
                limits.append(f"between {said[0]} and {said[1]}")
            elif type(part) in _COMPARISONS:
                relation = _COMPARISONS[type(part)][1]
                limits.append(
                    f"{_IN_TIME.get(relation, relation) if column.type == 'date' else relation} {said[0]}"
                )
            else:
                return None
        return f"{self._words[column.name]} must be {' and '.join(limits)}"

    def _has_money(self, node: exp.Expr) -> bool:
        return any(self._column(each).type == "money" for each in node.find_all(exp.Column))

    def _column(self, node: exp.Expr) -> Column:
        if node.name.lower() not in self._columns:
            raise ValueError(node.name)
        return self._columns[node.name.lower()]


def _decimal(text: str) -> Decimal:
    if not re.fullmatch(r"-?\d{0,18}\.?\d{1,18}", text):
        raise ValueError(text)
    return Decimal(text)


def _simplified(root: exp.Expr) -> exp.Expr:
    """Undo what PostgreSQL adds when it stores a check: brackets, casts, and `= ANY` for `IN`."""
    holder = exp.Tuple(expressions=[root])
    for node in reversed(list(root.walk())):
        is_number_cast = isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.NUMERIC_TYPES)
        if is_number_cast and node.this.is_string:
            node.replace(exp.Literal(this=node.this.name, is_string=False))
        elif isinstance(node, exp.Paren | exp.Cast):
            node.replace(node.this)
        elif isinstance(node, exp.Introducer):
            node.replace(node.expression)
        elif isinstance(node, exp.EQ) and isinstance(node.right, exp.Any) and node.right.find(exp.Array):
            node.replace(exp.In(this=node.left, expressions=node.right.this.expressions))
    simplified: exp.Expr = holder.expressions[0]
    return simplified
