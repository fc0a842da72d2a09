"""Python's arithmetic, read from a syntax tree and never run, on numbers of bounded size."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from gym_agents.core.errors import InvalidAction

_ALLOWED = frozenset("0123456789+-*/(). ")
_MOST_OPERATORS = 200
_MOST_BITS = 10_000
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


def evaluate(expression: str) -> float:
    """Give the value to two decimals, or raise `InvalidAction` in the interpreter's own words."""
    if not _ALLOWED.issuperset(expression):
        raise InvalidAction("Invalid characters in expression")
    if sum(map(expression.count, "+-*/(")) > _MOST_OPERATORS:
        raise InvalidAction("The expression is too long")
    try:
        return round(float(_value(ast.parse(expression.lstrip(), "<string>", "eval").body)), 2)
    except (SyntaxError, ArithmeticError, TypeError, MemoryError) as error:
        raise InvalidAction(str(error) or "The expression is too long") from None


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op=sign, operand=operand):
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left=left, op=kind, right=right):
            first, second = _value(left), _value(right)
            if isinstance(first, int) and isinstance(second, int):
                # A power's size is known before any time is spent on it.
                is_power = isinstance(kind, ast.Pow) and abs(first) > 1
                if (first.bit_length() * second if is_power else first.bit_length()) > _MOST_BITS:
                    raise InvalidAction("A number is too large")
            return _OPERATORS[type(kind)](first, second)
    raise InvalidAction("The expression is not arithmetic")
