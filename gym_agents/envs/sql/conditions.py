"""Conditions on a table's rows, each in English and in SQL."""

import datetime
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from gym_agents.envs.sql.subjects import Field, Link, Subject
from gym_agents.synthesis.english import MONTHS, with_article
from gym_agents.synthesis.from_db.labels import is_sayable

_Item = TypeVar("_Item")
_COMPARISONS = {">": "more than", ">=": "at least", "<": "less than", "<=": "at most"}
_EVENTS = {"started": "start", "ended": "end", "returned": "return", "closed": "closing", "hired": "hire"}


class Unaskable(Exception):
    """The tables lack what this question needs."""


@dataclass(frozen=True, slots=True)
class Condition:
    words: str
    """They follow a noun, as in: orders `whose status is "open"`."""
    sql: str
    about: Field | None = None
    joins: str = ""


def pick(rng: random.Random, items: Sequence[_Item | None], *besides: object) -> _Item:
    options = [item for item in items if item is not None and all(item is not each for each in besides)]
    if not options:
        raise Unaskable
    return rng.choice(options)


def own_condition(rng: random.Random, subject: Subject, *besides: Field | None) -> Condition:
    """Leave out the columns `besides`, which the question asks for."""
    column = pick(rng, [*subject.categories, *subject.numbers, *subject.dates], *besides)
    if column.has_nulls and rng.random() < 0.2:
        return Condition(f"with no {date_noun(column)} recorded", f"{column.sql} IS NULL", column)
    if any(column is each for each in subject.dates):
        return _dated(rng, column)
    words, sql = (_one_of if isinstance(column.values[0], str) else _compared)(rng, column)
    return Condition(f"whose {column.words} is {words}", sql, column)


def parent_condition(rng: random.Random, link: Link, *, may_go_on: bool = True) -> Condition:
    """A condition on the row that is referred to, or on the one that it refers to in turn."""
    parent, join = link.parent, f" JOIN {link.parent.sql} ON {link.condition}"
    # Where the first table also refers to the third, "its" third row could be either.
    direct = [each.parent for each in link.child.parents]
    onward = [each for each in parent.parents if each.parent not in (link.child, *direct)]
    if may_go_on and onward and rng.random() < 0.3:
        inner = parent_condition(rng, rng.choice(onward), may_go_on=False)
        words = f"belonging to {with_article(parent.noun)} {inner.words}"
        return Condition(words, inner.sql, None, join + inner.joins)
    column = pick(rng, [parent.label, *parent.categories, *parent.numbers])
    words, sql = (_one_of if isinstance(column.values[0], str) else _compared)(rng, column)
    if column is parent.label and column.words == "name":
        return Condition(f"whose {parent.noun} is {words}", sql, None, join)
    return Condition(f"whose {parent.noun}'s {column.words} is {words}", sql, None, join)


def date_noun(column: Field) -> str:
    """`returned on` becomes `return date`. Other columns keep their words."""
    if not column.words.endswith((" on", " at")):
        return column.words
    return f"{_EVENTS.get(column.words[:-3], column.words[:-3])} date"


def _one_of(rng: random.Random, column: Field) -> tuple[str, str]:
    values = sorted(set(rng.choices(column.values, k=2 if rng.random() < 0.2 else 1)))
    if not all(is_sayable(value) and "<" not in value for value in values):
        raise Unaskable
    literals = ["'" + value.replace("'", "''") + "'" for value in values]
    test = f"= {literals[0]}" if len(values) == 1 else f"IN ({', '.join(literals)})"
    return " or ".join(f'"{value}"' for value in values), f"{column.sql} {test}"


def _compared(rng: random.Random, column: Field) -> tuple[str, str]:
    low, high = sorted(map(_rounded, rng.choices(column.values, k=2)))
    if low <= column.values[0] or high >= column.values[-1]:
        raise Unaskable  # Such a bound would let all rows pass, or none.
    if low < high and rng.random() < 0.2:
        return f"between {low} and {high} inclusive", f"{column.sql} BETWEEN {low} AND {high}"
    sign, bound = rng.choice(list(_COMPARISONS)), rng.choice([low, high])
    return f"{_COMPARISONS[sign]} {bound}", f"{column.sql} {sign} {bound}"


def _rounded(number: float) -> float:
    if not math.isfinite(number):
        raise Unaskable
    short = float(f"{number:.2g}")
    return int(short) if short.is_integer() else short


def _dated(rng: random.Random, column: Field) -> Condition:
    """These comparisons mean the same for a date and for a time on that date."""
    day = datetime.date.fromisoformat(rng.choice(column.values)[:10])
    month, kind = MONTHS[day.month - 1], rng.choice(["<", ">=", "in"])
    if kind == "in":
        words, sql = f"in {month} {day.year}", f"{column.sql} LIKE '{day.isoformat()[:7]}-%'"
    else:
        words = f"{'before' if kind == '<' else 'on or after'} {month} {day.day}, {day.year}"
        sql = f"{column.sql} {kind} '{day}'"
    verb = column.words[:-3]
    is_verb = date_noun(column) != column.words and verb in (
        "placed",
        "made",
        "due",
        "created",
        "opened",
        "issued",
        "closed",
        "returned",
        "scanned",
    )
    return Condition(f"{verb} {words}" if is_verb else f"whose {date_noun(column)} is {words}", sql, column)
