"""One stage's learning: from a step's episodes to new weights."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import torch

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError
from gym_agents.core.hashing import derive_rng
from gym_agents.models.hf.model import HFModel
from gym_agents.rollout.players import SHARED, learns, policy_of
from gym_agents.trainers.advantages.estimator import is_finite
from gym_agents.trainers.credit import (
    Batch,
    RowsByGroup,
    batch_of,
    charges,
    estimate,
    minibatches,
    returns_differ,
    rows_of,
)
from gym_agents.trainers.local import probes
from gym_agents.trainers.local.critic import Critics, Reading, aim
from gym_agents.trainers.local.players import Players
from gym_agents.trainers.local.readers import LocalModels
from gym_agents.trainers.local.update import Objective, measure, update
from gym_agents.trainers.replay import ReplayBuffer
from gym_agents.trainers.rewards.ledger import REWARDS, Ledger
from gym_agents.trainers.rows import Row
from gym_agents.trainers.schedule import Schedule, Step
from gym_agents.trainers.stages import Reinforcement

Item = TypeVar("Item")
Figures = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Update:
    """An optimiser step that is due. The optimiser's learning rate is set."""

    policy: HFModel
    optimiser: torch.optim.Optimizer
    rows: list[Row]
    objective: Objective


Updates = Generator[Update, dict[str, float] | None, Item]
"""Whoever takes an update sends back its figures, or `None` if it was not finite."""


class Learner:
    """Holds what lasts for a stage. Critics and reference policies start from the checkpoint `origin`."""

    def __init__(
        self,
        schedule: Schedule,
        stage_name: str,
        players: Players,
        origin: Path | None,
        folder: Path,
    ) -> None:
        self._recipe, self._players = schedule.recipe, players
        self._stage = stage = schedule.recipe.stages[stage_name]
        self._rl = rl = stage if isinstance(stage, Reinforcement) else None
        self._budget = self._recipe.micro_batch_tokens
        self._names = [policy_of(each) or SHARED for each in schedule.players(stage_name) if learns(each)]
        self._references = {name: players.load(name, origin) for name in self._names if rl and rl.loss.kl}
        self._buffers = {name: ReplayBuffer(rl.replay) for name in self._names if rl and rl.replay}
        self._ledger = None
        if rl and rl.rewards.root:
            models = LocalModels(players.policies, self._recipe.device, self._budget)
            self._ledger = Ledger(self._recipe, rl, folder, models)
        self._critics = None
        self.optimisers = {f"policy.{name}": self._optimiser(players.policies[name]) for name in self._names}
        if rl and rl.critic:
            seated = [pair for venue in schedule.venues[stage_name] for pair in venue.players.items()]
            seats = sorted({seat for seat, player in seated if learns(player)})
            self._critics = Critics(rl.critic, seats, lambda: players.load(SHARED, origin), self._budget)
            for name, model in self._critics.models.items():
                self.optimisers[f"critic.{name}"] = self._optimiser(model)

    def learn(self, step: Step, episodes: Sequence[Episode], earlier: Sequence[Figures]) -> Updates[Figures]:
        """Ask for updates, and give the step's figures. `earlier` has the stage's earlier ones."""
        paid, figures = self._ledger.pay(step, episodes) if self._ledger else (episodes, {})
        batch = batch_of(paid, self._stage)
        figures |= {"groups": len(batch.groups), "skipped_updates": 0} | self._diagnose(step, batch)
        by_group = self._credit(step, batch, figures)
        figures["trained_groups"] = len(by_group)
        figures["trained_tokens"] = sum(
            sum(row.mask) for each in by_group for _, rows in each for row in rows
        )
        by_policy = {name: _rows_of_policy(name, by_group) for name in self._names}
        for name, buffer in self._buffers.items():
            drawn = buffer.draw(step.number, derive_rng("replay", self._recipe.seed, step.number))
            figures["replayed_episodes"] = figures.get("replayed_episodes", 0) + len(drawn)
            by_policy[name] += drawn
        self._store(step, by_group)
        objective = self._objective(step, by_policy, earlier, figures)
        results = []
        for name, groups in by_policy.items():
            policy, optimiser = self._players.policies[name], self.optimisers[f"policy.{name}"]
            optimiser.param_groups[0]["lr"] = self._stage.learning_rate * step.decay
            for rows in self._minibatches(step, groups):
                results.append((yield Update(policy, optimiser, rows, objective)))
        figures["skipped_updates"] += results.count(None)
        return figures | _combined([each for each in results if each])

    def take(self, due: Update) -> dict[str, float] | None:
        norm = self._stage.max_grad_norm
        return update(due.policy, due.optimiser, due.rows, due.objective, self._budget, norm)

    def remember(self, step: Step, episodes: Sequence[Episode]) -> None:
        """Refill the replay buffers with a step that was taken before the run was resumed."""
        paid = self._ledger.repay(step, episodes) if self._ledger else episodes
        self._store(step, self._credit(step, batch_of(paid, self._stage), {"skipped_updates": 0}))

    def _charged(self, batch: Batch) -> Batch:
        rl = self._rl
        if rl and rl.loss.kl and rl.loss.kl.use == "reward":
            arguments = self._references, rl.loss.kl, rl.temperature, self._budget
            return replace(batch, groups=[probes.with_kl_rewards(each, *arguments) for each in batch.groups])
        return batch

    def _diagnose(self, step: Step, batch: Batch) -> Figures:
        asked = self._rl.mutual_information if self._rl else None
        if not asked or step.index % asked.every:
            return {}
        name = self._names[0]
        policy = self._players.policies[name]
        return probes.mutual_information(policy, name, batch.groups, asked.samples, self._budget)

    def _credit(self, step: Step, batch: Batch, figures: Figures) -> RowsByGroup:
        """Estimate advantages, train the critics on their targets, and give the rows that have a signal."""
        if not batch.groups:
            return []
        uncharged, batch = batch, self._charged(batch)
        if self._rl and (charged := charges(batch, self._rl)):
            figures.setdefault(REWARDS, {}).update({name: {"mean": mean} for name, mean in charged.items()})
        values, readings = self._critics.read(batch.groups) if self._critics else (None, [])
        decode = self._players.policies[SHARED].template.decode
        result = estimate(batch, self._stage, values=values, decode=decode)
        if not is_finite(result.advantages):
            figures["skipped_updates"] += 1
            return []
        if self._rl and self._rl.critic:
            if result.targets is None:
                raise InputError(
                    f"{self._rl.estimator.name} reads values, so it must give an Estimate's targets."
                )
            figures["explained_variance"] = aim(readings, result.targets)
            self._train_critics(step, readings, self._rl.critic.learning_rate, figures)
            figures["critic_warmup"] = step.index < self._rl.critic.warmup
            # With equal returns, advantages are the critic's errors alone, which whitening would blow up.
            if figures["critic_warmup"] or not returns_differ(uncharged.groups):
                return []
        elif batch is not uncharged:
            # A KL reward makes any returns differ, at first by rounding noise alone.
            earned = estimate(uncharged, self._stage, decode=decode)
            if not rows_of(uncharged.groups, earned.advantages):
                return []
        return rows_of(batch.groups, result.advantages)

    def _train_critics(
        self, step: Step, readings: list[Reading], rate: float | None, figures: Figures
    ) -> None:
        assert self._critics is not None
        losses = []
        for name in self._critics.models:
            optimiser = self.optimisers[f"critic.{name}"]
            optimiser.param_groups[0]["lr"] = (rate or self._stage.learning_rate) * step.decay
            own = groupby((each for each in readings if each.critic == name), key=lambda each: each.place[0])
            for part in self._minibatches(step, [list(group) for _, group in own]):
                losses.append(self._critics.update(name, optimiser, part, self._stage.max_grad_norm))
        applied = [loss for loss in losses if loss is not None]
        figures["skipped_updates"] += len(losses) - len(applied)
        figures["value_loss"] = fmean(applied) if applied else None

    def _store(self, step: Step, by_group: RowsByGroup) -> None:
        for name, buffer in self._buffers.items():
            for episode, rows in (pair for group in by_group for pair in group):
                if own := [row for row in rows if policy_of(episode.seats[row.seat].player) == name]:
                    buffer.add(own, episode.reward, step.number)

    def _objective(
        self,
        step: Step,
        by_policy: Mapping[str, list[list[Row]]],
        earlier: Sequence[Figures],
        figures: Figures,
    ) -> Objective:
        """Measure what the loss needs to know of the rows before any weight moves."""
        if not self._rl:
            return Objective()
        loss, temperature = self._rl.loss, self._rl.temperature
        entropies: dict[int, list[float]] = defaultdict(list)
        for name, groups in by_policy.items():
            rows = [row for group in groups for row in group]
            probes.rescore(self._players.policies[name], rows, loss, temperature, self._budget, entropies)
            if loss.kl and loss.kl.use == "loss":
                measured = measure(self._references[name], rows, temperature, self._budget)
                for row, (logprobs, _) in zip(rows, measured, strict=True):
                    row.reference = logprobs
        usual = {}
        if loss.corridor:
            figures["entropy_by_turn"] = {str(turn): fmean(each) for turn, each in sorted(entropies.items())}
            history = [each.get("entropy_by_turn", {}) for each in (*earlier, figures)]
            usual = {
                turn: fmean(each[str(turn)] for each in history if str(turn) in each) for turn in entropies
            }
        return Objective(loss, temperature, self._recipe.max_tokens, step.index + 1, usual)

    def _minibatches(self, step: Step, groups: list[list[Item]]) -> Iterator[list[Item]]:
        return minibatches(groups, self._stage, self._recipe.seed, step.number)

    def _optimiser(self, model: HFModel) -> torch.optim.Optimizer:
        weights = [weight for weight in model.network.parameters() if weight.requires_grad]
        stage = self._stage
        return torch.optim.AdamW(weights, lr=stage.learning_rate, weight_decay=stage.weight_decay, fused=True)


def _rows_of_policy(name: str, by_group: RowsByGroup) -> list[list[Row]]:
    own = (
        [row for episode, rows in group for row in rows if policy_of(episode.seats[row.seat].player) == name]
        for group in by_group
    )
    return [rows for rows in own if rows]


def _combined(updates: Sequence[Mapping[str, float]]) -> Figures:
    if not updates:
        return {"loss": None, "grad_norm": None, "logprob_gap": None}
    # Only the first update sees the weights that sampled.
    extremes = {
        "grad_norm": max(each["grad_norm"] for each in updates),
        "logprob_gap": updates[0].get("logprob_gap"),
    }
    return {name: fmean(each[name] for each in updates) for name in updates[0]} | extremes
