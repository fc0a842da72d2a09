"""A drawn task, and how it becomes a proposal, or twins if a rule bears on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gym_agents.synthesis.from_db.source import Row
from gym_agents.synthesis.from_db.tasks.drawing import Drawing, require
from gym_agents.synthesis.from_db.tasks.mention import Mention, RowId
from gym_agents.synthesis.from_db.tools.arguments import lock_reason
from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.plans import Condition, Step, Worded, refuse_if
from gym_agents.synthesis.proposal import Proposal, updated
from gym_agents.worlds.changes import Change
from gym_agents.worlds.script import Fact, Script
from gym_agents.worlds.spec import Value
from gym_agents.worlds.tasks import Answer
from gym_agents.worlds.values import to_shown

_TWIN_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Job:
    type: str
    request: str
    opening: str
    facts: Sequence[Fact]
    about: Sequence[RowId]
    plan: Sequence[Step]
    changes: Sequence[Change] = ()
    answer: Answer | None = None
    lockable: Mention | None = None
    """The row whose state, if it has one that locks, may forbid the job."""
    in_order: bool = False


def key_cells(entity: Entity, row: Row) -> dict[str, Value]:
    return {column: row[column] for column in entity.table.key}


def changed(entity: Entity, row: Row, values: Row) -> Change:
    require(entity.keeps_checks(row | values))
    return updated(entity.table.name, key_cells(entity, row), **values)


def proposals_of(drawing: Drawing, job: Job) -> list[Proposal]:
    """Twins have one request. In the second, `setup` locks the row, so that it must be refused."""
    script = Script(opening=job.opening, facts=tuple(job.facts))
    allowed = Proposal(
        job.type,
        job.request,
        tuple(job.about),
        job.plan,
        job.changes,
        job.answer,
        script=script,
        in_order=job.in_order,
    )
    if not (
        job.lockable and (state := job.lockable.entity.state) and (reason := lock_reason(job.lockable.entity))
    ):
        return [allowed]
    entity, row, column = job.lockable.entity, job.lockable.row, state.column
    require(row[column.name] != state.locked)
    locked = Worded(to_shown(state.locked, column.type), state.words[state.locked])
    is_locked = Condition(job.lockable.pick(drawing, entity.fields[column.name]), "==", locked)
    allowed = replace(allowed, plan=[refuse_if(is_locked, reason), *job.plan])
    if drawing.rng.random() > _TWIN_SHARE:
        return [allowed]
    twins = [
        allowed,
        replace(
            allowed, changes=(), refusal=reason, setup=[changed(entity, row, {column.name: state.locked})]
        ),
    ]
    # A task's id must not tell which twin it is.
    drawing.rng.shuffle(twins)
    return twins
