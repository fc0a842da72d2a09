"""Tasks that a person or a model wrote as data: a request and a plan. Their reward is worked out here."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any, Literal

import pydantic

from gym_agents.core.errors import unknown_name
from gym_agents.core.schema import Strict
from gym_agents.synthesis.gate.random_calls import BLANK_TASK
from gym_agents.synthesis.gate.solver import Solver
from gym_agents.synthesis.plans import (
    Compare,
    Condition,
    Difference,
    Found,
    Operator,
    Pick,
    Step,
    Take,
    Worded,
)
from gym_agents.synthesis.proposal import Proposal, Rejection
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.changes import Change
from gym_agents.worlds.script import Script
from gym_agents.worlds.spec import ValueType
from gym_agents.worlds.tasks import Answer
from gym_agents.worlds.world import World

Json = pydantic.JsonValue
_ANSWER_TYPES: dict[type, ValueType] = {bool: "boolean", int: "integer", float: "real", str: "text"}
_OPERATORS: tuple[Operator, ...] = ("==", "!=", "<", "<=", ">", ">=")


class _WrittenPick(Strict):
    step: str = pydantic.Field(alias="from")
    field: str = ""
    where: dict[str, Json] = pydantic.Field(default_factory=dict)
    take: Take = "one"
    lowest: str | None = None
    highest: str | None = None
    inside: str | None = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        known = ["from", *list(cls.model_fields)[1:]]
        for key in data:
            if key not in known:
                raise ValueError(unknown_name("key", key, known))
        return data


class WrittenStep(Strict):
    tool: str
    arguments: dict[str, Json] = pydantic.Field(default_factory=dict)
    name: str | None = None
    """What later steps call it. By default, its tool's name."""
    when: tuple[dict[str, Json], Operator, Json] | None = None


class WrittenTask(Strict):
    request: str = pydantic.Field(min_length=1)
    steps: tuple[WrittenStep, ...] = pydantic.Field(min_length=1)
    type: str = "written"
    split: Literal["train", "test"] | None = None
    setup: tuple[Change, ...] = ()
    script: Script | None = None
    in_order: bool = False


def propose_written(world: World, written: WrittenTask) -> Proposal:
    """Play the plan once to learn its changes, answer or refusal. It may raise `Rejection`.

    The expected rows then come from the tools, so only the invariants can show a tool's bug.
    """
    named: dict[str, Step] = {}
    plan = []
    for step in written.steps:
        arguments = {name: _read(value, named) for name, value in step.arguments.items()}
        plan.append(Step(step.tool, arguments, step.when and _condition(step.when, named)))
        named[step.name or step.tool] = plan[-1]
    proposal = Proposal(
        written.type,
        written.request,
        written.request,
        plan,
        setup=written.setup,
        script=written.script,
        in_order=written.in_order,
        split=written.split,
    )
    return with_outcome(world, proposal)


def with_outcome(world: World, proposal: Proposal) -> Proposal:
    """Give a proposal the changes, answer or refusal that its own plan comes to."""
    with closing(Attempt(world, BLANK_TASK.model_copy(update={"setup": proposal.setup}))) as attempt:
        ending = Solver(attempt).play(proposal.plan).calls[-1]
        changes = attempt.database.changes()
    value = ending.arguments.get("answer")
    if value is not None and type(value) not in _ANSWER_TYPES:
        raise Rejection("the plan is not well formed", "an answer is one number, text or truth value")
    answer = None if value is None else Answer(type=_ANSWER_TYPES[type(value)], value=value)
    return replace(proposal, changes=changes, answer=answer, refusal=ending.arguments.get("reason"))


def _read(value: Any, named: Mapping[str, Step]) -> Any:
    if isinstance(value, list):
        return [_read(each, named) for each in value]
    if not isinstance(value, dict):
        return value
    if "from" in value:
        return _pick(value, named)
    if value.keys() == {"value", "words"}:
        return Worded(value["value"], str(value["words"]))
    if value.keys() == {"subtract"} and isinstance(value["subtract"], list) and len(value["subtract"]) == 2:
        return Difference(*_read(value["subtract"], named))
    return {name: _read(each, named) for name, each in value.items()}


def _pick(data: Mapping[str, Any], named: Mapping[str, Step]) -> Pick:
    try:
        written = _WrittenPick.model_validate(data)
    except pydantic.ValidationError as error:
        raise Rejection("the plan is not well formed", error.errors()[0]["msg"]) from None
    if written.step not in named:
        raise Rejection("the plan is not well formed", unknown_name("earlier step", written.step, named))
    found = Found(named[written.step], nested=written.inside)
    for name, clue in written.where.items():
        symbol: Any = next(iter(clue), None) if isinstance(clue, dict) else None
        if isinstance(clue, dict) and len(clue) == 1 and symbol in _OPERATORS:
            found = found.where(**{name: Compare(symbol, _read(clue[symbol], named))})
        else:
            found = found.where(**{name: _read(clue, named)})
    found = found.lowest(written.lowest) if written.lowest else found
    found = found.highest(written.highest) if written.highest else found
    return Pick(found, written.field, written.take)


def _condition(when: tuple[dict[str, Json], Operator, Json], named: Mapping[str, Step]) -> Condition:
    left, symbol, right = when
    return Condition(_pick(left, named), symbol, _read(right, named))
