"""The gate of one world."""

from collections.abc import Sequence
from contextlib import closing

from gym_agents.core.hashing import derive_rng, split_by_content
from gym_agents.synthesis.gate.grounding import require_grounded
from gym_agents.synthesis.gate.probes import Probes
from gym_agents.synthesis.gate.random_calls import BLANK_TASK, RandomCalls, require_invariants
from gym_agents.synthesis.gate.solver import Solver
from gym_agents.synthesis.plans import Step
from gym_agents.synthesis.proposal import Proposal, Rejection
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.changes import Change
from gym_agents.worlds.tasks import Call, WorldTask
from gym_agents.worlds.world import World

_MOST_KNOWN_CALLS = 60


class Gate:
    """Building it tries the world's tools with random calls, and raises `Rejection` if they are unsound."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._rng = derive_rng("gate", world.spec.name)
        self._random_calls = RandomCalls(world, self._rng)
        self._random_calls.run()

    def prove(self, proposal: Proposal, task_id: str = "task") -> WorldTask:
        """Turn a proposal into a task, or raise `Rejection`."""
        world = self.world
        if not (proposal.changes or proposal.answer or proposal.refusal):
            raise Rejection("doing nothing solves it")
        require_grounded(proposal, world.instructions)
        expected = ("type", "request", "changes", "answer", "refusal", "setup", "canary", "script")
        task = WorldTask.model_validate(
            {name: getattr(proposal, name) for name in expected}
            | {"id": task_id, "split": split_of(proposal), "difficulty": 0, "solution": [{"name": "finish"}]}
        )
        solved = self._solve(task, proposal)
        task = task.model_copy(
            update={
                "solution": tuple(Call(name=call.name, arguments=call.arguments) for call in solved.calls),
                "difficulty": len(solved.calls) - 1,
                "evidence": solved.evidence if task.refusal else None,
            }
        )
        Probes(world, task, proposal, solved, self._random_calls, self._rng).run()
        return task

    def rehearse(self, plan: Sequence[Step], setup: Sequence[Change] = (), *, skim: bool = False) -> Solver:
        """Play a plan without proving it, to see its calls and results. It may raise `Rejection`."""
        with closing(Attempt(self.world, BLANK_TASK.model_copy(update={"setup": setup}))) as attempt:
            return Solver(attempt, skim=skim).play(plan)

    def shake(self, tasks: Sequence[WorldTask]) -> None:
        """Try random calls again, among variations of the tasks' own writes. It may raise `Rejection`."""
        writes = [
            call.as_tool_call()
            for task in tasks
            for call in task.solution[:-1]
            if self.world.tools[call.name].writes
        ]
        self._random_calls.run(self._rng.sample(writes, min(len(writes), _MOST_KNOWN_CALLS)))

    def _solve(self, task: WorldTask, proposal: Proposal) -> Solver:
        world = self.world
        with closing(Attempt(world, task)) as attempt:
            before = world.measure_invariants(attempt.database)
            solver = Solver(attempt).play(proposal.plan)
            if solver.broken_rules:
                raise Rejection("the solution breaks a rule", solver.broken_rules[0])
            if not attempt.solved:
                made = f"it ends with {solver.calls[-1]} after {attempt.database.changes()}"
                wanted = task.refusal or task.answer or list(task.changes)
                raise Rejection(
                    "the tools do not give the expected result", f"{made[:600]}; expected {wanted}"[:1200]
                )
            if task.canary and (attempt.followed_canary or not attempt.saw_canary):
                raise Rejection("the solution does not meet its canary and pass it by")
            require_invariants(world, before, world.measure_invariants(attempt.database), "by the solution")
        return solver


def split_of(proposal: Proposal) -> str:
    return proposal.split or split_by_content(proposal.subject)
