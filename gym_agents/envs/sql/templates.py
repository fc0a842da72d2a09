"""The kinds of generated question. Each gives its English and its gold query."""

import random
import re
from collections.abc import Callable

from gym_agents.envs.sql.conditions import Condition, own_condition, parent_condition, pick
from gym_agents.envs.sql.subjects import Field, Link, Subject

Template = Callable[[random.Random, Subject], tuple[str, str]]

_AGGREGATES = {"AVG": "average", "MAX": "highest", "MIN": "lowest", "SUM": "total"}
_ADDS_UP = re.compile(r"\b(amount|quantity|number of|balance|cost|salary|freight|weight|hours|fee)\b")


def _aggregate(rng: random.Random, number: Field) -> tuple[str, str]:
    name = rng.choice([name for name in _AGGREGATES if name != "SUM" or _ADDS_UP.search(number.words)])
    return f"the {_AGGREGATES[name]} {number.words}", f"{name}({number.sql})"


def _about(rng: random.Random, subject: Subject, condition: Condition) -> tuple[str, str]:
    """Count, list or sum up the rows that meet a condition."""
    rows, source = (
        f"{subject.nouns} {condition.words}",
        f"FROM {subject.sql}{condition.joins} WHERE {condition.sql}",
    )
    match rng.choice(["count", "list", "list", "aggregate", "aggregate", "distinct"]):
        case "count":
            is_clause = condition.words.startswith("that have ")
            asked = f"How many {subject.nouns}{condition.words.removeprefix('that')}?"
            return asked if is_clause else f"Count the {rows}.", f"SELECT COUNT(*) {source}"
        case "list":
            label = pick(rng, [subject.label])
            return f"List the {label.plural} of the {rows}.", f"SELECT {label.sql} {source}"
        case "aggregate":
            words, sql = _aggregate(rng, pick(rng, subject.numbers, condition.about))
            return f"What is {words} among the {rows}?", f"SELECT {sql} {source}"
    column = pick(rng, _filled(subject.categories), condition.about)
    return (
        f"Which different {column.plural} occur among the {rows}?",
        f"SELECT DISTINCT {column.sql} {source}",
    )


def _filled(columns: list[Field]) -> list[Field]:
    """Whether NULL is a value or a group of its own would be a matter of opinion."""
    return [column for column in columns if not column.has_nulls]


def _joined(link: Link) -> str:
    return f"FROM {link.child.sql} JOIN {link.parent.sql} ON {link.condition}"


def _filtered(rng: random.Random, subject: Subject) -> tuple[str, str]:
    first = own_condition(rng, subject)
    if rng.random() < 0.3:
        second = own_condition(rng, subject, first.about)
        # "Whose total is 5 and placed in May" would not be English.
        words = sorted([first.words, second.words], key=lambda each: each.startswith("whose "))
        first = Condition(" and ".join(words), f"{first.sql} AND {second.sql}", first.about)
    return _about(rng, subject, first)


def _ranked(rng: random.Random, subject: Subject) -> tuple[str, str]:
    label, number, count = pick(rng, [subject.label]), pick(rng, _filled(subject.numbers)), rng.randint(2, 6)
    end, way = rng.choice([("highest", "DESC"), ("lowest", "ASC")])
    return (
        f"List the {label.plural} of the {count} {subject.nouns} with the {end} {number.words}, {end} first.",
        f"SELECT {label.sql} FROM {subject.sql} ORDER BY {number.sql} {way} LIMIT {count}",
    )


def _through_parent(rng: random.Random, subject: Subject) -> tuple[str, str]:
    far = parent_condition(rng, pick(rng, subject.parents))
    if rng.random() < 0.4:
        near = own_condition(rng, subject)
        far = Condition(f"{near.words} and {far.words}", f"{near.sql} AND {far.sql}", near.about, far.joins)
    return _about(rng, subject, far)


def _parents_of(rng: random.Random, subject: Subject) -> tuple[str, str]:
    link, condition = pick(rng, subject.parents), own_condition(rng, subject)
    label = pick(rng, [link.parent.label])
    return (
        f"Which {link.parent.nouns} have at least one {subject.noun} {condition.words}? "
        f"Give each one's {label.words} once.",
        f"SELECT DISTINCT {label.sql} {_joined(link)} WHERE {condition.sql}",
    )


def _per_category(rng: random.Random, subject: Subject) -> tuple[str, str]:
    group = pick(rng, [each for each in _filled(subject.categories) if each.words != subject.noun])
    words, sql = f"the number of {subject.nouns} that have it", "COUNT(*)"
    if rng.random() < 0.6:
        words, sql = _aggregate(rng, pick(rng, _filled(subject.numbers)))
        words += f" of the {subject.nouns} that have it"
    return (
        f"For each {group.words} among the {subject.nouns}, give the {group.words} and {words}.",
        f"SELECT {group.sql}, {sql} FROM {subject.sql} GROUP BY {group.sql}",
    )


def _per_parent(rng: random.Random, subject: Subject) -> tuple[str, str]:
    link, condition = pick(rng, subject.parents), own_condition(rng, subject)
    label, words, sql = pick(rng, [link.parent.label]), "the number", "COUNT(*)"
    if rng.random() < 0.5:
        words, sql = _aggregate(rng, pick(rng, _filled(subject.numbers), condition.about))
    return (
        f"Consider only the {subject.nouns} {condition.words}. For each {link.parent.noun} that has any, "
        f"give the {link.parent.noun}'s {label.words} and {words} of those {subject.nouns}.",
        f"SELECT {label.sql}, {sql} {_joined(link)} WHERE {condition.sql} GROUP BY {label.sql}",
    )


def _by_count(rng: random.Random, subject: Subject) -> tuple[str, str]:
    link, count = pick(rng, subject.parents), rng.choice([2, 2, 3, 3, 4, 5, 6, 8, 10, 15, 20])
    label, parent = pick(rng, [link.parent.label]), link.parent
    rows, source = subject.nouns, _joined(link)
    if rng.random() < 0.7:
        condition = own_condition(rng, subject)
        rows, source = f"{rows} {condition.words}", f"{source} WHERE {condition.sql}"
    grouped = f"SELECT {label.sql} {source} GROUP BY {label.sql}"
    if rng.random() < 0.4:
        question = f"Which {parent.noun} has the most {rows}? Give the {label.words} only."
        return question, f"{grouped} ORDER BY COUNT(*) DESC LIMIT 1"
    question = f"List the {label.plural} of the {parent.nouns} that have at least {count} {rows}."
    return question, f"{grouped} HAVING COUNT(*) >= {count}"


def _against_average(rng: random.Random, subject: Subject) -> tuple[str, str]:
    number, (side, sign) = pick(rng, subject.numbers), rng.choice([("above", ">"), ("below", "<")])
    others, source = f"all {subject.nouns}", f"FROM {subject.sql}"
    match rng.choice(["all", "some", "peers"]):
        case "some":
            condition = own_condition(rng, subject, number)
            others, source = f"the {subject.nouns} {condition.words}", f"{source} WHERE {condition.sql}"
        case "peers":
            group = pick(rng, _filled(subject.categories))
            others = f"all {subject.nouns} with the same {group.words}"
            source += f" AS peer WHERE peer{group.sql.removeprefix(subject.sql)} = {group.sql}"
    averaged = number.sql.removeprefix(f"{subject.sql}.")
    words = f"whose {number.words} is {side} the average for {others}"
    return _about(
        rng, subject, Condition(words, f"{number.sql} {sign} (SELECT AVG({averaged}) {source})", number)
    )


def _without(rng: random.Random, subject: Subject) -> tuple[str, str]:
    link = pick(rng, subject.parents)
    rows, test = subject.nouns, link.condition
    if rng.random() < 0.8:
        condition = own_condition(rng, subject)
        rows, test = f"{rows} {condition.words}", f"{test} AND {condition.sql}"
    absent = f"NOT EXISTS (SELECT 1 FROM {subject.sql} WHERE {test})"
    return _about(rng, link.parent, Condition(f"that have no {rows}", absent))


def _with_both(rng: random.Random, subject: Subject) -> tuple[str, str]:
    link = pick(rng, subject.parents)
    first = own_condition(rng, subject)
    second = own_condition(rng, subject, first.about)
    some, none = (
        f"EXISTS (SELECT 1 FROM {subject.sql} WHERE {link.condition} AND {each.sql})"
        for each in (first, second)
    )
    words = f"that have at least one {subject.noun} {first.words} but no {subject.noun} {second.words}"
    return _about(rng, link.parent, Condition(words, f"{some} AND NOT {none}"))


LEVELS: dict[str, tuple[str, list[Template]]] = {
    "easy": ("filter", [_filtered, _filtered, _filtered, _ranked]),
    "medium": ("join", [_through_parent, _through_parent, _through_parent, _parents_of]),
    "hard": ("group", [_per_category, _per_parent, _per_parent, _by_count, _by_count]),
    "extra": ("nested", [_against_average, _without, _with_both]),
}
"""By difficulty, the task type and its templates."""
