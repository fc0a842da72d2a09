"""What a server plays. Its operator settles all of it, and a client picks only a split and a seed."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from gym_agents.core.errors import InputError, describe_error
from gym_agents.core.match import Match
from gym_agents.core.one_seat import OneSeat
from gym_agents.core.registry import failures_explained, make_for_split, source_fingerprint
from gym_agents.rollout.host import Host

_log = logging.getLogger("gym_agents.serve")


class Offer:
    """Makes the environment once on each split, so that bad input is found before a port is opened."""

    def __init__(self, env: str, options: Mapping[str, Any] | None, splits: Sequence[str] = ()) -> None:
        self.env, self.options = env, dict(options or {})
        named = [splits] if isinstance(splits, str) else list(splits)
        if "split" in self.options:
            if named:
                raise InputError("Name the split once: as a split to serve, or as an option.")
            named = [str(self.options.pop("split"))]
        self.num_tasks: dict[str, int | None] = {}
        """By split. The first split is the default."""
        for split in named or ["train"]:
            with failures_explained(env), closing(self.make(split)) as match:
                match.reset(0)
                self._look_at(match)
                self.num_tasks[split] = match.declared("num_tasks")
        self.default_split = next(iter(self.num_tasks))

    def make(self, split: str) -> Match:
        return Match.of(make_for_split(self.env, self.options, split))

    def host(self) -> Host:
        """Give the place for one environment's calls: a thread of its own, unless it never blocks."""
        host = Host()
        host.inline = not self.is_blocking
        return host

    def explain(self, error: Exception) -> str:
        """Log a failure, and word it for the client. Its own words may hold an answer or a hidden test."""
        _log.error("%s failed: %s", self.name, describe_error(error))
        return f"{self.name} failed with {type(error).__name__}. The server's log has the cause."

    @property
    def name(self) -> str:
        """The id, or the file and class without the server's folders."""
        return self.env.rpartition("/")[2]

    def _look_at(self, match: Match) -> None:
        self.is_game = match.is_game
        self.seats = [seat for seat in match.seats if seat not in match.supporting_seats]
        """The seats that a client plays."""
        observation = match.observations[match.movers[0]]
        if not isinstance(observation, str):
            raise InputError(
                f"{self.env} is not a text environment: it observes {type(observation).__name__}."
            )
        is_alone = not (match.is_game or isinstance(match.env.unwrapped, OneSeat))
        self.is_tools_only = is_alone and bool(match.infos[match.movers[0]].get("tools"))
        """Whether tool calls are all that a player needs: there is nobody to talk to."""
        self.repeatable = bool(match.declared("repeatable", True))
        self.has_splits = bool(match.declared("has_splits", match.declared("split") is not None))
        self.fingerprint = match.declared("fingerprint", "") + source_fingerprint(self.env)
        self.is_blocking = bool(match.declared("blocking", True))
