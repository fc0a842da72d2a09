"""HAE: separate credit for keeping or switching a subgoal, for the subgoal, and for the action."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from pydantic import NonNegativeFloat

from gym_agents.core.episode import Ending, Turn
from gym_agents.trainers.advantages.normalising import Floats, discounted, joined, split_like, standardise
from gym_agents.trainers.advantages.trajectories import (
    ASIDE_TOKENS,
    Estimate,
    Groups,
    Trajectory,
    Values,
    by_turn,
    trajectories_of,
)
from gym_agents.trainers.settings import Share

Decode = Callable[[Sequence[int]], str]
LOW, HIGH, SWITCH = range(3)
"""The critic's heads."""


@dataclass(frozen=True, slots=True)
class _Parsed:
    """The tokens of each part of a reply."""

    spans: dict[int, list[int]]
    switches: bool
    subgoal: str
    after_subgoal: int


def hae(
    groups: Groups,
    values: Values,
    decode: Decode,
    *,
    gamma: Share = 1.0,
    lam_low: Share = 1.0,
    lam_high: Share = 0.95,
    normalise: bool = True,
    bootstrap_truncated: bool = False,
    keep_penalty: NonNegativeFloat = 0.0,
    rewrite_penalty: NonNegativeFloat = 0.0,
) -> Estimate:
    """GAE within each subgoal's segment for actions, across segments for subgoals, and Y - V for switches.

    HiPER, from Peng et al. (2026). A reply is `<switch>KEEP or SWITCH</switch><subgoal>…</subgoal>` and then
    `<action>…</action>`. A keep costs `keep_penalty` / turns, and `rewrite_penalty` if it alters the subgoal.
    """
    trajectories = [each for each in trajectories_of(groups) if each.turns]
    replies = [[_parse(turn, decode) for turn in each.turns] for each in trajectories]
    raw, targets = [], []
    for each, parsed in zip(trajectories, replies, strict=True):
        own = each.pick(values)
        places = [(reply.after_subgoal, 0, 0) for reply in parsed]
        old = np.array([turn[place, (LOW, HIGH, SWITCH)] for turn, place in zip(own, places, strict=True)])
        rewards = _penalised(each, parsed, keep_penalty, rewrite_penalty)
        starts = [number for number, reply in enumerate(parsed) if reply.switches or number == 0]
        bootstrap = bootstrap_truncated and each.episode.ending is Ending.TRUNCATED
        raw.append(_levels(rewards, old, starts, bootstrap, gamma, lam_low, lam_high))
        blanks = [np.full_like(turn, np.nan) for turn in own]
        for blank, place, target in zip(blanks, places, raw[-1] + old, strict=True):
            blank[place, (LOW, HIGH, SWITCH)] = target
        targets.append((each, blanks))
    levels = joined(each.ravel() for each in raw).reshape(-1, 3)
    for level in levels.T if normalise else ():
        level[~np.isnan(level)] = standardise(level[~np.isnan(level)], ddof=0, eps=1e-8)
    advantages = [
        (each, [_by_token(*parts) for parts in zip(each.turns, parsed, own_levels, strict=True)])
        for each, parsed, own_levels in zip(trajectories, replies, split_like(levels, raw), strict=True)
    ]
    return Estimate(by_turn(groups, advantages), by_turn(groups, targets))


def _levels(
    rewards: Floats,
    old: Floats,
    starts: Sequence[int],
    bootstrap: bool,
    gamma: float,
    lam_low: float,
    lam_high: float,
) -> Floats:
    """Give each turn's three advantages. The high one is NaN where no segment opens."""
    levels, following_high = np.full(old.shape, np.nan), 0.0
    for start, end in reversed(list(pairwise([*starts, len(rewards)]))):
        if end < len(rewards):
            low_end = high_end = old[end, HIGH]
        else:
            low_end, high_end = (old[-1, LOW], old[start, HIGH]) if bootstrap else (0.0, 0.0)
        low = np.append(old[start:end, LOW], low_end)
        levels[start:end, LOW] = discounted(rewards[start:end] + gamma * low[1:] - low[:-1], gamma * lam_low)
        to_end = discounted(np.append(rewards[start:end], high_end), gamma)[:-1]
        levels[start:end, SWITCH] = to_end - old[start:end, SWITCH]
        following_high = to_end[0] - old[start, HIGH] + gamma ** (end - start) * lam_high * following_high
        levels[start, HIGH] = following_high
    return levels


def _penalised(trajectory: Trajectory, parsed: Sequence[_Parsed], keep: float, rewrite: float) -> Floats:
    rewards = np.array(trajectory.rewards, dtype=np.float64)
    for number, (before, reply) in enumerate(pairwise(parsed), 1):
        if not reply.switches:
            rewards[number] -= keep / len(parsed) + rewrite * (reply.subgoal != before.subgoal)
    return rewards


def _parse(turn: Turn, decode: Decode) -> _Parsed:
    """Without `<action>` tags, the action is all that is neither switch nor subgoal.

    Asides go with the action, and their text is not searched for tags.
    """
    leading = turn.extras.get(ASIDE_TOKENS, 0)
    pieces = [decode([token]) for token in turn.tokens.sampled] if turn.tokens else [turn.reply]
    pieces[:leading] = [""] * leading
    text, offsets = "".join(pieces), [0, *accumulate(map(len, pieces))][:-1]
    spans, said = {}, {}
    for head, tag in ((SWITCH, "switch"), (HIGH, "subgoal"), (LOW, "action")):
        found = re.search(f"<{tag}>(.*?)</{tag}>", text, re.DOTALL)
        start, end = found.span() if found else (0, 0)
        spans[head] = [index for index, offset in enumerate(offsets) if start <= offset < end]
        spans[head] = [index for index in spans[head] if index >= leading]
        said[head] = found.group(1).strip() if found else ""
    spans[LOW] = spans[LOW] or sorted(set(range(len(pieces))) - {*spans[SWITCH], *spans[HIGH]})
    spans[LOW] = sorted({*range(leading), *spans[LOW]})
    after_subgoal = min(spans[HIGH][-1] + 1, len(pieces) - 1) if spans[HIGH] else 0
    return _Parsed(spans, said[SWITCH].upper() == "SWITCH", said[HIGH], after_subgoal)


def _by_token(turn: Turn, reply: _Parsed, levels: Floats) -> list[float]:
    advantages = np.zeros(len(turn.tokens.sampled) if turn.tokens else 1)
    for head, span in reply.spans.items():
        if not np.isnan(levels[head]) or head != HIGH:
            advantages[span] = levels[head]
    return list(map(float, advantages))
