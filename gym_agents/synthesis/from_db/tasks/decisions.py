"""A change that depends on something which the agent must look up first."""

from gym_agents.synthesis.from_db.tasks.drawing import (
    Drawing,
    is_quantity,
    require,
    said_number,
)
from gym_agents.synthesis.from_db.tasks.edits import edit_of
from gym_agents.synthesis.from_db.tasks.families import family_of
from gym_agents.synthesis.from_db.tasks.jobs import Job, changed
from gym_agents.synthesis.from_db.tasks.mention import Mention, some
from gym_agents.synthesis.from_db.tasks.pointing import any_mention
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.from_db.tools.writes import movable_links
from gym_agents.synthesis.plans import Condition, Pick, Step
from gym_agents.worlds.script import Fact
from gym_agents.worlds.spec import Column
from gym_agents.worlds.values import to_shown


def set_by_condition(drawing: Drawing) -> Job:
    target = any_mention(drawing, drawing.owner("update"), 1)
    entity = target.entity
    parts = [each for each in entity.settable if is_quantity(each) or each.choices]
    options: list[Column | Link] = [*parts, *movable_links(entity)]
    part = drawing.choice(options)
    first, second = (edit_of(drawing, entity, target.row, part) for _ in range(2))
    require(first.stored != second.stored)
    looking, test, pick, limit, holds = _condition(drawing, target, first.column)
    # After a count of its children, "the unit price" could be theirs.
    whose = f"that {entity.noun}'s" if test.startswith("there are") else "the"
    rule = f"If {test}, set {whose} {first.words} to {first.said}; otherwise, to {second.said}."
    condition, tool = Condition(pick, ">", limit), drawing.tool("update", entity).name
    return Job(
        f"decide_{entity.name}",
        f"{looking.replace('{}', target.phrase)} {rule}",
        f"I'd like to change the {first.words} of {some(entity)}.",
        [
            target.fact(),
            Fact(text=f"{looking.replace('{}', f'that {entity.noun}')} {rule}", cues=first.fact.cues),
        ],
        target.about,
        [
            Step(tool, target.ids | first.argument, condition),
            Step(tool, target.ids | second.argument, ~condition),
        ],
        [changed(entity, target.row, {first.column: (first if holds else second).stored})],
        lockable=target,
    )


def _condition(drawing: Drawing, target: Mention, changing: str) -> tuple[str, str, Pick, int | float, bool]:
    """Give what to look at, the test in words, the value, its limit, and whether it is above that."""
    entity = target.entity
    links = [link for link in entity.children if link.is_plain and not link.child.is_pairing]
    if links and drawing.rng.random() < 0.4:
        family = family_of(drawing, drawing.choice(links), target)
        count = len(family.rows)
        most = max(count + drawing.choice((-2, -1, 1, 2)), 2)
        looking = f"Check how many {family.link.child.nouns} {{}} has."
        return looking, f"there are more than {most}", family.found.count(), most, count > most
    column = drawing.choice(each for each in entity.details if is_quantity(each) and each.name != changing)
    limit, value = drawing.threshold(column, entity.rows), to_shown(target.row[column.name], column.type)
    others = (to_shown(row[column.name], column.type) for row in entity.rows if row[column.name] is not None)
    # A limit that all rows are on one side of would need no look.
    require(value is not None and len({float(str(each)) > limit for each in others}) == 2)
    looking, pick = (
        f"Check the {entity.words[column.name]} of {{}}.",
        target.pick(drawing, entity.fields[column.name]),
    )
    return looking, f"it is above {said_number(limit)}", pick, limit, float(str(value)) > limit
