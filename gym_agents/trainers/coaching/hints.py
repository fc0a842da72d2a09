"""Hints for training only, which are withdrawn as the policy succeeds without them."""

import math
import re
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

from gym_agents.core.episode import Episode, Turn
from gym_agents.experience.reflection import quoted
from gym_agents.models.protocol import Completion, Model, Request
from gym_agents.rollout.job import Job, Play, with_notes
from gym_agents.rollout.players import learns
from gym_agents.trainers.coaching.dealing import Dealer
from gym_agents.trainers.coaching.settings import Hints
from gym_agents.trainers.plans import EXPERT
from gym_agents.trainers.schedule import Step

if TYPE_CHECKING:
    from gym_agents.models.template import ChatTemplate

_OPENING = "A hint for this task: "
_HINT = re.compile(rf"(?:\A|\n\n){_OPENING}[^\n]*")
_UNHINTED = "unhinted"
"""In the extras of a context's first turn, the ids that it would have added without the hint."""


def hint_share(settings: Hints, success: float) -> float:
    """share * max(0, 1 - success / until), where success is the rate without hints."""
    return settings.share * max(1 - success / settings.until, 0)


class HintCoach:
    """A whole group has the hint or lacks it, so that the hint gives no attempt an advantage."""

    def __init__(self, settings: Hints) -> None:
        self._settings, self._dealer = settings, Dealer()
        self._unaided = deque[bool](maxlen=settings.window)

    def assign(self, step: Step, jobs: list[Job], play: Play) -> list[Job]:
        share = hint_share(self._settings, fmean(self._unaided or [0]))
        chosen = [job for job in jobs if self._dealer.deals(share)]
        if text := self._settings.text:
            hints = {job.group: dict.fromkeys(_learners(job), " ".join(text.split())) for job in chosen}
        else:
            shown = {each.id: each for each in play(list(map(_demonstration, chosen))) if each.scored}
            found = [(job, shown.get(_demonstration(job).id)) for job in chosen]
            hints = {job.group: self._openings(job, each) for job, each in found if each}
        return [_hinted(job, hints[job.group]) if job.group in hints else job for job in jobs]

    def review(self, step: Step, episodes: list[Episode], play: Play) -> dict[str, Any]:
        unaided = [each.success for each in episodes if not is_hinted(each)]
        self._unaided.extend(unaided)
        return {
            "hinted_episodes": len(episodes) - len(unaided),
            "unhinted_success_rate": fmean(unaided) if unaided else None,
        }

    def _openings(self, job: Job, shown: Episode) -> dict[str, str]:
        moves = {seat: [turn.action for turn in shown.turns if turn.seat == seat] for seat in _learners(job)}
        given = {
            seat: own[: math.ceil(self._settings.moves * len(own))] for seat, own in moves.items() if own
        }
        return {
            seat: "begin with " + ", then ".join(_one_line(move or "") for move in own)
            for seat, own in given.items()
        }


class Unhinting:
    """A model that samples with the hint, and also records how each context begins without it."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    async def generate(self, request: Request) -> Completion:
        completion, (first, *rest) = await self._model.generate(request), request.messages
        bare = _HINT.sub("", first.content)
        is_new = completion.new_context or not request.context_ids
        if first.role != "system" or bare == first.content or not is_new:
            return completion
        template: ChatTemplate = self.template
        system = [replace(first, content=bare.lstrip("\n"))] if bare.strip() else []
        added, _ = template.prompt(replace(request, messages=[*system, *rest], context_ids=()))
        return replace(completion, extras={**completion.extras, _UNHINTED: added})

    async def close(self) -> None:
        await self._model.close()


def is_hinted(episode: Episode) -> bool:
    return any(note.startswith(_OPENING) for seat in episode.seats.values() for note in seat.notes)


def without_hints(episode: Episode) -> Episode:
    """Keep the sampled ids and their log-probabilities, so that the loss's ratio weighs what the hint did."""

    def bare(turn: Turn) -> Turn:
        if turn.tokens is None or _UNHINTED not in turn.extras:
            return turn
        return replace(turn, tokens=replace(turn.tokens, added=tuple(turn.extras[_UNHINTED])))

    return replace(episode, turns=tuple(map(bare, episode.turns)))


def _learners(job: Job) -> list[str]:
    return [seat for seat, player in job.players.items() if learns(player)]


def _demonstration(job: Job) -> Job:
    players = {**job.players, **dict.fromkeys(_learners(job), EXPERT)}
    return replace(job, group=f"{job.group}/hint", players=players, notes=None)


def _hinted(job: Job, hints: Mapping[str, str]) -> Job:
    return with_notes(job, lambda seat, _: [_OPENING + hints[seat]] if seat in hints else [])


def _one_line(move: str) -> str:
    return quoted(move) if "\n" in move else f"`{move}`"
