"""How a task is solved, written with no id or other fact that only the database knows.

    orders = Step("list_orders", {"customer": "Ana Lee"})
    cancel = Step("cancel_order", {"order_id": orders.where(item="lamp")["order_id"]})

A plain value must be stated in the request. Anything else is picked from an earlier result, and the step
that gives it is made when first needed. So a plan that works proves that the request is enough.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Operator = Literal["==", "!=", "<", "<=", ">", ">="]
Take = Literal["one", "each", "list", "count", "sum"]


@dataclass(frozen=True, slots=True)
class Worded:
    """A value that the request or the instructions state in other `words`, such as `True` as "frozen"."""

    value: Any
    words: str


@dataclass(frozen=True, slots=True)
class Compare:
    """A clue other than equality, as in `where(total=Compare(">", 50))`."""

    operator: Operator
    value: Any


@dataclass(frozen=True, slots=True)
class Condition:
    """Holds if `left operator right`. A plain `right` may be stated in the instructions too."""

    left: "Pick"
    operator: Operator
    right: Any

    def __invert__(self) -> "Condition":
        return replace(self, operator=_OPPOSITES[self.operator])


_OPPOSITES: dict[Operator, Operator] = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


@dataclass(frozen=True, slots=True)
class Step:
    """A call, made only `when` a condition holds. A paged result is read to its end."""

    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    when: Condition | None = None

    def where(self, /, **clues: Any) -> "Found":
        """The rows of the result that have these values. An object is one row; text is `{"result": text}`."""
        return Found(self, clues)

    def inside(self, name: str) -> "Found":
        """The rows that the result holds under one of its fields."""
        return Found(self, nested=name)

    def __getitem__(self, column: str) -> "Pick":
        return self.where()[column]


@dataclass(frozen=True, slots=True)
class Found:
    """Some rows of a step's result."""

    step: Step
    clues: Mapping[str, Any] = field(default_factory=dict)
    extreme: tuple[Literal["lowest", "highest"], str] | None = None
    nested: str | None = None

    def where(self, /, **clues: Any) -> "Found":
        return replace(self, clues={**self.clues, **clues})

    def lowest(self, column: str) -> "Found":
        return replace(self, extreme=("lowest", column))

    def highest(self, column: str) -> "Found":
        return replace(self, extreme=("highest", column))

    def __getitem__(self, column: str) -> "Pick":
        """A column of the one row. It is a fault of the task if there are none or several."""
        return Pick(self, column, "one")

    def each(self, column: str) -> "Pick":
        """As an argument, this makes the step once for each row."""
        return Pick(self, column, "each")

    def listed(self, column: str) -> "Pick":
        return Pick(self, column, "list")

    def count(self) -> "Pick":
        return Pick(self, "", "count")

    def sum(self, column: str) -> "Pick":
        return Pick(self, column, "sum")


@dataclass(frozen=True, slots=True)
class Pick:
    """A value read from found rows."""

    rows: Found
    column: str
    take: Take


@dataclass(frozen=True, slots=True)
class Difference:
    """`minuend - subtrahend`, as in topping a balance up to an amount."""

    minuend: Any
    subtrahend: Any


def answer_with(value: Pick | Difference) -> Step:
    return Step("finish", {"answer": value})


def refuse_if(condition: Condition, reason: str) -> Step:
    return Step("refuse", {"reason": reason}, when=condition)
