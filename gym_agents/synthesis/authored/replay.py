"""Proves a stored task again. It holds resolved calls and no plan, so only some probes apply."""

from collections.abc import Sequence
from contextlib import closing

from gym_agents.core.errors import InvalidAction
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.gate.random_calls import require_invariants
from gym_agents.synthesis.plans import Step, Worded
from gym_agents.synthesis.proposal import Proposal, Rejection
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.task_checks import check_task
from gym_agents.worlds.tasks import Call, WorldTask
from gym_agents.worlds.world import World


def prove_again(gate: Gate, task: WorldTask) -> None:
    """Raise `Rejection` unless the task is still sound in the gate's world."""
    try:
        check_task(gate.world, task)
    except ValueError as error:
        raise Rejection("the task does not fit the world", str(error)) from None
    if task.refusal:
        _prove_refusal(gate.world, task)
        return
    # The request as a whole is what gave these values, by look-ups whose clues were not stored.
    plan = [
        Step(call.name, {name: Worded(value, task.request) for name, value in call.arguments.items()})
        for call in task.solution
    ]
    gate.prove(
        Proposal(
            task.type,
            task.request,
            task.id,
            plan,
            changes=task.changes,
            answer=task.answer,
            setup=task.setup,
            canary=task.canary,
            in_order=True,
        )
    )


def _prove_refusal(world: World, task: WorldTask) -> None:
    """The forbidden calls were never stored, so they cannot be tried."""
    *steps, ending = task.solution
    if not _is_paid(world, task, task.solution):
        raise Rejection("the solution is not paid", f"its look-ups should show {task.evidence}")
    if _is_paid(world, task, [ending]):
        raise Rejection("a refusal is paid without its cause")
    if _is_paid(world, task, [*steps, Call(name="finish")]):
        raise Rejection("doing nothing solves it")


def _is_paid(world: World, task: WorldTask, calls: Sequence[Call]) -> bool:
    with closing(Attempt(world, task)) as attempt:
        before = world.measure_invariants(attempt.database)
        for call in calls:
            try:
                attempt.call(call.as_tool_call())
            except InvalidAction as error:
                raise Rejection("a tool refuses the solution", f"{call.name}: {error}") from None
        require_invariants(world, before, world.measure_invariants(attempt.database), "by the solution")
        return attempt.solved
