"""The kinds of stage that a recipe chains, and which of their settings go together."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import pydantic
from pydantic import Field, NonNegativeFloat, PositiveFloat

from gym_agents.core.schema import Strict, tagged
from gym_agents.trainers.advantages.estimator import Estimator
from gym_agents.trainers.coaching.settings import Curriculum, Hints, Lessons, Trials, spelt_out
from gym_agents.trainers.methods import METHODS, with_defaults
from gym_agents.trainers.rewards.settings import Rewards
from gym_agents.trainers.settings import (
    Count,
    Critic,
    Filter,
    Horizon,
    Independent,
    Loss,
    MutualInformation,
    Plan,
    Replay,
    SelfPlay,
    Source,
)

_NEEDS_NO_GROUP = {"rebn", "reinforce_pp", "counterfactual", "token_gae", "turn_gae", "duca", "maac", "hae"}
_NEEDS_PLAN = {"counterfactual": "counterfactual", "marginal": "muted"}


class _Stage(Strict):
    steps: Count
    tasks: Count = 8
    """How many new tasks each step takes."""
    learning_rate: PositiveFloat
    schedule: Literal["constant", "linear"] = "constant"
    """`linear` lowers the rate towards zero over the stage."""
    max_grad_norm: PositiveFloat = 1.0
    weight_decay: NonNegativeFloat = 0.0
    updates: Count = 1
    """How many optimiser steps share out each step's groups."""
    epochs: Count = 1

    env: str = ""
    env_options: dict[str, Any] = Field(default_factory=dict)
    mix: tuple[Source, ...] = ()
    seats: dict[str, str] | None = None
    horizon: Horizon | None = None


class Imitation(_Stage):
    method: Literal["imitation"] = "imitation"
    run: str | None = None
    """A run folder to learn from, in place of the oracle."""
    keep: Literal["all", "success"] | None = None
    """All of the oracle's episodes, and the successes of a run, by default."""


class Sampled(_Stage):
    """A stage that plays the policy itself."""

    group_size: Count = 8
    temperature: PositiveFloat = 1.0
    curriculum: Annotated[Curriculum | None, pydantic.BeforeValidator(spelt_out)] = None
    lessons: Lessons | None = None
    hints: Hints | None = None

    @pydantic.model_validator(mode="after")
    def _curriculum_fits(self) -> Self:
        curriculum = self.curriculum
        if curriculum and curriculum.name == "signal" and self.group_size < 2:
            raise ValueError("a task's signal is how its attempts differ, so group_size must be at least 2")
        levels = curriculum.levels if curriculum and curriculum.name == "ladder" else ()
        if self.horizon and any("max_turns" in level for level in levels):
            raise ValueError("the horizon and the curriculum's levels both set max_turns")
        return self


class Rejection(Sampled):
    method: Literal["rejection"] = "rejection"
    keep: Literal["success", "best"] = "success"


class Reinforcement(Sampled):
    method: str = "grpo"
    advantage: dict[str, Any] = Field(default_factory=dict)
    rollout: Plan = Independent()
    trials: Trials | None = None
    loss: Loss = Loss()
    critic: Critic | None = None
    rewards: Rewards = Rewards()
    reward_scale: PositiveFloat = 1.0
    invalid_penalty: NonNegativeFloat = 0.0
    overflow: Literal["skip", "score"] = "skip"
    filter: Filter | None = None
    replay: Replay | None = None
    self_play: SelfPlay | None = None
    mutual_information: MutualInformation | None = None
    shuffle_rewards: bool = False
    """A control: each episode is paid another's return, so whatever it gains is not owed to the reward."""

    @property
    def estimator(self) -> Estimator:
        return Estimator.of(self.advantage)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _fill_in(cls, data: Any) -> Any:
        return with_defaults(data) if isinstance(data, dict) else data

    @pydantic.field_validator("advantage")
    @classmethod
    def _spell_out_options(cls, advantage: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(advantage.get("name"), str):
            raise ValueError("give the estimator's name, or file.py:function")
        return {"name": advantage["name"], **Estimator.of(advantage).options}

    @pydantic.model_validator(mode="after")
    def _parts_fit(self) -> Self:
        for fault in (*self._estimator_faults(), *self._loss_faults(), *self._rollout_faults()):
            raise ValueError(fault)
        return self

    def _estimator_faults(self) -> Iterator[str]:
        estimator, plan, critic = self.estimator, self.rollout.name, self.critic
        name, uses_values = estimator.name, "values" in estimator.takes
        compares = ":" not in name and name not in _NEEDS_NO_GROUP and plan not in ("tree", "retry")
        if (compares or self.filter) and self.group_size < 2:
            yield f"{name if compares else 'a filter'} compares attempts, so group_size must be at least 2"
        if uses_values and not critic:
            yield f"{name} needs a critic: add `critic: {{}}`"
        if critic and not uses_values:
            yield f"{name} reads no values, so it can have no critic"
        if critic and critic.kind == "central" and name in ("token_gae", "hae"):
            yield f"a central critic values turns, and {name} tokens"
        if critic and critic.warmup >= self.steps:
            yield "critic.warmup leaves no step for the policy"
        if _NEEDS_PLAN.get(name, plan) != plan:
            yield f"{name} needs `rollout: {_NEEDS_PLAN[name]}`"
        if plan in _NEEDS_PLAN.values() and "counterfactuals" not in estimator.takes:
            yield f"rollout {plan} plays counterfactuals, which {name} does not read"

    def _loss_faults(self) -> Iterator[str]:
        pays_kl = self.loss.kl is not None and self.loss.kl.use == "reward"
        unhints = self.hints is not None and self.hints.train_without
        if self.replay and (self.critic or pays_kl):
            yield "replay keeps old advantages, so it cannot go with a critic or a KL reward"
        if self.loss.ratio == "sequence" and not self.loss.tis and (self.replay or unhints):
            cause = "replayed episodes" if self.replay else "a hint that is taken out"
            yield f"a sequence's ratio does not correct for {cause}: add `loss: {{tis: {{}}}}`"
        if pays_kl and unhints:
            yield "with hints.train_without, a KL reward would charge for following the hint"
        if pays_kl and self.rollout.name in _NEEDS_PLAN.values():
            yield "counterfactuals are not paid a KL reward, so it cannot go with them"

    def _rollout_faults(self) -> Iterator[str]:
        plan = self.rollout.name
        if self.trials and plan != "group":
            yield f"trials cannot go with the rollout {plan}"
        if plan == "choice" and (self.curriculum or self.lessons or self.hints):
            yield "the rollout choice makes its own tasks, so it takes no curriculum, lessons or hints"


if TYPE_CHECKING:
    Stage = Imitation | Rejection | Reinforcement
else:
    Stage = tagged(
        "method", imitation=Imitation, rejection=Rejection, **dict.fromkeys(METHODS, Reinforcement)
    )
