"""What a move was worth: the same episode, played on from a fork with another move in its place."""

import asyncio
from collections.abc import Mapping, Sequence
from statistics import fmean

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError, require_count
from gym_agents.core.running import run_sync
from gym_agents.rollout.job import Change, Job
from gym_agents.rollout.loop import Agents, Rollout


def counterfactual_values(
    episode: Episode,
    turn: int,
    agents: Agents,
    *,
    replies: Sequence[str] | None = None,
    samples: int = 1,
    seed: int = 0,
) -> dict[str, float]:
    """Give the return that the seat of `episode.turns[turn]` would have had with each of `replies`.

    By default those are the environment's choices there. Earlier moves, and those of other seats in the same
    step, stay as they were, and `agents` play the rest. With deterministic agents the values are exact.
    Otherwise each is a mean over `samples`, of which the first has the episode's own luck, given the run's
    `seed`.
    """
    require_count("samples", samples)
    if not 0 <= turn < len(episode.turns) or episode.turns[turn].action is None:
        raise InputError(f"Episode {episode.id} has no action at turn {turn}.")
    return run_sync(_values(episode, turn, agents, replies, range(seed, seed + samples)))


def start_of_step(episode: Episode, turn: int) -> int:
    """Give the first turn of the step that holds `turn`. A branch can begin only there."""
    return next(index for index, each in enumerate(episode.turns) if each.step == episode.turns[turn].step)


async def _values(
    episode: Episode, turn: int, agents: Agents, replies: Sequence[str] | None, seeds: range
) -> dict[str, float]:
    seat, branch = episode.turns[turn].seat, start_of_step(episode, turn)

    async def value(stem: Rollout, reply: str) -> float:
        twin = await stem.fork(episode.attempt, Change(seat, reply))
        try:
            return (await twin.finish(agents)).seats[seat].reward
        finally:
            await twin.close()

    returns: dict[str, list[float]] = {}
    try:
        for seed in seeds:
            stem = await Rollout.open(
                Job(episode.task, episode.group, episode.attempt, seed, episode, branch)
            )
            try:
                tried = stem.match.infos[seat].get("choices") if replies is None else replies
                if tried is None:
                    raise InputError(f"{episode.task.env} lists no choices at turn {turn}. Give `replies`.")
                values = await asyncio.gather(*(value(stem, reply) for reply in tried))
            finally:
                await stem.close()
            for reply, each in zip(tried, values, strict=True):
                returns.setdefault(reply, []).append(each)
    finally:
        for agent in agents.values() if isinstance(agents, Mapping) else [agents]:
            await agent.close()
    return {reply: fmean(each) for reply, each in returns.items()}
