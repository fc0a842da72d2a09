"""Takes a draft's tasks through the gate, keeping every fault for the model."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from gym_agents.core.hashing import digest
from gym_agents.synthesis.from_prompt.building import build_world
from gym_agents.synthesis.from_prompt.draft import Draft, Faults
from gym_agents.synthesis.from_prompt.wording import with_advice
from gym_agents.synthesis.gate.filling import Gated, both_splits
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.proposal import Rejection
from gym_agents.synthesis.written import WrittenTask, propose_written
from gym_agents.worlds.spec import ValueType
from gym_agents.worlds.tasks import Answer, WorldTask
from gym_agents.worlds.values import to_stored

_WIDER_TYPES: dict[ValueType, ValueType] = {"real": "money", "text": "date"}


def prove_draft(draft: Draft) -> tuple[Gated, list[str]]:
    """Give the world with the tasks that pass, and the others' faults. An unsound world raises `Faults`."""
    world = build_world(draft)
    tasks: list[WorldTask] = []
    faults, rejected = [], Counter[str]()
    try:
        gate = Gate(world)
        for index, written in enumerate(draft.tasks):
            try:
                tasks.append(_prove(gate, written, tasks))
            except Rejection as rejection:
                rejected[rejection.reason] += 1
                faults.append(f'tasks.{index} ("{written.request[:60]}"): {with_advice(rejection)}')
        gate.shake(tasks)
    except Rejection as rejection:
        raise Faults(f"The world is unsound: {with_advice(rejection)}", *faults) from None
    world.tasks = _with_splits(tasks)
    return Gated(world, rejected), faults


def _prove(gate: Gate, written: WrittenTask, earlier: Sequence[WorldTask]) -> WorldTask:
    try:
        proposal = propose_written(gate.world, written)
        # The agent is shown the type, and a model's own, such as "refusal", would give the task away.
        proposal = replace(proposal, type="written", answer=proposal.answer and _typed(proposal.answer))
        task = gate.prove(proposal, f"task-{len(earlier):04}")
    except (ValueError, TypeError) as error:
        raise Rejection("the plan is not well formed", " ".join(str(error).split())) from None
    if any(task.solution == each.solution or task.request == each.request for each in earlier):
        raise Rejection("it repeats an earlier task")
    return task


def _typed(answer: Answer) -> Answer:
    """A result shows money as a number and a date as text, but "$45.50" and "June 10, 2025" are right too."""
    if answer.type == "boolean":
        raise Rejection("a yes or no can be guessed")
    if wider := _WIDER_TYPES.get(answer.type):
        with suppress(ValueError):
            # Text such as "20250610" also reads as a date, and is none.
            if to_stored(answer.value, wider) == answer.value or wider == "money":
                return Answer(type=wider, value=answer.value)
    return answer


def _with_splits(tasks: Sequence[WorldTask]) -> tuple[WorldTask, ...]:
    """Rank by hash, since a hash alone would often leave one split of so few tasks empty."""
    ranked = sorted(tasks, key=lambda task: digest(task.request))
    held_out = {task.id for task in ranked[: both_splits(len(tasks))["test"]]}
    return tuple(
        task.model_copy(update={"split": "test" if task.id in held_out else "train"}) for task in tasks
    )
