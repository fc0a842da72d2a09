"""Changes to one row: its values, its parent and its state."""

import re

from gym_agents.synthesis.english import joined
from gym_agents.synthesis.from_db.tasks.drawing import (
    Drawing,
    is_quantity,
    is_stateable,
    require,
    said,
)
from gym_agents.synthesis.from_db.tasks.edits import Edit, edit_of
from gym_agents.synthesis.from_db.tasks.jobs import Job, changed
from gym_agents.synthesis.from_db.tasks.mention import Mention, some
from gym_agents.synthesis.from_db.tasks.pointing import any_mention
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.from_db.tools.writes import movable_links
from gym_agents.synthesis.plans import Difference, Step, Worded
from gym_agents.worlds.script import Fact
from gym_agents.worlds.spec import Column
from gym_agents.worlds.values import to_shown

_SETTINGS = (
    "Set the {words} of {row} to {value}.",
    "Please change the {words} of {row} to {value}.",
    "The {words} of {row} should be {value}. Can you update it?",
    "We have the wrong {words} for {row}. It should be {value}.",
)
_SHAREABLE = re.compile(r"price|rate|cost|salary|discount|limit|level|fee")


def set_values(drawing: Drawing) -> Job:
    target = any_mention(drawing, drawing.owner("update"))
    parts: list[Column | Link] = [*target.entity.settable, *movable_links(target.entity)]
    chosen = drawing.rng.sample(parts, min(len(parts), drawing.choice((1, 1, 2))))
    return _edited(
        drawing, "update", target, [edit_of(drawing, target.entity, target.row, each) for each in chosen]
    )


def move_row(drawing: Drawing) -> Job:
    target = any_mention(drawing, drawing.owner("update"))
    link = drawing.choice(movable_links(target.entity))
    return _edited(drawing, "move", target, [edit_of(drawing, target.entity, target.row, link)])


def adjust_value(drawing: Drawing) -> Job:
    target = any_mention(drawing, drawing.owner("update"))
    entity = target.entity
    column = drawing.choice(each for each in entity.settable if is_quantity(each) and each.type != "real")
    now, name, words = target.row[column.name], entity.fields[column.name], entity.words[column.name]
    require(isinstance(now, int) and now > 0)
    now = int(str(now))
    amount = max(int(float(f"{now * drawing.rng.uniform(0.05, 0.4):.1g}")), 1)
    verb, step = drawing.choice(
        [("Raise", amount), ("Increase", amount), ("Lower", -amount), ("Reduce", -amount)]
    )
    require(now + step > 0)
    by = said(column, amount)
    value = Difference(target.pick(drawing, name), Worded(to_shown(-step, column.type), by))
    return Job(
        f"adjust_{entity.name}",
        f"{verb} the {words} of {target.phrase} by {by}.",
        f"I'd like to {verb.lower()} the {words} of {some(entity)}.",
        [target.fact(), Fact(text=f"{verb} it by {by}.", cues=("by how much", "how much", "amount", words))],
        target.about,
        [Step(drawing.tool("update", entity).name, target.ids | {name: value})],
        [changed(entity, target.row, {column.name: now + step})],
        lockable=target,
    )


def copy_value(drawing: Drawing) -> Job:
    entity = drawing.owner("update")
    target, model = any_mention(drawing, entity, 1), any_mention(drawing, entity, 0)
    options = {each.name: entity.words[each.name] for each in entity.settable if _SHAREABLE.search(each.name)}
    options |= {link.columns[0]: link.role for link in movable_links(entity) if link.parent is not entity}
    column = drawing.choice(options)
    value, name = model.row[column], entity.fields[column]
    require(is_stateable(value) and value != target.row[column])
    sentence = f"The {options[column]} should be the same as that of {model.phrase}."
    return Job(
        f"copy_{entity.name}",
        f"Give {target.phrase} the same {options[column]} as {model.phrase}.",
        f"I'd like to change the {options[column]} of {some(entity)}.",
        [
            target.fact(),
            Fact(text=sentence, cues=(f"what the {options[column]} should be", options[column], "value")),
        ],
        target.about,
        [Step(drawing.tool("update", entity).name, target.ids | {name: model.pick(drawing, name)})],
        [changed(entity, target.row, {column: value})],
        lockable=target,
    )


def move_state(drawing: Drawing) -> Job:
    target = any_mention(drawing, drawing.owner("state"))
    entity, state = target.entity, target.entity.state
    assert state
    column, name = state.column, entity.fields[state.column.name]
    end = drawing.choice(state.words)
    require(path := state.path(target.row[column.name], end))
    require(all(entity.keeps_checks(target.row | {column.name: value}) for value in path))
    words = state.words[end]
    # The stages on the way are named by the policy, and the last by the request.
    values = [*(Worded(value, str(value)) for value in path[:-1]), Worded(to_shown(end, column.type), words)]
    plan = [Step(drawing.tool("state", entity).name, target.ids | {name: value}) for value in values]
    setting = f'Set the {entity.words[column.name]} of {{}} to "{words}".'
    is_adjective = column.type == "boolean" or state.moves
    sentence = (
        drawing.choice(("Mark {} as ", "Please mark {} as ")) + f"{words}." if is_adjective else setting
    )
    return Job(
        f"mark_{entity.name}",
        sentence.replace("{}", target.phrase),
        f"I'm calling about {some(entity)}. {sentence.replace('{}', f'that {entity.noun}')}",
        [target.fact()],
        target.about,
        [target.pick(drawing, name).rows.step, *plan] if state.moves else plan,
        [changed(entity, target.row, {column.name: end})],
        in_order=True,
    )


def _edited(drawing: Drawing, verb: str, target: Mention, edits: list[Edit]) -> Job:
    entity, first = target.entity, edits[0]
    phrasings = _SETTINGS if target.row[first.column] is not None else _SETTINGS[:1]
    request = drawing.choice(phrasings).format(words=first.words, row=target.phrase, value=first.said)
    if len(edits) > 1:
        request = (
            f"Update {target.phrase}: set {joined([f'the {each.words} to {each.said}' for each in edits])}."
        )
    arguments = {name: value for each in edits for name, value in each.argument.items()}
    return Job(
        f"{verb}_{entity.name}",
        request,
        f"I'd like to change the {joined([each.words for each in edits])} of {some(entity)}.",
        [target.fact(), *(each.fact for each in edits)],
        target.about,
        [Step(drawing.tool("update", entity).name, target.ids | arguments)],
        [changed(entity, target.row, {each.column: each.stored for each in edits})],
        lockable=target,
    )
