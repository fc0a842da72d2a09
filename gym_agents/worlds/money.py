"""The SQLAlchemy column type of money."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import sqlalchemy as sql
from sqlalchemy.sql import operators

_SCALINGS = (operators.mul, operators.truediv, operators.floordiv)


class Money(sql.TypeDecorator[Decimal]):
    """A `Decimal` of whole units in Python, and whole cents in the database."""

    impl = sql.Integer
    cache_ok = True

    class Comparator(sql.TypeDecorator.Comparator[Decimal]):
        def _adapt_expression(self, op: Any, other_comparator: Any) -> tuple[Any, Any]:
            """`price * 2` is money, and `price / price` is not."""
            is_ratio = op in _SCALINGS and isinstance(other_comparator.type, Money)
            return op, sql.Float() if is_ratio else self.type

    comparator_factory = Comparator

    def process_bind_param(self, value: Any, dialect: sql.Dialect) -> int | None:
        return None if value is None else _whole(Decimal(str(value)) * 100)

    def process_result_value(self, value: Any, dialect: sql.Dialect) -> Decimal | None:
        return None if value is None else from_cents(value)

    def coerce_compared_value(self, op: Any, value: Any) -> Any:
        """The 2 of `price * 2` is a plain number, and the 2 of `price + 2` is 200 cents."""
        return _Factor() if op in _SCALINGS else self


class _Factor(sql.TypeDecorator[float]):
    """A number that scales money. On the left, as in `2 * price`, it decides the type of the result."""

    impl = sql.Float
    cache_ok = True

    class Comparator(sql.TypeDecorator.Comparator[float]):
        def _adapt_expression(self, op: Any, other_comparator: Any) -> tuple[Any, Any]:
            return op, other_comparator.type

    comparator_factory = Comparator


def from_cents(cents: float) -> Decimal:
    return Decimal(_whole(Decimal(cents))).scaleb(-2)


def _whole(number: Decimal) -> int:
    return int(number.to_integral_value(ROUND_HALF_UP))
