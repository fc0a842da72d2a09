"""The sections of a recipe. docs/training.md and docs/methods.md say what each key does."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import pydantic
from pydantic import Field, NonNegativeFloat, PositiveFloat

from gym_agents.core.schema import Strict, tagged

Count = Annotated[int, Field(gt=0, strict=True)]
CountOrZero = Annotated[int, Field(ge=0, strict=True)]
Several = Annotated[int, Field(ge=2, strict=True)]
Share = Annotated[float, Field(ge=0, le=1)]
PositiveShare = Annotated[float, Field(gt=0, le=1)]
Aggregation = Literal[
    "token-mean", "seq-mean-token-mean", "seq-mean-token-sum", "seq-mean-token-sum-norm", "token-sum-norm"
]


class Lora(Strict):
    rank: Count = 16
    alpha: PositiveFloat | None = None
    """Twice the rank by default."""
    target_modules: Literal["all-linear"] | tuple[str, ...] = "all-linear"

    @property
    def alpha_in_use(self) -> float:
        return self.alpha or 2 * self.rank


class Source(Strict):
    """An environment, and its share of a mix."""

    env: str
    env_options: dict[str, Any] = Field(default_factory=dict)
    weight: PositiveFloat = 1.0

    @property
    def split(self) -> Any:
        return self.env_options.get("split", "train")

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in self.env_options.items() if name != "split"}


class Evaluation(Strict):
    every: Count
    tasks: Count = 50
    attempts: Count = 1
    temperature: NonNegativeFloat = 0.0
    split: str = "test"


class Sampler(Strict):
    """A vLLM server that samples in place of the trainer."""

    base_url: str | None = None
    model: str | None = None
    """The name that it serves the base model under; the recipe's `model` by default."""
    staleness: CountOrZero = 0
    """How many steps ahead of the trainer it samples."""


class Correction(Strict):
    """Truncated importance sampling, for a sampler whose probabilities differ from the trainer's."""

    level: Literal["token", "sequence"] = "token"
    cap: PositiveFloat = 2.0


class Kl(Strict):
    """A pull towards the policy that the stage began with."""

    weight: PositiveFloat = 0.001
    use: Literal["loss", "reward"] = "loss"
    form: Literal["k1", "k2", "k3"] | None = None
    """k3 as a loss, and k1 as a reward, by default."""

    @property
    def form_in_use(self) -> str:
        return self.form or ("k3" if self.use == "loss" else "k1")

    @pydantic.model_validator(mode="after")
    def _has_a_gradient(self) -> Self:
        if (self.use, self.form) == ("loss", "k1"):
            raise ValueError("k1 has no expected gradient as a loss. Use k2 or k3, or use it as a reward")
        return self


class Corridor(Strict):
    """EPO: keeps each turn's entropy between `low` and `high` times its mean so far."""

    low: NonNegativeFloat = 0.0
    high: PositiveFloat = 2.0
    weight: PositiveFloat = 1.0
    steps: Count = 150
    """The weight fades over this many."""
    flat_penalty: PositiveFloat | None = None
    """The released form, a constant with no gradient. By default the penalty is the distance outside."""


class Loss(Strict):
    clip_low: PositiveShare = 0.2
    clip_high: PositiveFloat = 0.2
    dual_clip: Annotated[float, Field(gt=1)] | None = 3.0
    ratio: Literal["token", "sequence"] = "token"
    sequence: Literal["row", "turn"] = "row"
    aggregation: Aggregation = "token-mean"
    length: Count | None = None
    """The constant of the `norm` aggregations. The recipe's `max_tokens` by default."""
    tis: Correction | None = None
    kl: Kl | None = None
    entropy: NonNegativeFloat = 0.0
    corridor: Corridor | None = None

    @pydantic.model_validator(mode="after")
    def _corridor_has_a_weight(self) -> Self:
        if self.corridor and not self.entropy:
            raise ValueError("the corridor is scaled by entropy, so that must be above 0")
        if self.corridor and self.corridor.low >= self.corridor.high:
            raise ValueError("the corridor's low must be below its high")
        return self


class Critic(Strict):
    kind: Literal["shared", "separate", "central"] = "shared"
    """One for all seats or one for each, which read a seat's own context, or one that reads every seat's."""
    learning_rate: PositiveFloat | None = None
    """The stage's by default."""
    clip: PositiveFloat | None = 0.5
    warmup: CountOrZero = 0
    """For this many steps, only the critic is trained."""


class Filter(Strict):
    top_fraction: PositiveShare | None = None
    top_p: PositiveShare | None = None
    min_p: Share | None = None

    @pydantic.model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError("give one of top_fraction, top_p and min_p")
        return self


class Replay(Strict):
    episodes: Count = 32
    """How many each step draws."""
    capacity: Count = 2000
    priority: Literal["advantage", "reward"] = "advantage"
    tau: PositiveFloat = 10.0
    alpha: NonNegativeFloat = 0.6
    beta: NonNegativeFloat = 0.4


class Horizon(Strict):
    turns: tuple[Count, ...] = Field(min_length=1)
    every: Count

    def limit(self, index: int) -> int:
        """Give the turn limit of a stage's step, counted from 0. ScalingInter, from Xi et al. (2025)."""
        return self.turns[min(index // self.every, len(self.turns) - 1)]


class SelfPlay(Strict):
    every: Count = 5
    """Steps between snapshots."""
    size: Count = 8
    current: Share = 0.5
    """The share of groups that the present policy plays against itself."""


class MutualInformation(Strict):
    every: Count = 5
    samples: Several = 64


class Independent(Strict):
    name: Literal["group"] = "group"


class Tree(Strict):
    """`group_size` trees, in each of which `branches` forks are made, `rounds` times."""

    name: Literal["tree"] = "tree"
    branches: Count = 2
    rounds: Count = 1
    keep: Count | None = None
    """Leaves a tree; all by default."""


class JointTree(Strict):
    """`group_size` joint actions in every state of the first `depth` steps."""

    name: Literal["joint_tree"] = "joint_tree"
    depth: Several = 2


class Retry(Strict):
    name: Literal["retry"] = "retry"
    turn: int | str = "random"
    attempts: Count = 2


class Counterfactual(Strict):
    name: Literal["counterfactual"] = "counterfactual"
    turns: Count | None = None
    """How many of an episode's moves are varied; all by default."""
    samples: Count = 2


class Muted(Strict):
    name: Literal["muted"] = "muted"


class Choice(Strict):
    name: Literal["choice"] = "choice"
    turns: Count = 2
    """How many of a demonstration's moves become tasks."""


if TYPE_CHECKING:
    Plan = Independent | Tree | JointTree | Retry | Counterfactual | Muted | Choice
else:
    _PLANS = (Independent, Tree, JointTree, Retry, Counterfactual, Muted, Choice)
    Plan = tagged("name", **{kind().name: kind for kind in _PLANS})
