"""Who plays which seat in a benchmark."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from gym_agents.agents.naming import NamedAgent, name_agent
from gym_agents.agents.protocol import Agent
from gym_agents.core.errors import InputError
from gym_agents.core.seating import find_seat
from gym_agents.models.naming import is_served
from gym_agents.models.protocol import Sampling
from gym_agents.rollout.survey import Survey


@dataclass(frozen=True, slots=True)
class Lineup:
    """The agent under test with its seats, and the agents of other seats. The rest follow their scripts."""

    agent: NamedAgent
    seats: tuple[str, ...]
    others: Mapping[str, NamedAgent]

    @classmethod
    def of(
        cls,
        env: str,
        found: Survey,
        agent: str | Agent,
        others: Mapping[str, str | Agent],
        sampling: Sampling,
        *,
        base_url: str | None,
        seat_base_url: str | None,
        attempts: int,
        device: str,
    ) -> Self:
        """Check every name and seat, without loading a model. Other seats keep their own temperature."""

        def named(player: str | Agent, sampling: Sampling, url: str | None) -> NamedAgent:
            if isinstance(player, str):
                return name_agent(player, sampling, base_url=url, attempts=attempts, device=device)
            if url or sampling != Sampling():
                raise InputError(
                    "temperature, max_tokens and base_url go with an agent's name. An object has its own."
                )
            settings = {"name": type(player).__qualname__, **getattr(player, "settings", {})}
            return NamedAgent(settings, lambda: player)

        if "oracle" in (agent, *others.values()) and not found.has_oracle:
            raise InputError(f"{env} has no oracle.")
        serves_others = any(map(is_served, others.values()))
        if seat_base_url and not serves_others:
            raise InputError("A seat's base URL needs a seat with an openai: agent.")
        seated = {
            find_seat(seat, found.seats): named(
                player,
                replace(sampling, temperature=None) if isinstance(player, str) else Sampling(),
                seat_base_url or base_url if is_served(player) else None,
            )
            for seat, player in others.items()
        }
        seats = tuple(seat for seat in found.seats if seat not in (*seated, *found.supporting_seats))
        if not seats:
            raise InputError(f"No seat of {env} is left for the agent.")
        is_for_others = serves_others and not seat_base_url and not is_served(agent)
        return cls(named(agent, sampling, None if is_for_others else base_url), seats, seated)

    @property
    def settings(self) -> dict[str, Any]:
        others = {seat: named.settings for seat, named in self.others.items()}
        return {"agent": self.agent.settings} | ({"seats": others} if others else {})

    def build(self) -> dict[str, Agent]:
        others = {seat: named.build() for seat, named in self.others.items()}
        return dict.fromkeys(self.seats, self.agent.build()) | others
