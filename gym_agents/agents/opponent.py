"""Seats an agent in the Gymnasium form of a game, whose `opponent=` takes a plain function."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.naming import name_agent, script_of
from gym_agents.agents.protocol import Agent, View
from gym_agents.core.actions import extract_action
from gym_agents.core.episode import Turn
from gym_agents.core.errors import ContextOverflow, InfrastructureError, InputError
from gym_agents.core.hashing import derive_seed
from gym_agents.core.running import run_sync
from gym_agents.models.protocol import Sampling

_ONLY_THE_GAME = (
    "Only the game can play its oracle, noop or scripts. Pass opponent='oracle' or a script's name."
)


def as_opponent(
    agent: str | Agent,
    *,
    seed: int = 0,
    temperature: float | None = None,
    max_tokens: int | None = None,
    base_url: str | None = None,
    device: str = "auto",
) -> Callable[[str, Mapping[str, Any]], str]:
    """Turn an agent, or a name such as `hf:MODEL`, into a function for `make(game, opponent=...)`.

    It answers one call at a time. `evaluate` and `run_episodes` seat agents directly, and batch them.
    """
    if agent in ("oracle", "noop") or script_of(agent) is not None:
        raise InputError(_ONLY_THE_GAME)
    sampling = Sampling(temperature, max_tokens)
    if isinstance(agent, str):
        player = name_agent(agent, sampling, base_url=base_url, device=device).build()
    elif base_url or sampling != Sampling():
        raise InputError(
            "temperature, max_tokens and base_url go with an agent's name. An object has its own."
        )
    else:
        player = agent
    _require_no_asides(player)
    lock = threading.Lock()

    def reply(observation: str, info: Mapping[str, Any]) -> str:
        with lock:
            return run_sync(_ask(player, _view(observation, info, seed)))

    return reply


def _require_no_asides(agent: Agent) -> None:
    """A game's history holds moves alone, so whatever an aside was to carry over would be lost."""
    context, help_ = (
        (agent.prompt.context, agent.prompt.help) if isinstance(agent, ChatAgent) else (None, None)
    )
    if (context and context.name not in ("full", "window", "archive")) or (help_ and help_.to):
        raise InputError(
            "An opponent function keeps no memory, branch or count of help between moves. "
            "Seat this agent in the game itself, with evaluate or run_episodes."
        )


async def _ask(agent: Agent, view: View) -> str:
    try:
        return (await agent.act(view)).text
    except ContextOverflow as overflow:
        # The seat that is being played must not be scored for this.
        raise InfrastructureError(f"The model of {view.seat} ran out of context. {overflow}") from overflow
    finally:
        await agent.close()


def _view(observation: str, info: Mapping[str, Any], seed: int) -> View:
    seat = info["seat"]
    history = [
        Turn(seat, step, seen, said, extract_action(said))
        for step, (seen, said) in enumerate(info["history"])
    ]
    return View(
        seat,
        info["instructions"],
        info["tools"],
        history,
        observation,
        info,
        derive_seed(seed, info["task_id"], seat, len(history)),
        oracle=_refuse,
        noop=_refuse,
        script=_refuse,
    )


async def _refuse() -> str:
    raise InputError(_ONLY_THE_GAME)
