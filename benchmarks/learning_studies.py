"""What `learning.py` trains. docs/measurements.md says how the settings were chosen."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from gym_agents.core.schema import parse_yaml

Settings = dict[str, Any]

TASKS = Path(__file__).with_name("tiny_tasks.py")
RECIPES = Path(__file__).parents[1] / "trainers"


@dataclass(frozen=True)
class Study:
    recipe: Settings
    """All but the stages. Without a `model`, a tiny one is made for each seed."""
    warm_start: Settings
    methods: dict[str, Settings]
    teacher: Literal["oracle", "random"] = "oracle"
    measure: Literal["success", "reward"] = "success"
    tasks: int = 300

    @property
    def shares_start(self) -> bool:
        """A pretrained model's imitation is dear, so all seeds start from the first one's."""
        return "model" in self.recipe


def _tiny(env: str, shared: Settings, methods: dict[str, Settings]) -> Study:
    """Imitating random play teaches the form of a reply, and nothing else."""
    return Study(
        {
            "env": f"{TASKS}:{env}",
            "lora": None,
            "max_tokens": 2,
            "checkpoint_every": 1000,
            "micro_batch_tokens": 4096,
        },
        {"steps": 30, "tasks": 32, "learning_rate": 3e-3, "schedule": "linear", "keep": "all"},
        {name: {"method": name} | shared | own for name, own in methods.items()},
        teacher="random",
    )


def _shipped(name: str, measure: Literal["success", "reward"], tasks: int) -> Study:
    """A recipe of two stages: an imitation, and a method."""
    path = RECIPES / f"{name}.yaml"
    recipe = parse_yaml(path.read_text("utf-8"), path) | {"checkpoint_every": 2}
    (_, warm_start), (method, stage) = recipe.pop("stages").items()
    return Study(recipe, warm_start, {method: {"method": method} | stage}, measure=measure, tasks=tasks)


# Within a study, every method plays the same number of episodes a step.
STUDIES = {
    "doors": _tiny(
        "Doors",
        {"steps": 25, "tasks": 8, "group_size": 8, "learning_rate": 1e-3, "updates": 2},
        {
            "grpo": {},
            "rloo": {},
            "gigpo": {},
            "hgpo": {},
            "tree_grpo": {"group_size": 2, "rollout": {"branches": 3}},
            "ppo": {"tasks": 64, "group_size": 1},
            "turn_ppo": {"tasks": 64, "group_size": 1},
        },
    ),
    # With smaller batches or no entropy bonus, a team often settles for signalling only one of the colours.
    "signals": _tiny(
        "Signals",
        {
            "steps": 60,
            "tasks": 32,
            "group_size": 4,
            "learning_rate": 3e-4,
            "updates": 4,
            "loss": {"entropy": 0.05},
        },
        {"magrpo": {}, "dr_mas": {}, "maac": {"tasks": 128, "group_size": 1}},
    ),
    "household": _shipped("gigpo_household", "success", 200),
    "buyer": _shipped("grpo_buyer", "reward", 150),
}
