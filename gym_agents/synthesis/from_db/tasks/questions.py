"""Questions: a row's value, its parent, and counts, sums and extremes over a parent's children."""

import re
from collections.abc import Sequence

from gym_agents.synthesis.english import plural
from gym_agents.synthesis.from_db.labels import label_of
from gym_agents.synthesis.from_db.source import Row
from gym_agents.synthesis.from_db.tasks.drawing import Drawing, is_quantity, is_stateable, require
from gym_agents.synthesis.from_db.tasks.families import Family, any_family, narrowed
from gym_agents.synthesis.from_db.tasks.jobs import Job
from gym_agents.synthesis.from_db.tasks.mention import Mention, some
from gym_agents.synthesis.from_db.tasks.pointing import any_mention
from gym_agents.synthesis.plans import Pick, answer_with
from gym_agents.worlds.spec import Column, Value, ValueType
from gym_agents.worlds.tasks import Answer
from gym_agents.worlds.values import to_shown

_MOST_ADDED = 12
_ADDITIVE = re.compile(
    r"total|amount|quantity|freight|^salary|units|copies|seconds|balance|hours|weight|cost|fee"
)
_ASKINGS = (
    "What is the {} of {}?",
    "Can you tell me the {} of {}?",
    "I need the {} of {}.",
    "Please look up the {} of {}.",
)


def ask_value(drawing: Drawing) -> Job:
    target = any_mention(drawing, drawing.owner("get"))
    entity = target.entity
    column = drawing.choice(each for each in entity.details if each.type != "boolean")
    value, words = target.row[column.name], entity.words[column.name]
    _require_unguessable(drawing, entity.rows, [column.name], target.row)
    request = drawing.choice(_ASKINGS).format(words, target.phrase)
    opening = f"I'd like to know the {words} of {some(entity)}."
    pick = target.pick(drawing, entity.fields[column.name])
    return _question(f"ask_{entity.name}", request, opening, target, pick, column.type, value)


def ask_parent(drawing: Drawing) -> Job:
    target = any_mention(drawing, drawing.owner("get"))
    link = drawing.choice(each for each in target.entity.parents if each.parent.label)
    _require_unguessable(drawing, target.entity.rows, link.columns, target.row)
    name = label_of(link.parent.by_key[tuple(target.row[each] for each in link.columns)], link.parent.label)
    wanted = (
        "full name"
        if link.parent.is_person
        else link.parent.words[link.parent.label[0]].removeprefix(f"{link.role} ")
    )
    ending = (
        ""
        if wanted in (link.role, "description")
        else f" Give {'the' if link.parent.is_human else 'its'} {wanted}."
    )
    request = f"{'Who' if link.parent.is_human else 'What'} is the {link.role} of {target.phrase}?{ending}"
    opening = f"I'd like to know the {link.role} of {some(target.entity)}.{ending}"
    pick = target.pick(drawing, link.field)
    return _question(f"ask_{target.entity.name}", request, opening, target, pick, "text", name)


def ask_count(drawing: Drawing) -> Job:
    family = any_family(drawing)
    link, parent, child = family.link, family.parent, family.link.child
    if child.is_pairing:
        nouns = next(each for each in child.parents if each is not link).parent.nouns
        require(all(each.is_plain for each in child.parents))
        request = f"How many {nouns} are listed for {parent.phrase}?"
        opening = f"I'd like to know how many {nouns} are listed for {some(link.parent)}."
    elif drawing.rng.random() < 0.6:
        family = narrowed(drawing, family)
        request = f"Among {family.phrase}, how many have {family.having}?"
        opening = f"Among {family.kind}, I'd like to know how many have {family.having}."
    else:
        having = (
            f"does {parent.phrase} have"
            if link.is_plain
            else f"have {parent.short or parent.phrase} as their {link.role}"
        )
        request, opening = f"How many {child.nouns} {having}?", f"I'd like a count of {family.kind}."
    return _question(
        f"count_{child.name}", request, opening, family, family.found.count(), "integer", len(family.rows)
    )


def ask_total(drawing: Drawing) -> Job:
    family = any_family(drawing)
    child, (column, values) = family.link.child, _numbers(drawing, family)
    require(
        _ADDITIVE.search(column.name) and column.type != "real" and len(values) <= _MOST_ADDED and sum(values)
    )
    words = child.words[column.name]
    request = f"What is the combined {words} of {family.phrase}?"
    if re.fullmatch("amount|total|salary|quantity|balance|fee|cost", words) and drawing.rng.random() < 0.6:
        request = f"What do the {plural(words)} of {family.phrase} add up to?"
    opening = f"I'd like to know the combined {words} of {family.kind}."
    pick = family.found.sum(child.fields[column.name])
    return _question(f"sum_{child.name}", request, opening, family, pick, column.type, sum(values))


def ask_extreme(drawing: Drawing) -> Job:
    family = any_family(drawing)
    child, (column, values) = family.link.child, _numbers(drawing, family)
    end, best = drawing.choice([("highest", max(values)), ("lowest", min(values))])
    require(values.count(best) == 1 and len(values) > 2)
    name, words = child.fields[column.name], child.words[column.name]
    found = family.found.highest(name) if end == "highest" else family.found.lowest(name)
    kind: ValueType = "text" if child.label else column.type
    if child.label:
        asked = child.label[-1]
        wanted = child.words[asked].removeprefix(f"{child.noun} ")
        question = f"{'who' if child.is_human else 'which'} has the {end} {words}? Give the {wanted}."
    else:
        asked, question = column.name, f"what is the {end} {words}?"
        _require_unguessable(drawing, child.rows, [asked], family.rows[values.index(best)])
    request, opening = (
        f"Among {family.phrase}, {question}",
        f"I have a question. Among {family.kind}, {question}",
    )
    value = family.rows[values.index(best)][asked]
    return _question(f"rank_{child.name}", request, opening, family, found[child.fields[asked]], kind, value)


def _numbers(drawing: Drawing, family: Family) -> tuple[Column, list[int | float]]:
    column = drawing.choice(filter(is_quantity, family.link.child.shown))
    values = [value for row in family.rows if isinstance(value := row[column.name], int | float)]
    require(len(values) == len(family.rows))
    return column, values


def _require_unguessable(drawing: Drawing, rows: list[Row], columns: Sequence[str], own: Row) -> None:
    """An answer that many rows share could be given without looking."""
    sample = drawing.rng.sample(rows, min(len(rows), 50))
    sharing = sum(all(row[name] == own[name] for name in columns) for row in sample)
    require(all(own[name] is not None for name in columns) and sharing <= max(1, len(sample) // 5))


def _question(
    type_: str,
    request: str,
    opening: str,
    subject: Mention | Family,
    pick: Pick,
    kind: ValueType,
    value: Value,
) -> Job:
    require(is_stateable(value))
    fact = subject.fact() if isinstance(subject, Mention) else subject.parent.fact(subject.link.role)
    answer = Answer(type=kind, value=to_shown(value, kind))
    return Job(type_, request, opening, [fact], subject.about, [answer_with(pick)], answer=answer)
