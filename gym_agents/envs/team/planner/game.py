"""`PlannerExecutor-v0`."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from gym_agents.core.errors import InvalidAction, require_count
from gym_agents.core.seating import find_seat
from gym_agents.envs.team.workflow import Workflow

PLANNER = "planner_0"

_DONE = "<report>Done.</report>"
_ADDRESS = re.compile(r"[*`]*executor[_ ]?([0-9]+)[*`]*\s*:(?:\*\*)?(.*)", re.DOTALL | re.IGNORECASE)
_PLANNER_ROLE = (
    "You are the planner, and take no such action yourself. Reply with one subgoal for one executor, as in "
    "`executor_0: subgoal`. The executors are: {executors}. Each knows the rules above, but sees only "
    "{sees}, so say all else that it needs. It takes up to {steps} actions, and then you get its report and "
    "the latest observation. A line that begins with an executor's name is only its talk."
)
_EXECUTOR_ROLE = (
    "You are {seat}. The planner gives you a subgoal, in lines that begin with its name. Work on it with up "
    "to {steps} actions, one a reply. To hand back, reply with only <report>what the planner should "
    "know</report>. The planner sees your report and the latest observation, and not your actions."
)


class PlannerExecutor(Workflow):
    """One seat moves at a time: the planner, and then the executor that it named, until that one reports."""

    default_env = "Household-v0"

    def __init__(
        self, *, executors: int = 1, subgoal_turns: int = 5, show_observation: bool = True, **options: Any
    ) -> None:
        require_count("executors", executors)
        require_count("subgoal_turns", subgoal_turns)
        self._executors = tuple(f"executor_{number}" for number in range(executors))
        self._subgoal_turns, self._show_observation = subgoal_turns, show_observation
        self.seats = (PLANNER, *self._executors)
        latest = ", the latest observation" if show_observation else ""
        sees = f"its subgoals{latest} and the results of its own actions"
        planner = _PLANNER_ROLE.format(executors=", ".join(self._executors), sees=sees, steps=subgoal_turns)
        self.roles = {PLANNER: planner} | {
            seat: _EXECUTOR_ROLE.format(seat=seat, steps=subgoal_turns) for seat in self._executors
        }
        super().__init__(**options)

    def begin(self) -> None:
        self._mover, self._subgoal, self._actions_left = PLANNER, "", 0
        self._subgoals: Counter[str] = Counter()
        self._last_shown: dict[str, int] = {}
        self._show_latest(PLANNER)

    def movers(self) -> Sequence[str]:
        return [self._mover]

    def instructions_for(self, seat: str) -> str:
        """The planner reads about the tools, and is not offered them to call."""
        rules = super().instructions_for(seat)
        if seat != PLANNER or not self.tools:
            return rules
        return "\n".join([rules, "The executors' tools:", *map(json.dumps, self.tools)])

    def tools_for(self, seat: str) -> Sequence[dict[str, Any]]:
        return () if seat == PLANNER else self.tools

    def choices(self, seat: str) -> Sequence[str] | None:
        if seat == PLANNER or seat != self._mover or "choices" not in self.env_info:
            return None
        return [*self.env_info["choices"], _DONE] if self._actions_left else [_DONE]

    def visible_state(self, seat: str) -> object:
        is_at_work = seat == self._mover != PLANNER
        return repr([self._subgoal if is_at_work else None, self.view(seat)])

    def play(self, actions: Mapping[str, str]) -> None:
        [(seat, action)] = actions.items()
        if seat == PLANNER:
            self._assign(action)
        elif action.startswith("<report>") or not self._actions_left:
            self._report(seat, action.removeprefix("<report>").removesuffix("</report>").strip())
        elif "<report>" in action and action.endswith("</report>"):
            raise InvalidAction("Reply with one action, or with only <report>...</report>.")
        else:
            self._execute(seat, action)

    def oracle(self, seat: str) -> str:
        """A subgoal is one action, so the planner sees every observation and an executor needs none."""
        if find_seat(seat, self.seats) == PLANNER:
            executor = self._executors[self._subgoals.total() % len(self._executors)]
            return f"{executor}: {self.env_oracle()}"
        return self._subgoal if self._actions_left == self._subgoal_turns else _DONE

    def noop(self, seat: str) -> str:
        return "" if seat == PLANNER else self.env_noop()

    def measures(self, seat: str) -> Mapping[str, float]:
        subgoals = self._subgoals.total() if seat == PLANNER else self._subgoals[seat]
        return {**super().measures(seat), "subgoals": subgoals}

    def _assign(self, action: str) -> None:
        addressed = _ADDRESS.fullmatch(action)
        if addressed:
            executor, subgoal = f"executor_{addressed[1]}", addressed[2].strip()
        else:
            executor = self._executors[0] if len(self._executors) == 1 else ""
            subgoal = action
        if executor not in self._executors or not subgoal:
            raise InvalidAction(
                f"Reply as in `executor_0: subgoal`. The executors are: {', '.join(self._executors)}."
            )
        if addressed and any(_ADDRESS.match(line.strip()) for line in subgoal.splitlines()):
            raise InvalidAction("Give one subgoal to one executor. The next can follow its report.")
        self._mover, self._subgoal, self._actions_left = executor, subgoal, self._subgoal_turns
        self._subgoals[executor] += 1
        if self._show_observation:
            self._show_latest(executor)
        self.relay(PLANNER, executor, subgoal)

    def _execute(self, seat: str, action: str) -> None:
        self.submit(action, by=seat)
        self._actions_left -= 1
        self._show_latest(seat)
        if self.env_ended:
            self._show_latest(PLANNER)
        elif not self._actions_left:
            self.tell(seat, "You have no actions left for this subgoal. Reply with your report.")

    def _report(self, seat: str, report: str) -> None:
        self._mover = PLANNER
        self.relay(seat, PLANNER, report)
        if not report:
            self.tell(PLANNER, "There is no report.")
        self._show_latest(PLANNER)

    def _show_latest(self, seat: str) -> None:
        if self._last_shown.get(seat) != self.submitted:
            self._last_shown[seat] = self.submitted
            self.tell(seat, self.observation)
