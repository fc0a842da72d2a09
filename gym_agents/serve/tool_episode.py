"""An episode that is driven from outside, a tool call at a time, and recorded as any other."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from gym_agents.agents.own.task import OVER, Answer
from gym_agents.agents.protocol import Reply, View
from gym_agents.core.actions import ToolCall
from gym_agents.core.episode import SOLO_SEAT, Ending, Episode, Task
from gym_agents.core.errors import InfrastructureError, InputError, describe_error, require_count
from gym_agents.rollout.host import Host
from gym_agents.rollout.job import Job
from gym_agents.rollout.loop import Rollout
from gym_agents.serve.limits import ServerLimits
from gym_agents.serve.offer import Offer


@dataclass(frozen=True, slots=True)
class _Caller:
    """The agent of one turn, whose reply has already arrived."""

    reply: str

    async def act(self, view: View) -> Reply:
        return Reply(self.reply)

    async def close(self) -> None:
        """It holds nothing."""


def require_tools(offer: Offer) -> None:
    if not offer.is_tools_only:
        raise InputError(
            f"MCP serves a world that is played by tool calls alone, such as ToolWorld-v0. {offer.name} is "
            "not one: serve it over OpenEnv."
        )


class ToolEpisode:
    """Its environment is closed as soon as it ends, and `record` is then set."""

    def __init__(self, offer: Offer, rollout: Rollout, host: Host, limits: ServerLimits) -> None:
        self._offer, self._rollout, self._host, self._limits = offer, rollout, host, limits
        info = rollout.match.infos[SOLO_SEAT]
        self.name, self.tools = offer.name, info["tools"]
        self.instructions, self.request = info.get("instructions", ""), rollout.match.observations[SOLO_SEAT]
        self.record: Episode | None = None
        self.on_end: list[Callable[[Episode], object]] = []
        self._failure = ""
        """What the agent is told of a failure. The record has the cause."""
        self._turn = asyncio.Lock()
        self._watch: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, offer: Offer, seed: int, attempt: int, limits: ServerLimits) -> Self:
        require_count("The seed", seed, minimum=0)
        host, match, split = offer.host(), None, offer.default_split
        job = Job(Task(offer.env, offer.options, split, seed), f"{split}-{seed}", attempt)
        try:
            match = await host.run(lambda: offer.make(split))
            rollout = Rollout(job, match, host)
            await rollout.start()
        except BaseException:
            if match is not None:
                await host.run(match.close)
            host.close()
            raise
        return cls(offer, rollout, host, limits)

    async def call(self, call: ToolCall) -> Answer:
        """Play a call. Calls that arrive together take turns, and one that has begun is never cut short."""
        return await asyncio.shield(self._call(call))

    async def end(self, error: str | None = None) -> Episode:
        """Give the record. An episode that is still running ends here, as truncated or as lost to `error`."""
        async with self._turn:
            return self.record or await self._end(error)

    async def _call(self, call: ToolCall) -> Answer:
        async with self._turn:
            if self.record and not self.record.scored:
                raise InfrastructureError(self._failure or self.record.error)
            if self.record:
                return Answer(OVER, is_error=True)
            self._stop_watching()
            rollout, match = self._rollout, self._rollout.match
            try:
                await rollout.advance(_Caller(str(call)))
                if not math.isfinite(reward := rollout.turns[-1].reward):
                    raise InfrastructureError(f"It paid a reward of {reward}.")
            except Exception as error:
                self._failure = self._offer.explain(error)
                await self._end(describe_error(error))
                raise InfrastructureError(self._failure) from None
            text = match.observations[SOLO_SEAT]
            if not rollout.ended:
                self._watch = asyncio.create_task(self._expire())
            elif (await self._end(None)).ending is Ending.TRUNCATED:
                text = f"{text}\n\nThat was the last turn. {OVER}"
            return Answer(text, is_error=not rollout.turns[-1].valid)

    async def _expire(self) -> None:
        """Silence may be a dead model server as well as a slow agent, so it is not scored."""
        await asyncio.sleep(self._limits.idle_seconds)
        async with self._turn:
            self._watch = None
            await self._end(f"No call came for {self._limits.idle_seconds:g} s, so the episode was dropped.")

    def _stop_watching(self) -> None:
        if self._watch is not None:
            self._watch.cancel()
            self._watch = None

    async def _end(self, error: str | None) -> Episode:
        self._stop_watching()
        record = self.record = self._rollout.episode(error)
        try:
            await self._rollout.close()
        except Exception as failure:
            self._offer.explain(failure)
        self._host.close()
        for callback in self.on_end:
            callback(record)
        return record
