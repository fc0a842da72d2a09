"""Pays a stage's terms, and keeps what was paid, from which a resumed run takes up its state."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InfrastructureError
from gym_agents.core.files import atomic_file, json_line, read_versioned
from gym_agents.core.hashing import derive_seed
from gym_agents.rollout.players import learners_only
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.rewards.term import (
    Amount,
    Attempt,
    Failure,
    Models,
    Occasion,
    Pay,
    attempts_of,
    first_totals,
    total_of,
)
from gym_agents.trainers.schedule import Step
from gym_agents.trainers.stages import Reinforcement

REWARDS = "rewards"
LEDGER_FORMAT = 1


Payments = Mapping[str, Mapping[str, Amount]]
"""By seat and term."""


class Ledger:
    """Lasts for a stage. A step has a file, which is written before the step's checkpoint."""

    def __init__(self, recipe: Recipe, stage: Reinforcement, folder: Path, models: Models) -> None:
        self._recipe, self._terms, self._models = recipe, stage.rewards.terms, models
        self._folder = folder / REWARDS
        self._memories: dict[str, dict[str, float]] | None = None

    def pay(self, step: Step, episodes: Sequence[Episode]) -> tuple[list[Episode], dict[str, Any]]:
        """Give the episodes that every term could score, with their pay added, and the step's figures."""
        ordered = sorted(map(learners_only, episodes), key=lambda each: (each.group, each.attempt))
        attempts = attempts_of(ordered)
        self._folder.mkdir(exist_ok=True)
        paid: dict[str, dict[str, dict[str, Amount]]] = {each.id: defaultdict(dict) for each in ordered}
        errors: dict[str, str] = {}
        learnt, figures, warnings = {}, {}, []
        for name in self._terms:
            occasion = self._occasion(step, name)
            before, pays = dict(occasion.memory), self._pays(step, name, attempts, occasion)
            failed = {}
            for each, pay in zip(attempts, pays, strict=True):
                if isinstance(pay, Failure):
                    failed[each.episode.id] = f"{name}: {pay.cause}"
                else:
                    paid[each.episode.id][each.seat][name] = pay
            errors |= failed
            learnt[name] = {key: value for key, value in occasion.memory.items() if before.get(key) != value}
            totals = first_totals(attempts, pays)
            figures[name] = {"mean": fmean(totals) if totals else None, **occasion.figures}
            if failed:
                where = f"{REWARDS}/{self._path(step).name}"
                occasion.warnings.append(f"{len(failed)} episodes have no score, and {where} says why")
            warnings += [f"reward {name}: {each}" for each in occasion.warnings]
        if errors and errors.keys() >= {each.episode.id for each in attempts}:
            raise _stopped(step, f"no episode could be scored by {next(iter(errors.values()))}")
        kept = {key: own for key, own in paid.items() if key not in errors}
        with atomic_file(self._path(step)) as file:
            file.write(json_line({"format": LEDGER_FORMAT, "errors": errors, "paid": kept, "memory": learnt}))
        return _with_all(episodes, kept), {
            REWARDS: figures,
            "reward_errors": len(errors),
            "warnings": warnings,
        }

    def repay(self, step: Step, episodes: Sequence[Episode]) -> list[Episode]:
        """Give a step that was taken before a resume what it was paid then. No term is asked."""
        return _with_all(episodes, read_versioned(self._path(step), LEDGER_FORMAT)["paid"])

    def _pays(self, step: Step, name: str, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        try:
            pays = self._terms[name].pay(attempts, occasion)
        except InfrastructureError as error:
            raise _stopped(step, f"for the reward {name} {error}") from error
        return [
            pay if isinstance(pay, Failure) or math.isfinite(total_of(pay)) else Failure("it is not finite")
            for pay in pays
        ]

    def _occasion(self, step: Step, name: str) -> Occasion:
        if self._memories is None:
            self._memories = {each: {} for each in self._terms}
            for number in range(step.number - step.index, step.number):
                earlier = read_versioned(self._path(replace(step, number=number)), LEDGER_FORMAT)
                for each, learnt in earlier["memory"].items():
                    self._memories[each] |= learnt
        recipe = self._recipe
        return Occasion(
            self._models,
            self._path(step).with_suffix(f".{name}.jsonl"),
            derive_seed("rewards", recipe.seed, step.number),
            recipe.concurrency,
            recipe.prompt.system,
            self._memories[name],
        )

    def _path(self, step: Step) -> Path:
        return self._folder / f"step-{step.number:06}.json"


def _stopped(step: Step, cause: str) -> InfrastructureError:
    return InfrastructureError(f"Training stopped at step {step.number}, since {cause}")


def _with_all(episodes: Sequence[Episode], paid: Mapping[str, Payments]) -> list[Episode]:
    return [_with_pay(each, paid[each.id]) for each in episodes if each.id in paid]


def _with_pay(episode: Episode, payments: Payments) -> Episode:
    """Add each term as a reward part. One that the environment has under that name is added to."""
    parts, seats = [dict(turn.rewards) for turn in episode.turns], dict(episode.seats)
    for seat, by_term in payments.items():
        own = [index for index, turn in enumerate(episode.turns) if turn.seat == seat]
        last_move = [index for index in own if episode.turns[index].action is not None][-1:]
        totals = dict(seats[seat].rewards)
        for name, amount in by_term.items():
            totals[name] = totals.get(name, 0.0) + total_of(amount)
            places, values = (own, amount) if isinstance(amount, list) else (last_move, [amount])
            for index, value in zip(places, values, strict=False):
                if value:
                    parts[index][name] = parts[index].get(name, 0.0) + value
        seats[seat] = replace(seats[seat], rewards=totals)
    turns = tuple(replace(turn, rewards=own) for turn, own in zip(episode.turns, parts, strict=True))
    return replace(episode, turns=turns, seats=seats)
