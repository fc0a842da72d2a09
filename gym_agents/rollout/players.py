"""The players of a training run, by the names that its episodes record.

A *player* is `train` or `frozen`, for the shared policy; `train:NAME` or `frozen:NAME`, for a policy with
weights of its own; `past-STEP` in the same two forms, for a snapshot; or an agent's name, such as `oracle`.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from gym_agents.core.episode import Episode

SHARED = ""
"""The name of the shared policy."""

_OURS = re.compile(r"(train|frozen|past-[0-9]+)(?::(.*))?", re.DOTALL)


def policy_of(player: str) -> str | None:
    """Name the policy that a player is, or was. Any other agent has none."""
    found = _OURS.fullmatch(player)
    return found.group(2) or SHARED if found else None


def kind_of(player: str) -> str:
    return player.partition(":")[0]


def learns(player: str) -> bool:
    return kind_of(player) == "train"


def as_past(player: str, step: int) -> str:
    return f"past-{step}{player.removeprefix('train')}"


def learners_of(episode: Episode) -> dict[str, str]:
    return {name: seat.player for name, seat in episode.seats.items() if learns(seat.player)}


def learners_only(episode: Episode) -> Episode:
    """Make the learning seats the leads, so that no other seat enters a baseline. A benchmark's stay."""
    if not any(seat.player for seat in episode.seats.values()):
        return episode
    seats = {name: replace(seat, supporting=not learns(seat.player)) for name, seat in episode.seats.items()}
    return replace(episode, seats=seats)


def first_attempts(episodes: Iterable[Episode]) -> list[Episode]:
    """Keep the scored episodes that are no forks, in a fixed order, with the learning seats as leads."""
    roots = (learners_only(each) for each in episodes if each.scored and not each.parent)
    return sorted((each for each in roots if each.leads), key=lambda each: (each.group, each.attempt))
