"""What a step's episodes say, before anything is learnt from them."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import Any

from gym_agents.core.episode import Ending, Episode, Seat
from gym_agents.rollout.players import first_attempts
from gym_agents.trainers.playing import Played
from gym_agents.trainers.schedule import Step


def describe_step(step: Step, played: Played) -> dict[str, Any]:
    """Rates are those of the learning seats in first attempts, in the environment's own reward."""
    firsts = first_attempts(played.episodes)
    turns = [turn for each in firsts for turn in each.turns if turn.seat in each.leads]
    actions = [turn for turn in turns if turn.action is not None]
    sampled = [turn.tokens for turn in turns if turn.tokens and turn.tokens.logprobs]
    row: dict[str, Any] = {
        "step": step.number,
        "stage": step.stage_name,
        "method": step.stage.method,
        "learning_rate": step.stage.learning_rate * step.decay,
        "episodes": sum(each.scored for each in played.episodes),
        "errors": sum(not each.scored for each in played.episodes),
        "overflows": sum(each.ending is Ending.OVERFLOW for each in played.episodes),
        **_rates(firsts),
        "reward_std": pstdev(each.reward for each in firsts) if firsts else None,
        "mean_turns": len(actions) / len(firsts) if firsts else None,
        "invalid_rate": fmean(not turn.valid for turn in actions) if actions else None,
        # The mean surprise of sampled tokens estimates the entropy, at no cost.
        "entropy": -fmean(value for tokens in sampled for value in tokens.logprobs) if sampled else None,
        "staleness": max((step.number - 1 - tokens.version for tokens in sampled), default=0),
    }
    by_env: dict[str, list[Episode | Seat]] = defaultdict(list)
    by_seat: dict[str, list[Episode | Seat]] = defaultdict(list)
    for episode in firsts:
        by_env[episode.task.env].append(episode)
        for name, seat in episode.leads.items():
            by_seat[name].append(seat)
    for key, parts in (("by_env", by_env), ("by_seat", by_seat)):
        if len(parts) > 1:
            row[key] = {name: _rates(own) for name, own in sorted(parts.items())}
    return row


def _rates(results: Sequence[Episode | Seat]) -> dict[str, float | None]:
    return {
        "success_rate": fmean(each.success for each in results) if results else None,
        "mean_reward": fmean(each.reward for each in results) if results else None,
    }
