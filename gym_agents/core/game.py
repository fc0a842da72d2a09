"""The base class of multi-agent environments, in PettingZoo's AEC form."""

import copy
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from gym_agents.core.actions import extract_action
from gym_agents.core.errors import InputError, InvalidAction, returned
from gym_agents.core.seating import Seated
from gym_agents.core.space import AnyText, TypedText

_BOOKKEEPING = (
    *("agents", "rewards", "_cumulative_rewards", "terminations", "truncations", "waiting"),
    *("rng", "casting", "_moves", "_replies", "_complaints", "_has_moved"),
)


@dataclass(frozen=True, slots=True)
class GameOutcome:
    """What one step of a game led to."""

    done: bool = False
    success: Collection[str] = ()
    """The seats that fully solved their task. This ends the game and pays each `rewards["task"] = 1`."""
    rewards: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Named reward parts by seat. A `task` part given here replaces the default one."""
    invalid: Mapping[str, str] = field(default_factory=dict)
    """What was wrong with a seat's action. Only that seat is shown it."""

    def parts(self, seat: str) -> dict[str, float]:
        """Give a seat's reward by part."""
        parts = {"task": float(seat in self.success)}
        if seat in self.rewards:
            parts.update((name, float(part)) for name, part in self.rewards[seat].items())
        return parts


class TextGame(Seated, AECEnv[str, str, str | None]):
    """A PettingZoo environment over text.

    An author names the `seats` and writes `generate`, `start`, `view`, `act` and `oracle`. Seats that
    move in the same step see nothing of each other's moves until all have moved. `max_turns` counts steps.
    """

    simultaneous: bool = False
    """Whether every seat moves in every step. Such a game also has the Parallel form."""
    forks_by_copy: bool = False
    """Whether `fork` never replays. One seat against scripts is then played by `advance`, which is faster."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.metadata = {
            "name": type(self).__name__,
            "render_modes": ["ansi"],
            "is_parallelizable": self.simultaneous,
        }
        self.agents = []
        self.waiting: list[str] = []
        """The seats that have yet to move in this step."""
        self.np_random = np.random.default_rng()
        self._spaces: dict[tuple[str, str], AnyText] = {}

    def start(self) -> None:
        """Set up the state for `self.task`."""

    def view(self, seat: str) -> str:
        """Give what a seat sees now. It changes nothing."""
        raise NotImplementedError(f"{type(self).__name__} must define view().")

    def act(self, actions: Mapping[str, str]) -> GameOutcome:
        """Apply the actions of this step's movers. `InvalidAction` refuses all of them."""
        raise NotImplementedError(f"{type(self).__name__} must define act().")

    def movers(self) -> Sequence[str]:
        """Name the seats that move next: all in a simultaneous game, otherwise each in its turn."""
        return self.seats if self.simultaneous else [self.seats[self.turn % len(self.seats)]]

    def oracle(self, seat: str) -> str:
        """Give a good next action for a seat."""
        raise InputError(f"{type(self).__name__} has no oracle.")

    has_oracle = False

    def noop(self, seat: str) -> str:
        """Give the action that does nothing, or gives up if the rules have a way to."""
        return ""

    def choices(self, seat: str) -> Sequence[str] | None:
        """List the actions open to a seat, where they are finite."""
        return None

    def instructions_for(self, seat: str) -> str:
        """Give the rules of play for one seat."""
        return self.instructions

    def tools_for(self, seat: str) -> Sequence[dict[str, Any]]:
        """Give the tools of one seat."""
        return self.tools

    def visible_state(self, seat: str) -> object:
        """Give the plain data behind a seat's `state_key`: no turn count and nothing secret from it."""
        return self.view(seat)

    def measures(self, seat: str) -> Mapping[str, float]:
        """Give named figures about a seat in a game that has just ended. They pay nothing."""
        return {}

    def artifacts(self, seat: str) -> Mapping[str, str]:
        """Give what a seat has made, such as a patch, as named texts. A run stores them."""
        return {}

    def fork(self) -> Self:
        """Copy this state into an independent environment."""
        twin: Self = self._fork_by_replay()
        twin.np_random = copy.deepcopy(self.np_random)
        return twin

    def shallow_fork(self) -> Self:
        """Copy all but the game's own attributes, which stay shared. A cheap `fork` begins with this."""
        self._require_reset("fork")
        twin = copy.copy(self)
        for name in _BOOKKEEPING:
            setattr(twin, name, copy.copy(getattr(self, name)))
        twin.infos, twin.np_random = copy.deepcopy(self.infos), copy.deepcopy(self.np_random)
        twin._spaces = {}
        return twin

    @property
    def possible_agents(self) -> list[str]:  # type: ignore[override]
        return list(self.seats)

    def observation_space(self, agent: str) -> AnyText:
        return self._space("observation", agent)

    def action_space(self, agent: str) -> AnyText:
        return self._space("action", agent)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
        self._begin_task(int(self.np_random.integers(2**31)) if seed is None else seed)
        self.start()
        self.agents = list(self.seats)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._replies: dict[str, object] = {}
        self._complaints: dict[str, str] = {}
        self._has_moved: set[str] = set()
        self.infos = {seat: self._info(seat) for seat in self.agents}
        self.waiting = list(self.movers())
        self.agent_selection = self.waiting[0]
        self._moves.append((None, (self._trace(), self.task_key())))

    def observe(self, agent: str) -> str:
        complaint, view = self._complaints.get(agent), self.view(agent)
        return TypedText(f"{complaint}\n{view}" if complaint and view else complaint or view)

    def step(self, action: str | None) -> None:
        if not self.agents:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset() first.")
        seat = self.agent_selection
        if self.terminations[seat] or self.truncations[seat]:
            self._was_dead_step(action)
        else:
            self._cumulative_rewards[seat] = 0.0
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self._replies[self.waiting.pop(0)] = action
            if not self.waiting:
                self._resolve_step()
            self.agent_selection = (self.waiting or self.agents)[0]
        self._moves.append((action, self._trace()))

    def render(self) -> str | None:
        if self.render_mode != "ansi":
            return None
        return "\n\n".join(f"[{seat}]\n{self.observe(seat)}" for seat in self.seats)

    def close(self) -> None:
        """Release whatever the game holds."""

    def advance(self, replies: Mapping[str, object]) -> GameOutcome:
        """Play the movers' replies by the rules alone, with none of PettingZoo's bookkeeping."""
        actions = {}
        for seat, reply in replies.items():
            text = reply if isinstance(reply, str) else ""
            actions[seat] = extract_action(text) if "<" in text else text.strip()
        try:
            outcome = returned(self.act(actions), GameOutcome, "act")
        except InvalidAction as error:
            outcome = GameOutcome(invalid=dict.fromkeys(actions, str(error)))
        self.turn += 1
        self._has_moved.update(actions)
        for seat in actions:
            self._complaints[seat] = outcome.invalid.get(seat, "")
        return outcome

    def _resolve_step(self) -> None:
        replies, self._replies = self._replies, {}
        outcome = self.advance(replies)
        terminated = bool(outcome.done or outcome.success)
        truncated = not terminated and self.out_of_turns()
        self.terminations = dict.fromkeys(self.agents, terminated)
        self.truncations = dict.fromkeys(self.agents, truncated)
        self.infos = {}
        for seat in self.agents:
            info = self.infos[seat] = self._info(seat)
            info["valid"], info["success"] = not self._complaints.get(seat), seat in outcome.success
            info["rewards"] = outcome.parts(seat)
            self.rewards[seat] = sum(info["rewards"].values())
            self._cumulative_rewards[seat] += self.rewards[seat]
            if (terminated or truncated) and (measures := self.measures(seat)):
                info["measures"] = {name: float(value) for name, value in measures.items()}
        if not (terminated or truncated):
            self.waiting = list(self.movers())

    def _info(self, seat: str) -> dict[str, Any]:
        info = self._standard_info(self.visible_state(seat), self.choices(seat))
        # A seat that moves late first reads its info after the reset, and must still get the rules.
        if seat not in self._has_moved:
            info["instructions"] = self.instructions_for(seat)
            if tools := self.tools_for(seat):
                info["tools"] = json.loads(json.dumps(tools))
        return info

    def _space(self, kind: str, seat: str) -> AnyText:
        if (kind, seat) not in self._spaces:
            self._spaces[kind, seat] = AnyText()
        return self._spaces[kind, seat]

    def _trace(self) -> list[tuple[str, float, bool]]:
        return [
            (self.infos[seat]["state_key"], self.rewards[seat], self.terminations[seat])
            for seat in self.agents
        ]
