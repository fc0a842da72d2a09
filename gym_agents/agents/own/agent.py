"""Seats a user's function or class, and settles what its failures count as."""

import logging
import time
import traceback
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gym_agents.agents.options import without_secrets
from gym_agents.agents.own.shape import Shape
from gym_agents.agents.own.sitting import LoopSitting, Sitting
from gym_agents.agents.own.task import Answer, EpisodeOver
from gym_agents.agents.protocol import CRASH, Reply, View
from gym_agents.core.episode import Episode
from gym_agents.core.errors import ContextOverflow, InfrastructureError, InputError

_log = logging.getLogger("gym_agents.agents")


class OwnAgent:
    """An agent that crashes plays on as `noop` and is scored.

    Dropping the episode would let an agent raise its rate by crashing on hard tasks, and ending it would
    spare the agent a game's penalties. Doing nothing was open to it anyway, so a crash gains it nothing.
    """

    def __init__(self, shape: Shape, options: Mapping[str, Any], timeout: float) -> None:
        self._shape, self._options, self._timeout = shape, options, timeout
        self._sittings: dict[tuple[str, str], Sitting] = {}
        self._has_warned = False

    async def act(self, view: View) -> Reply:
        sitting, started = self._sitting(view), time.perf_counter()
        if sitting.has_left:
            return Reply(await view.noop())
        returned = await sitting.reply(view)
        extras: dict[str, Any] = {"seconds": round(time.perf_counter() - started, 6)}
        if returned.error:
            error = _sole(returned.error)
            if isinstance(error, ContextOverflow | InfrastructureError | InputError):
                raise type(error)(without_secrets(str(error))) from error
            self._warn(error, f"The agent crashed in episode {view.episode}, which is still scored.")
            sitting.has_left, extras[CRASH] = True, without_secrets(_describe(error))
        reply: Reply = returned.value or Reply(await view.noop())
        return replace(reply, extras={**extras, **reply.extras})

    async def release(self, episode: Episode) -> None:
        """Tell the agent that an episode is over. The runner calls this once the episode is recorded."""
        for name, seat in episode.seats.items():
            if not (sitting := self._sittings.pop((episode.id, name), None)):
                continue
            moves = [turn for turn in episode.turns if turn.seat == name and turn.action is not None]
            last = Answer(seat.final_observation, not moves[-1].valid) if moves and episode.scored else None
            try:
                error = await sitting.leave(last)
            finally:
                sitting.abandon()
            if error and not isinstance(_sole(error), EpisodeOver):
                self._warn(
                    error, f"The agent raised after the end of episode {episode.id}. The grade stands."
                )

    async def close(self) -> None:
        while self._sittings:
            self._sittings.popitem()[1].abandon()

    def _sitting(self, view: View) -> Sitting:
        key = view.episode, view.seat
        # An episode whose worker died begins again under the same id.
        if key in self._sittings and not view.history:
            self._sittings.pop(key).abandon()
        if key not in self._sittings:
            if view.history and (self._shape.making or self._shape.owns_loop):
                raise InputError(
                    "A class, or an agent with its own loop, must play its episode from the start. For a "
                    "fork or for as_opponent, use a function, which can read `history`."
                )
            kind = LoopSitting if self._shape.owns_loop else Sitting
            self._sittings[key] = kind(self._shape, self._options, self._timeout)
        return self._sittings[key]

    def _warn(self, error: BaseException, message: str) -> None:
        """Show one traceback, at once, since a typo would otherwise pass for a weak agent until the end."""
        if not self._has_warned:
            self._has_warned = True
            frames = "".join(traceback.format_list(_own_frames(error)))
            _log.warning("%s\n%s", message, without_secrets(f"{frames}{type(error).__name__}: {error}"))


def _sole(error: BaseException) -> BaseException:
    """Task groups, such as the MCP client's, wrap whatever is raised inside them."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def _own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent]


def _describe(error: BaseException) -> str:
    places = [f" ({Path(frame.filename).name}, line {frame.lineno})" for frame in _own_frames(error)[-1:]]
    return f"{type(error).__name__}: {error}{''.join(places)}"
