"""One connection's environment. All that a client can do to it, or learn of it, is in this file."""

import math
import secrets
import uuid
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from gym_agents.core.episode import SOLO_SEAT, Ending
from gym_agents.core.errors import InfrastructureError
from gym_agents.core.match import Match
from gym_agents.serve.messages import BRIEFING, Code, Refusal, frame, read_action, read_reset
from gym_agents.serve.offer import Offer

Payload = dict[str, Any]
Result = TypeVar("Result")


class Table:
    """Answers a client's messages. The environment is made at the first reset, and again after a failure."""

    def __init__(self, offer: Offer) -> None:
        self._offer, self._host = offer, offer.host()
        self._match: Match | None = None
        self._split = offer.default_split
        self._play: _Solo | None = None
        self._episode_id: str | None = None
        self._steps = 0

    async def answer(self, kind: str, data: Payload) -> str:
        """Give the frame that answers a message, or raise `Refusal`."""
        if kind == "state":
            return frame("state", {"episode_id": self._episode_id, "step_count": self._steps})
        if kind == "reset":
            return await self._reset(data)
        play, reply = self._play, read_action(data)
        if play is None or play.match.ending is not None:
            raise Refusal(Code.SESSION_ERROR, "No episode is running on this connection. Send reset first.")
        self._steps += 1
        return await self._guarded(lambda: frame("observation", play.step(reply)))

    async def close(self) -> None:
        try:
            await self._host.run(self._discard)
        finally:
            self._host.close()

    async def _reset(self, data: Payload) -> str:
        offer, reset = self._offer, read_reset(data)
        split = reset.split if reset.split is not None and offer.has_splits else offer.default_split
        if split not in offer.num_tasks:
            raise Refusal(Code.VALIDATION_ERROR, f"This server has only: {', '.join(offer.num_tasks)}.")
        if self._match is None or split != self._split:
            await self._host.run(self._discard)
            self._match, self._split = (
                await self._guarded(lambda: offer.make(split), Code.FACTORY_ERROR),
                split,
            )
        play = self._play = _Seats(self._match, offer.seats) if offer.is_game else _Solo(self._match)
        seed = secrets.randbelow(2**31) if reset.seed is None else reset.seed
        self._episode_id, self._steps = reset.episode_id or uuid.uuid4().hex, 0
        return await self._guarded(lambda: frame("observation", play.reset(seed)))

    async def _guarded(self, work: Callable[[], Result], code: Code = Code.EXECUTION_ERROR) -> Result:
        try:
            return await self._host.run(work)
        except Exception as error:
            # What is left of the environment cannot be trusted with another episode.
            await self._host.run(self._discard)
            raise Refusal(code, self._offer.explain(error)) from None

    def _discard(self) -> None:
        match, self._match, self._play = self._match, None, None
        if match is not None:
            try:
                match.close()
            except Exception as error:
                self._offer.explain(error)


class _Solo:
    """An episode of a Gymnasium environment, as payloads."""

    def __init__(self, match: Match) -> None:
        self.match = match

    def reset(self, seed: int) -> Payload:
        self.match.reset(seed)
        return self._payload(SOLO_SEAT, self.match.infos[SOLO_SEAT], None)

    def step(self, reply: str) -> Payload:
        parts = self.match.step({SOLO_SEAT: reply})[SOLO_SEAT]
        return self._payload(SOLO_SEAT, self.match.infos[SOLO_SEAT], _total(parts))

    def _payload(self, seat: str, info: Mapping[str, Any], reward: float | None) -> Payload:
        match, rest = self.match, dict(info)
        briefing = {name: rest.pop(name) for name in BRIEFING if name in rest}
        return {
            "observation": briefing | {"text": match.observations[seat]},
            "reward": reward,
            "done": match.ending is not None,
            "metadata": {"truncated": match.ending is Ending.TRUNCATED, "info": rest},
        }


class _Seats(_Solo):
    """An episode of a game. A step is one seat's reply, and supporting seats are played here, unseen."""

    def __init__(self, match: Match, seats: list[str]) -> None:
        super().__init__(match)
        self._seats, self._seat = seats, seats[0]
        self._replies: dict[str, str] = {}
        self._earned: dict[str, Counter[str]] = {}
        self._valid: dict[str, object] = {}

    def reset(self, seed: int) -> Payload:
        self.match.reset(seed)
        self._play_on()
        # What was earned before the first move is paid with it.
        return self._show({}) | {"reward": None}

    def step(self, reply: str) -> Payload:
        self._replies[self._seat] = reply
        self._play_on()
        earned, self._earned = self._earned, {}
        return self._show(earned)

    def _waiting(self) -> list[str]:
        return [seat for seat in self.match.movers if seat in self._seats and seat not in self._replies]

    def _play_on(self) -> None:
        """Seats that move together are played once all of them have replied."""
        match = self.match
        while match.ending is None and not self._waiting():
            replies, self._replies = self._replies, {}
            moves = {seat: replies[seat] if seat in replies else match.script(seat) for seat in match.movers}
            for seat, parts in match.step(moves).items():
                self._earned.setdefault(seat, Counter()).update(parts)
            self._valid |= {seat: match.infos[seat].get("valid", True) for seat in replies}

    def _show(self, earned: Mapping[str, Mapping[str, float]]) -> Payload:
        match, waiting = self.match, self._waiting()
        self._seat = waiting[0] if waiting else self._seat
        views: dict[str, Payload] = {}
        for seat in self._seats:
            info = dict(match.infos.get(seat, {}))
            if seat in earned and "rewards" in info:
                info["rewards"] = dict(earned[seat])
            if seat in self._valid and "valid" in info:
                info["valid"] = self._valid[seat]
            text = match.observations.get(seat, "")
            views[seat] = {"text": text, "reward": _total(earned.get(seat, {})), "info": info}
        mean = sum(view["reward"] for view in views.values()) / len(views)
        payload = self._payload(self._seat, views[self._seat]["info"], mean)
        payload["observation"]["seat"] = self._seat
        payload["metadata"] |= {"waiting": waiting, "seats": views}
        return payload


def _total(parts: Mapping[str, float]) -> float:
    reward = float(sum(parts.values()))
    if not math.isfinite(reward):
        raise InfrastructureError(f"It paid a reward of {reward}.")
    return reward
