"""The base class of games in which several seats play one single-agent environment together."""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from gym_agents.core.base import EnvBase
from gym_agents.core.episode import SOLO_SEAT, Ending
from gym_agents.core.errors import InputError, InvalidAction, require_choice, require_count
from gym_agents.core.game import GameOutcome, TextGame
from gym_agents.core.hashing import digest
from gym_agents.envs.team.inner import open_inner
from gym_agents.envs.team.talk import quoted, spoken, tags_in, unattributed

Seats = str | Iterable[str]

_SHARED_BY_FORKS = frozenset({"_inner", "_arguments", "_tasks", "tools", "metadata"})


class Workflow(TextGame):
    """An author names the `seats` and `roles`, and writes `begin`, `play` and `oracle`.

    A seat sees only what it is sent with `tell` and `relay`, once, at its next move. `submit` plays an action
    in the environment, whose tasks, splits, rules, tools, promises and ending are the game's.
    """

    default_env = "SearchQA-v0"
    roles: Mapping[str, str] = {}
    """What each seat is told after the environment's own rules."""
    patience = 10
    """The game is truncated after this many steps in a row with no `submit`."""
    submitted: int
    """How many actions the environment has been given in this episode."""
    _best: str | None

    def __init__(
        self,
        *,
        env: str | None = None,
        env_options: Mapping[str, Any] | None = None,
        split: str = "train",
        max_turns: int | None = None,
        render_mode: str | None = None,
        **forwarded: Any,
    ) -> None:
        """Other options are the environment's. `max_turns` counts the actions submitted to it."""
        common: dict[str, Any] = {"split": split}
        if max_turns is not None:
            require_count("max_turns", max_turns)
            common["max_turns"] = max_turns
        self._max_actions = max_turns
        env = self.default_env if env is None else env
        explicit = {} if env_options is None else env_options
        self._inner = inner = open_inner(type(self), env, forwarded, explicit, common)
        self.splits = inner.declared("splits", self.splits)
        try:
            super().__init__(split=split, max_turns=max_turns, render_mode=render_mode)
        except InputError:
            inner.close()
            raise
        if not self.score_range and (inner_range := inner.declared("score_range")):
            # What `pay` takes from a seat has no known bound.
            self.score_range = (-math.inf, inner_range[1])
        if isinstance(inner.env.unwrapped, EnvBase):
            self.borrow_tasks(inner.env.unwrapped)
        else:
            self.has_splits, self.repeatable = False, inner.declared("repeatable", True)
        self.forkable, self.has_oracle = inner.forkable, inner.has_oracle and type(self).has_oracle
        self.random_ceiling = inner.declared("random_ceiling", self.random_ceiling)

    def begin(self) -> None:
        """Set up an episode's state. By default, show every seat the first observation."""
        self.tell(self.seats, self.observation)

    def play(self, actions: Mapping[str, str]) -> None:
        """Deal with the actions of this step's movers. `InvalidAction` refuses all of them."""
        raise NotImplementedError(f"{type(self).__name__} must define play().")

    @property
    def observation(self) -> str:
        """The environment's latest observation."""
        return unattributed(str(self._inner.observations[SOLO_SEAT]), self.seats)

    @property
    def env_info(self) -> Mapping[str, Any]:
        """The environment's latest `info`."""
        return self._inner.infos[SOLO_SEAT]

    @property
    def env_ended(self) -> bool:
        return self._inner.ending is not None or self.submitted == self._max_actions

    @property
    def env_solved(self) -> bool:
        return self.env_ended and self._inner.succeeded(SOLO_SEAT)

    def env_oracle(self) -> str:
        """Give the action that the environment's own oracle would play now."""
        if self._best is None:
            self._best = self._inner.oracle(SOLO_SEAT)
        return self._best

    def env_noop(self) -> str:
        return self._inner.noop(SOLO_SEAT)

    def tell(self, seats: Seats, text: str) -> None:
        """Show seats the game's own words. For a seat's words, use `relay`."""
        for seat in self._named(seats):
            self._inboxes[seat] += (text,)

    def relay(self, speaker: str, seats: Seats, text: str) -> None:
        """Show seats what another said, with its name on every line."""
        self.tell(seats, quoted(speaker, text, self._tags))

    def submit(self, action: str, *, by: Seats = (), paid: Seats | None = None) -> str:
        """Play an action in the environment, and give the observation, which no seat has been shown.

        Its rewards go to the `paid` seats, by default all. If it is invalid, so is the move of those `by`.
        """
        if self.env_ended:
            raise InputError(f"{type(self).__name__} submitted an action after the end. See env_ended.")
        parts = self._inner.step({SOLO_SEAT: action})[SOLO_SEAT]
        self.submitted, self._idle, self._best = self.submitted + 1, 0, None
        for name, amount in parts.items():
            self.pay(self.seats if paid is None else paid, name, amount)
        if not self.env_info.get("valid", True):
            self.refuse(by, "The action was refused.")
        return self.observation

    def pay(self, seats: Seats, name: str, amount: float) -> None:
        """Add to a named part of the seats' rewards for this step."""
        for seat in self._named(seats):
            self._earned[seat][name] = self._earned[seat].get(name, 0.0) + amount

    def refuse(self, seats: Seats, reason: str) -> None:
        """Mark the seats' moves as invalid. Only they are shown the reason."""
        self._refused.update(dict.fromkeys(self._named(seats), reason))

    def draw(self, seed: int) -> int:
        return seed

    def start(self) -> None:
        self._inner.reset(self.task)
        info = self.env_info
        for label in ("task_id", "task_type", "difficulty"):
            setattr(self, label, info.get(label, getattr(self, label)))
        self.instructions, self.tools = info.get("instructions", ""), info.get("tools", ())
        self.max_turns = self._max_actions or self._inner.declared("max_turns", self.max_turns)
        self._opening = self.observation
        self._tags = tags_in("\n".join([self.instructions, *self.roles.values()]))
        self._inboxes: dict[str, tuple[str, ...]] = dict.fromkeys(self.seats, ())
        self._best = None
        self.submitted = self._idle = 0
        self._open_step()
        self.begin()

    def act(self, actions: Mapping[str, str]) -> GameOutcome:
        self._inboxes.update(dict.fromkeys(actions, ()))
        self._idle += 1
        try:
            self.play({seat: spoken(action) for seat, action in actions.items()})
        except InvalidAction as error:
            self.refuse(actions, str(error))
        outcome = GameOutcome(
            done=self._inner.ending is Ending.TERMINATED,
            success=self.seats if self.env_solved else (),
            rewards=self._earned,
            invalid=self._refused,
        )
        self._open_step()
        return outcome

    def view(self, seat: str) -> str:
        return "\n".join(filter(None, self._inboxes[seat])) or "Nothing new."

    def instructions_for(self, seat: str) -> str:
        return "\n\n".join(filter(None, [self.instructions, self.roles.get(seat)]))

    def out_of_turns(self) -> bool:
        return self.env_ended or self._idle >= self.patience

    def measures(self, seat: str) -> Mapping[str, float]:
        return {**self.env_info.get("measures", {}), "env_turns": self.submitted}

    def artifacts(self, seat: str) -> Mapping[str, str]:
        """What the environment has made, such as a patch, is the work of every seat."""
        return self._inner.artifacts().get(SOLO_SEAT, {})

    def task_key(self) -> str:
        own_key = self._inner.declared("task_key")
        return str(own_key()) if own_key else digest(self._opening)

    def fork(self) -> Self:
        """An author's attributes are copied deeply, so that any plain state is safe."""
        twin = self.shallow_fork()
        shared = {name: value for name, value in vars(self).items() if getattr(twin, name) is value}
        vars(twin).update(copy.deepcopy({name: shared[name] for name in shared.keys() - _SHARED_BY_FORKS}))
        twin._inner = self._inner.fork()
        return twin

    def close(self) -> None:
        self._inner.close()

    def _open_step(self) -> None:
        # With a `task` part of its own, a seat that is not paid gets nothing for the team's success.
        self._earned = {seat: {"task": 0.0} for seat in self.seats}
        self._refused: dict[str, str] = {}

    def _named(self, seats: Seats) -> Sequence[str]:
        names = [seats] if isinstance(seats, str) else list(seats)
        for name in names:
            require_choice("seat", name, self.seats)
        return names
