"""What a job needs to know about an environment before it starts."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.match import Match
from gym_agents.core.registry import code_fingerprint, failures_explained, make_for_split


@dataclass(frozen=True, slots=True)
class Survey:
    seats: tuple[str, ...]
    supporting_seats: tuple[str, ...]
    num_tasks: int | None
    fingerprint: str
    has_oracle: bool
    repeatable: bool
    scripts: Mapping[str, Sequence[str]]
    default_concurrency: int | None = None

    @property
    def leads(self) -> list[str]:
        return [seat for seat in self.seats if seat not in self.supporting_seats]


def survey(env: str, options: Mapping[str, Any], split: str) -> Survey:
    """Make the environment once, so that a wrong id, option or path is found before anything is written."""
    with failures_explained(env), closing(Match.of(make_for_split(env, options, split))) as match:
        match.reset(0)
        observation = match.observations[match.movers[0]]
        if not isinstance(observation, str):
            raise InputError(f"{env} is not a text environment: it observes {type(observation).__name__}.")
        return Survey(
            match.seats,
            match.supporting_seats,
            match.declared("num_tasks"),
            match.declared("fingerprint", "") + code_fingerprint(env),
            match.has_oracle,
            match.declared("repeatable", True),
            match.declared("scripts", {}),
            match.declared("default_concurrency"),
        )
