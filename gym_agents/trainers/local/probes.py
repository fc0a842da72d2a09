"""Passes with no gradient, which give an update or a warning what it needs to know."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from statistics import fmean
from typing import Any

import numpy as np
import torch

from gym_agents.core.episode import Episode
from gym_agents.models.hf.model import HFModel
from gym_agents.rollout.players import policy_of
from gym_agents.trainers.advantages.trajectories import TOKEN_REWARDS, Group, Groups
from gym_agents.trainers.credit import with_costs
from gym_agents.trainers.information import information_of
from gym_agents.trainers.local.update import measure
from gym_agents.trainers.losses import kl_divergence
from gym_agents.trainers.rows import Row, whole_rows
from gym_agents.trainers.settings import Kl, Loss


def with_kl_rewards(
    group: Group, references: Mapping[str, HFModel], kl: Kl, temperature: float, budget: int
) -> list[Episode]:
    """Charge each sampled token of the learning seats for its divergence from the reference."""
    rows = [(episode, row) for episode in group for row in whole_rows(episode)]
    costs: dict[tuple[str, str, int], list[float]] = defaultdict(list)
    for name, reference in references.items():
        own = [(episode, row) for episode, row in rows if policy_of(episode.seats[row.seat].player) == name]
        measured = measure(reference, [row for _, row in own], temperature, budget)
        for (episode, row), (logprobs, _) in zip(own, measured, strict=True):
            sampled = torch.tensor(row.masked(row.logprobs))
            divergences = kl_divergence(sampled, torch.tensor(logprobs), kl.form_in_use)
            for turn, divergence in zip(row.masked(row.turns), divergences.tolist(), strict=True):
                costs[episode.id, row.seat, turn].append(kl.weight * divergence)
    charged = []
    for episode in group:
        seats = [turn.seat for turn in episode.turns]
        by_turn = [costs[episode.id, seat, seats[:index].count(seat)] for index, seat in enumerate(seats)]
        turns = tuple(
            replace(turn, extras={**turn.extras, TOKEN_REWARDS: [-cost for cost in own]}) if own else turn
            for turn, own in zip(episode.turns, by_turn, strict=True)
        )
        charged.append(with_costs(replace(episode, turns=turns), "kl", list(map(sum, by_turn))))
    return charged


def rescore(
    policy: HFModel,
    rows: Sequence[Row],
    loss: Loss,
    temperature: float,
    budget: int,
    by_turn: dict[int, list[float]],
) -> None:
    """Give rows the trainer's own log-probabilities, and `by_turn` their entropies, if the loss needs it."""
    # GSPO's bounds are narrower than the gap between a sampler's arithmetic and a trainer's.
    needs_own = loss.tis or loss.ratio == "sequence"
    if not (needs_own or loss.corridor):
        return
    for row, (logprobs, entropies) in zip(rows, measure(policy, rows, temperature, budget), strict=True):
        row.old = logprobs if needs_own else None
        for turn, entropy in zip(row.masked(row.turns), entropies, strict=True):
            by_turn[turn].append(entropy)


def mutual_information(
    policy: HFModel, name: str, groups: Groups, samples: int, budget: int
) -> dict[str, Any]:
    """Score first replies, up to the end of their reasoning, under each other's prompts."""
    firsts = [
        (episode.attempt, turn.tokens)
        for group in groups
        for episode in group
        for turn in [each for each in episode.turns if each.seat in episode.leads][:1]
        if turn.tokens and not episode.parent and policy_of(episode.seats[turn.seat].player) == name
    ]
    chosen = [tokens for _, tokens in sorted(firsts, key=lambda pair: pair[0])[:samples]]
    prompts = list(dict.fromkeys(tokens.added for tokens in chosen))
    if len(prompts) < 2:
        return {}
    spans = [_reasoning(tokens.sampled, policy) for tokens in chosen]
    rows = [Row.of_reply(prompt, span) for span in spans for prompt in prompts]
    scores = np.array([fmean(logprobs) for logprobs, _ in measure(policy, rows, 1.0, budget)])
    found = information_of(scores.reshape(len(spans), -1), [prompts.index(tokens.added) for tokens in chosen])
    return {"mutual_information": found.mutual_information, "retrieval_accuracy": found.retrieval_accuracy}


def _reasoning(ids: Sequence[int], policy: HFModel) -> Sequence[int]:
    texts = accumulate(policy.template.decode([token]) for token in ids)
    return ids[: next((count for count, text in enumerate(texts, 1) if "</think>" in text), len(ids))]
