"""One seat of a game against the other seats' scripts, as a Gymnasium environment."""

import copy
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.episode import SOLO_SEAT, Ending
from gym_agents.core.errors import InputError, require_choice
from gym_agents.core.game import TextGame
from gym_agents.core.match import Match, RewardsBySeat
from gym_agents.core.registry import make
from gym_agents.core.seating import find_seat

Opponent = str | Callable[[str, dict[str, Any]], str]
"""A script's name, `oracle`, or a function from an observation and its `info` to a reply."""


class _DirectMatch(Match):
    """Follows one seat alone, and so builds no observation or `info` for seats that scripts play."""

    def __init__(self, game: TextGame, seat: str) -> None:
        super().__init__(game)
        self._seat = seat

    def reset(self, seed: int) -> None:
        self.env.reset(seed=seed)
        self.observations, self.infos = {self._seat: self.env.observe(self._seat)}, {self._seat: {}}
        self.movers, self.ending = tuple(self.env.waiting), None

    def step(self, replies: Mapping[str, str]) -> RewardsBySeat:
        game, seat = self.env, self._seat
        outcome = game.advance(replies)
        if outcome.done or outcome.success:
            self.ending = Ending.TERMINATED
        elif game.out_of_turns():
            self.ending = Ending.TRUNCATED
        self.movers = () if self.ending else tuple(game.movers())
        self.infos = {seat: {"valid": not outcome.invalid.get(seat), "success": seat in outcome.success}}
        if self.ending or seat in self.movers:
            self.observations = {seat: game.observe(seat)}
        return {seat: outcome.parts(seat)}


class OneSeat(TextEnv):
    """Each step plays the seat's reply, and then the other seats until it is to move again.

    A function's replies are kept in `opponent_replies`. A fork does not ask for them again, and
    `reset(seed=..., options={"opponent_replies": ...})` plays them back, with or without the function.
    """

    others_moved_last = False
    """Whether another seat replied after this one in the latest step, and so brought about any ending."""

    def __init__(
        self,
        game: str,
        /,
        seat: str | None = None,
        opponent: Opponent | None = None,
        render_mode: str | None = None,
        **forwarded: Any,
    ) -> None:
        self._match = Match.of(make(game, **forwarded))
        if not isinstance(self.game, TextGame):
            raise InputError(f"{game} is not a TextGame, so it has no seat to take.")
        self.splits = self.game.splits
        super().__init__(split=self.game.split, max_turns=self.game.max_turns, render_mode=render_mode)
        self.borrow_tasks(self.game)
        self.random_ceiling = self.game.random_ceiling
        leads = [each for each in self.game.seats if each not in self.game.supporting_seats]
        if seat is None and len(leads) != 1:
            raise InputError(f"Name the seat to play too: seat= one of {', '.join(self.game.seats)}.")
        self.seat = leads[0] if seat is None else find_seat(seat, self.game.seats)
        self._opponent = opponent
        self._seat_the_others()
        if self.game.forks_by_copy and not callable(opponent):
            self._match = _DirectMatch(self.game, self.seat)
        self._to_replay: Sequence[str] = ()
        self._asked: list[tuple[str, str, str]] = []

    @property
    def game(self) -> TextGame:
        game: TextGame = self._match.env
        return game

    @property
    def opponent_replies(self) -> list[str]:
        """What the `opponent` function has replied in this episode."""
        return [reply for _, _, reply in self._asked]

    @property
    def scripts(self) -> Mapping[str, Sequence[str]]:
        """The scripts that this seat can itself follow, under its name as the only seat."""
        return {SOLO_SEAT: self.game.scripts[self.seat]} if self.seat in self.game.scripts else {}

    @property
    def casting(self) -> Mapping[str, str]:
        return {SOLO_SEAT: self.game.casting[self.seat]} if self.seat in self.game.casting else {}

    def cast(self, seat: str, name: str) -> None:
        find_seat(seat, [SOLO_SEAT])
        self.game.cast(self.seat, name)

    def script(self) -> str:
        return self.game.script(self.seat)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        replies = (options or {}).get("opponent_replies", ())
        if not isinstance(replies, list | tuple) or not all(isinstance(each, str) for each in replies):
            raise InputError("opponent_replies must be a list of texts.")
        self._to_replay = tuple(replies)
        return super().reset(seed=seed, options=options)

    def start(self) -> str:
        game = self.game
        self._match.reset(self.task)
        self._asked = []
        self._earned: dict[str, float] = {}
        self.instructions, self.tools = game.instructions_for(self.seat), game.tools_for(self.seat)
        self.task_id, self.task_type, self.difficulty = game.task_id, game.task_type, game.difficulty
        self.max_turns = game.max_turns
        self._play_the_others()
        return str(self._match.observations[self.seat])

    def oracle(self) -> str:
        return self._match.oracle(self.seat)

    def noop(self) -> str:
        return self._match.noop(self.seat)

    def choices(self) -> Sequence[str] | None:
        return self.game.choices(self.seat)

    def visible_state(self) -> object:
        return self.game.visible_state(self.seat)

    def measures(self) -> Mapping[str, float]:
        return self.game.measures(self.seat)

    def artifacts(self) -> Mapping[str, str]:
        asked = {"opponent_replies": json.dumps(self.opponent_replies)} if self._asked else {}
        return {**self.game.artifacts(self.seat), **asked}

    def task_key(self) -> str:
        return self.game.task_key()

    def out_of_turns(self) -> bool:
        return self._match.ending is Ending.TRUNCATED

    def fork(self) -> Self:
        twin = self.shallow_fork()
        twin._match = self._match.fork()
        twin._asked, twin._earned = list(self._asked), dict(self._earned)
        return twin

    def close(self) -> None:
        self._match.close()

    def _outcome_of(self, reply: object) -> Outcome:
        """The game gets the reply whole, and reads it as it reads any seat's."""
        match, valid = self._match, True
        # The others may have ended the game before this seat's first move.
        if match.ending is None:
            self._step(reply)
            valid = match.infos[self.seat]["valid"]
            self._play_the_others()
        earned, self._earned = self._earned, {}
        is_over = match.ending is Ending.TERMINATED
        return Outcome(str(match.observations[self.seat]), match.succeeded(self.seat), is_over, valid, earned)

    def _play_the_others(self) -> None:
        while self._match.ending is None and self.seat not in self._match.movers:
            self._step(None)

    def _step(self, reply: Any) -> None:
        replies = {}
        for seat in self._match.movers:
            replies[seat] = reply if seat == self.seat else self._reply_of(seat)
        self.others_moved_last = self.seat not in replies
        for name, part in self._match.step(replies).get(self.seat, {}).items():
            self._earned[name] = self._earned.get(name, 0.0) + part

    def _reply_of(self, seat: str) -> str:
        game = self.game
        if len(self._asked) < len(self._to_replay):
            observation, reply = str(game.observe(seat)), self._to_replay[len(self._asked)]
        elif not callable(self._opponent):
            has_script = seat in game.scripts and self._opponent != "oracle"
            return game.script(seat) if has_script else game.oracle(seat)
        else:
            observation = str(game.observe(seat))
            history = [(seen, said) for mover, seen, said in self._asked if mover == seat]
            briefing = {"instructions": game.instructions_for(seat), "tools": list(game.tools_for(seat))}
            info = copy.deepcopy(self._match.infos[seat] | briefing) | {"seat": seat, "history": history}
            reply = self._opponent(observation, info)
        if not isinstance(reply, str):
            raise InputError(f"The opponent must return text, not {type(reply).__name__}.")
        self._asked.append((seat, observation, reply))
        return reply

    def _seat_the_others(self) -> None:
        game, opponent = self.game, self._opponent
        if callable(opponent):
            return
        others = [seat for seat in game.seats if seat != self.seat]
        names = [name for seat in others for name in game.scripts.get(seat, ())]
        if opponent is not None:
            require_choice("opponent", opponent, {"oracle", *names})
        for seat in others:
            if opponent in game.scripts.get(seat, ()):
                if game.casting.get(seat, opponent) != opponent:
                    raise InputError(f"{seat} cannot follow both {game.casting[seat]!r} and {opponent!r}.")
                game.cast(seat, str(opponent))
            elif not game.has_oracle and (opponent == "oracle" or seat not in game.scripts):
                raise InputError(f"Nothing plays {seat}: the game has no oracle. Give opponent= a function.")
