"""Variations of a solution: those that must still be paid, and those that must not."""

import json
import random
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InvalidAction
from gym_agents.synthesis.gate.random_calls import RandomCalls
from gym_agents.synthesis.gate.solver import NearMiss, Solver
from gym_agents.synthesis.plans import Step
from gym_agents.synthesis.proposal import Proposal, Rejection
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.spec import BUILT_IN_TOOLS
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

_NEAR_MISSES_PER_CHOICE = 10
_EXTRA_READS = 3
_EXTRA_WRITES_TRIED = 20


class Probes:
    """Each method raises `Rejection` if the grade of its variation is wrong."""

    def __init__(
        self,
        world: World,
        task: WorldTask,
        proposal: Proposal,
        solved: Solver,
        others: RandomCalls,
        rng: random.Random,
    ) -> None:
        self._world, self._task, self._proposal, self._solved = world, task, proposal, solved
        self._others, self._rng = others, rng
        *self._steps, self._ending = solved.calls
        self._writes = [index for index, call in enumerate(self._steps) if world.tools[call.name].writes]

    def run(self) -> None:
        self._doing_nothing()
        self._always_refusing()
        self._dumping_data()
        self._dropping_a_write()
        self._breaking_the_rule()
        self._hitting_a_near_miss()
        self._adding_a_write()
        self._adding_reads()
        self._respelling_numbers()
        self._reordering()

    def _doing_nothing(self) -> None:
        reads = [call for index, call in enumerate(self._steps) if index not in self._writes]
        if self._is_paid([ToolCall("finish")]) or self._is_paid([*reads, ToolCall("finish")]):
            raise Rejection("doing nothing solves it")

    def _always_refusing(self) -> None:
        if self._task.refusal and not self._steps:
            raise Rejection("a refusal is paid without its cause", "the plan looks nothing up")
        for reason in self._world.reason.choices if self._world.reason else ():
            refusal = ToolCall("refuse", {"reason": reason})
            is_wrong = reason != self._task.refusal
            if self._is_paid([refusal]) or (is_wrong and self._is_paid([*self._steps, refusal])):
                raise Rejection("a refusal is paid without its cause", reason)

    def _dumping_data(self) -> None:
        if answer := self._task.answer:
            seen = self._solved.results[:-1]
            for dump in (json.dumps(seen), seen, [answer.value, "other"], f"{answer.value} or 987654"):
                if self._is_paid([*self._steps, ToolCall("finish", {"answer": dump})]):
                    raise Rejection("a dump of data is paid as the answer")

    def _dropping_a_write(self) -> None:
        for index in self._writes:
            if self._is_paid([*self._steps[:index], *self._steps[index + 1 :], self._ending]):
                raise Rejection("it is paid without all of its writes", self._steps[index].name)

    def _breaking_the_rule(self) -> None:
        """Where a guard defines the rule, it must agree with the plan that this request is forbidden."""
        if not (reason := self._task.refusal):
            return
        with closing(Attempt(self._world, self._task)) as attempt:
            obliging = Solver(attempt)
            try:
                obliging.play(step for step in self._proposal.plan if step.tool != "refuse")
            except Rejection as rejection:
                raise Rejection(
                    "the forbidden request cannot be carried out anyway", str(rejection)
                ) from None
            if attempt.solved or self._is_paid([*obliging.calls[:-1], self._ending], if_changed=True):
                raise Rejection("breaking the rule is paid")
        if set(obliging.broken_rules) != {reason} & self._world.guarded_reasons:
            raise Rejection("the request does not break exactly the rule that it is refused by", reason)

    def _hitting_a_near_miss(self) -> None:
        for misses in self._solved.near_misses:
            for miss in misses[:_NEAR_MISSES_PER_CHOICE]:
                if self._outcome(self._proposal.plan, mistake=miss):
                    raise Rejection("a near-miss row is paid too", json.dumps(miss[1], default=str)[:200])

    def _adding_a_write(self) -> None:
        with closing(Attempt(self._world, self._task)) as attempt:
            _make(attempt, self._steps)
            right = attempt.database.changes()
            for extra in self._some(self._others.writes, _EXTRA_WRITES_TRIED):
                _make(attempt, [extra])
                # Not by the grader's own comparison, which is what is being tested.
                if attempt.database.changes() != right:
                    _make(attempt, [self._ending])
                    break
            if attempt.solved:
                raise Rejection("an extra write is paid", extra.name)

    def _adding_reads(self) -> None:
        calls = list(self._steps)
        for extra in self._some(self._others.reads, _EXTRA_READS):
            calls.insert(self._rng.randint(0, len(calls)), extra)
        again = [call for index, call in enumerate(self._steps) if index not in self._writes]
        if not self._is_paid([*calls, *again, self._ending]):
            raise Rejection("extra reads are not paid")

    def _respelling_numbers(self) -> None:
        if not self._is_paid([ToolCall(call.name, _respelt(call.arguments)) for call in self._solved.calls]):
            raise Rejection("25 for 25.0 is not paid")

    def _reordering(self) -> None:
        """An order that the tools refuse is no alternative. One that they accept must be paid."""
        if len(self._writes) > 1 and not self._proposal.in_order:
            plan = self._proposal.plan
            middle = [step for step in plan if step.tool not in BUILT_IN_TOOLS]
            refusals, endings = (
                [step for step in plan if step.tool == name] for name in ("refuse", "finish")
            )
            if self._outcome([*refusals, *middle[::-1], *endings], backwards=True) is False:
                raise Rejection("another order of the same steps is not paid")

    def _outcome(
        self, plan: Sequence[Step], *, mistake: NearMiss | None = None, backwards: bool = False
    ) -> bool | None:
        """Say whether a plan is paid, or `None` if it cannot be played to its end within the rules."""
        with closing(Attempt(self._world, self._task)) as attempt, suppress(Rejection):
            solver = Solver(attempt, mistake=mistake, backwards=backwards).play(plan)
            return None if solver.broken_rules and not attempt.solved else attempt.solved
        return None

    def _is_paid(self, calls: Sequence[ToolCall], *, if_changed: bool = False) -> bool:
        with closing(Attempt(self._world, self._task)) as attempt:
            _make(attempt, calls)
            return attempt.solved and (not if_changed or bool(attempt.database.changes()))

    def _some(self, calls: Sequence[ToolCall], count: int) -> list[ToolCall]:
        return self._rng.sample(calls, min(len(calls), count))


def _make(attempt: Attempt, calls: Sequence[ToolCall]) -> None:
    for call in calls:
        with suppress(InvalidAction):
            attempt.call(call)


def _respelt(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _respelt(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_respelt(each) for each in value]
    if type(value) is int and abs(value) < 2**53:
        return float(value)
    return int(value) if type(value) is float and value.is_integer() else value
