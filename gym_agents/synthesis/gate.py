"""Proves a task before it is kept: it is solved through the real tools, and wrong play is not paid."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InvalidAction
from gym_agents.core.hashing import TEST_SHARE, split_by_content
from gym_agents.synthesis.proposal import Pick, Proposal
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.spec import Value
from gym_agents.worlds.tasks import Call, WorldTask
from gym_agents.worlds.world import World

_PROPOSALS_PER_TASK = 40


class Rejection(Exception):
    """Why a proposal is not a sound task."""


@dataclass(frozen=True, slots=True)
class Gated:
    """A world with its proved tasks, and a count of the proposals that failed, by reason."""

    world: World
    rejected: Counter[str]


def fill_world(world: World, proposals: Iterator[Proposal | None], count: int) -> Gated:
    """Give a world up to `count` distinct tasks, a fifth of them in the test split."""
    wanted = {"test": max(round(count * TEST_SHARE), int(count > 1))}
    wanted["train"] = count - wanted["test"]
    tasks: list[WorldTask] = []
    rejected: Counter[str] = Counter()
    seen = set()
    for _, proposal in zip(range((count + 10) * _PROPOSALS_PER_TASK), proposals, strict=False):
        if len(tasks) == count:
            break
        if proposal is None or not wanted[split_by_content(proposal.subject)]:
            continue
        # Two wordings of one job are one task.
        job = repr((proposal.plan, proposal.changes))
        if job in seen:
            continue
        seen.add(job)
        try:
            tasks.append(prove(world, proposal, f"task-{len(tasks):04}"))
        except Rejection as rejection:
            rejected[str(rejection)] += 1
        else:
            wanted[tasks[-1].split] -= 1
    world.tasks = tuple(tasks)
    return Gated(world, rejected)


def prove(world: World, proposal: Proposal, task_id: str) -> WorldTask:
    """Turn a proposal into a task, or raise `Rejection`."""
    if not (proposal.changes or proposal.answer):
        raise Rejection("doing nothing solves it")
    for value in _stated_values(proposal):
        if not _mentions(proposal.request, value):
            raise Rejection("the request leaves out a value that the solution needs")
    if proposal.answer and _mentions(proposal.request, proposal.answer.value):
        raise Rejection("the request gives the answer away")
    task = WorldTask.model_validate(
        {
            "id": task_id,
            "type": proposal.type,
            "split": split_by_content(proposal.subject),
            "difficulty": len(proposal.plan) - 1,
            "request": proposal.request,
            "solution": [{"name": "finish"}],
            "changes": proposal.changes,
            "answer": proposal.answer,
        }
    )
    calls, results = _solve(world, task, proposal)
    for wrong_calls in _spoilt_solutions(world, calls):
        if _is_paid(world, task, wrong_calls):
            raise Rejection("it is paid without all of its writes")
    for pick, row in _near_misses(proposal, results):
        with suppress(Rejection):
            _solve(world, task, proposal, instead=(pick, row))
            break
    else:
        solution = tuple(Call(name=call.name, arguments=call.arguments) for call in calls)
        return task.model_copy(update={"solution": solution})
    raise Rejection("a near-miss row is paid too")


def _solve(
    world: World, task: WorldTask, proposal: Proposal, instead: tuple[Pick, dict[str, Value]] | None = None
) -> tuple[list[ToolCall], list[Any]]:
    """Play the plan from the request's values and the tools' results alone. `instead` forces a wrong row."""

    def resolve(argument: Value | Pick) -> Value:
        if not isinstance(argument, Pick):
            return argument
        if instead and (argument.step, argument.clues) == (instead[0].step, instead[0].clues):
            return instead[1][argument.column]
        rows = [row for row in _rows_of(results[argument.step]) if _fits(row, argument)]
        if len(rows) != 1:
            raise Rejection("the request fits several rows" if rows else "the request fits no row")
        return rows[0][argument.column]

    calls: list[ToolCall] = []
    results: list[Any] = []
    with closing(Attempt(world, task)) as attempt:
        before = world.measure_invariants(attempt.database)
        for step in proposal.plan:
            calls.append(ToolCall(step.tool, {name: resolve(each) for name, each in step.arguments.items()}))
            try:
                results.append(attempt.call(calls[-1]))
            except InvalidAction:
                raise Rejection("a tool refuses the solution") from None
        if not attempt.solved:
            raise Rejection("the tools do not give the expected result")
        after = world.measure_invariants(attempt.database)
    for invariant, old, new in zip(world.spec.invariants, before, after, strict=True):
        if not instead and not (old == new if invariant.kind == "conserved" else old and new):
            raise Rejection("an invariant is broken")
    return calls, results


def _is_paid(world: World, task: WorldTask, calls: Sequence[ToolCall]) -> bool:
    with closing(Attempt(world, task)) as attempt:
        for call in calls:
            with suppress(InvalidAction):
                attempt.call(call)
        return attempt.solved


def _spoilt_solutions(world: World, calls: list[ToolCall]) -> Iterator[list[ToolCall]]:
    for index, call in enumerate(calls[:-1]):
        if world.tools[call.name].tool.effects:
            yield calls[:index] + calls[index + 1 :]


def _near_misses(proposal: Proposal, results: list[Any]) -> Iterator[tuple[Pick, dict[str, Value]]]:
    picks = [each for step in proposal.plan for each in step.arguments.values() if isinstance(each, Pick)]
    for pick in {(pick.step, repr(pick.clues)): pick for pick in picks}.values():
        yield from ((pick, row) for row in _rows_of(results[pick.step]) if not _fits(row, pick))


def _rows_of(result: Any) -> list[dict[str, Value]]:
    if isinstance(result, dict) and isinstance(result.get("results"), list):
        raise Rejection("the look-up runs over more than one page")
    return result if isinstance(result, list) else [result]


def _fits(row: dict[str, Value], pick: Pick) -> bool:
    """Match as a reader would, for whom letter case and outer spaces make no difference."""
    return all(
        str(row[name]).strip().casefold() == str(clue).strip().casefold() for name, clue in pick.clues.items()
    )


def _stated_values(proposal: Proposal) -> Iterator[Value]:
    for step in proposal.plan:
        for argument in step.arguments.values():
            yield from argument.clues.values() if isinstance(argument, Pick) else [argument]


def _mentions(request: str, value: Value) -> bool:
    forms = (
        [str(value), f"{value:.2f}"]
        if isinstance(value, float) and round(value, 2) == value
        else [str(value)]
    )
    return any(re.search(rf"(?<!\w){re.escape(form)}(?!\w)", request, re.IGNORECASE) for form in forms)
