"""What the rollout loop gives an agent, and what it expects back."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from gym_agents.core.episode import Tokens, Turn

SHOWN = "shown"
"""In a turn's extras, the text that stood for its observation, where they differ."""
CRASH = "crash"
"""In a turn's extras, what the seat's agent raised. The seat does nothing from that turn on."""


@dataclass(frozen=True, slots=True)
class View:
    """All that one seat knows when it has to reply."""

    seat: str
    instructions: str
    tools: Sequence[Mapping[str, Any]]
    history: Sequence[Turn]
    """This seat's earlier turns."""
    observation: str
    info: Mapping[str, Any]
    seed: int
    """The only source of chance that an agent should use. It differs for each attempt, seat and turn."""
    oracle: Callable[[], Awaitable[str]]
    noop: Callable[[], Awaitable[str]]
    script: Callable[[], Awaitable[str]]
    episode: str = ""
    """The episode's id."""


@dataclass(frozen=True, slots=True)
class Reply:
    """An agent's raw reply, with what the model reported about it."""

    text: str
    context: int = 0
    tokens: Tokens | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)
    asides: Sequence["Aside"] = ()


@dataclass(frozen=True, slots=True)
class Aside:
    """A call made before the reply, such as a rewrite of a memory. It becomes a turn with no action."""

    prompt: str
    reply: Reply


class Agent(Protocol):
    """Keeps nothing between calls, since the view holds the history. So one agent serves any number of
    episodes, seats and forks at once."""

    async def act(self, view: View) -> Reply:
        """Reply to the view's observation."""

    async def close(self) -> None:
        """Release what belongs to the running event loop. The agent may be used again afterwards."""
