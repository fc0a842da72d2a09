"""A gym for training and benchmarking LLM agents with reinforcement learning."""

from typing import TYPE_CHECKING

from gym_agents.core import registry
from gym_agents.core.actions import ToolCall, extract_action, parse_tool_call
from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.episode import Ending, Episode, Seat, Task, Tokens, Turn
from gym_agents.core.errors import (
    ContextOverflow,
    GymAgentsError,
    InfrastructureError,
    InputError,
    InvalidAction,
    ReplayError,
)
from gym_agents.core.exports import lazy_exports
from gym_agents.core.registry import list_envs, make, register
from gym_agents.core.space import AnyText
from gym_agents.core.version import VERSION
from gym_agents.envs import BUILT_IN

if TYPE_CHECKING:
    from gym_agents.benchmarks.checks.suite import check
    from gym_agents.benchmarks.comparison import compare
    from gym_agents.benchmarks.evaluation import evaluate
    from gym_agents.benchmarks.export.writing import export
    from gym_agents.benchmarks.report.viewing import view
    from gym_agents.benchmarks.rescoring.audit import rescore
    from gym_agents.benchmarks.round_robin import tournament
    from gym_agents.benchmarks.suites.freezing import freeze_suite
    from gym_agents.benchmarks.suites.playing import evaluate_suite
    from gym_agents.core.game import GameOutcome, TextGame
    from gym_agents.envs.scaffold.package import new
    from gym_agents.envs.team.workflow import Workflow
    from gym_agents.models.merge import merge_checkpoint
    from gym_agents.rollout.run_folder import read_episodes
    from gym_agents.synthesis.authored.job import synth_gate
    from gym_agents.synthesis.bugs.job import synth_bugs
    from gym_agents.synthesis.from_db.job import synth_from_db
    from gym_agents.synthesis.from_prompt.job import synth_from_prompt
    from gym_agents.synthesis.procedural.job import synth_worlds
    from gym_agents.trainers.catalog import list_recipes
    from gym_agents.trainers.quickstart import quickstart
    from gym_agents.trainers.stored import estimate_advantages
    from gym_agents.trainers.training import train

__version__ = VERSION

__all__ = [
    "AnyText",
    "ContextOverflow",
    "Ending",
    "Episode",
    "GameOutcome",
    "GymAgentsError",
    "InfrastructureError",
    "InputError",
    "InvalidAction",
    "Outcome",
    "ReplayError",
    "Seat",
    "Task",
    "TextEnv",
    "TextGame",
    "Tokens",
    "ToolCall",
    "Turn",
    "Workflow",
    "check",
    "compare",
    "estimate_advantages",
    "evaluate",
    "evaluate_suite",
    "export",
    "extract_action",
    "freeze_suite",
    "list_envs",
    "list_recipes",
    "make",
    "merge_checkpoint",
    "new",
    "parse_tool_call",
    "quickstart",
    "read_episodes",
    "register",
    "rescore",
    "synth_bugs",
    "synth_from_db",
    "synth_from_prompt",
    "synth_gate",
    "synth_worlds",
    "tournament",
    "train",
    "view",
]

# These are imported on first use, which keeps `import gym_agents` quick.
_LAZY = {
    "GameOutcome": "core.game",
    "TextGame": "core.game",
    "Workflow": "envs.team.workflow",
    "check": "benchmarks.checks.suite",
    "compare": "benchmarks.comparison",
    "estimate_advantages": "trainers.stored",
    "evaluate": "benchmarks.evaluation",
    "evaluate_suite": "benchmarks.suites.playing",
    "export": "benchmarks.export.writing",
    "freeze_suite": "benchmarks.suites.freezing",
    "list_recipes": "trainers.catalog",
    "merge_checkpoint": "models.merge",
    "new": "envs.scaffold.package",
    "quickstart": "trainers.quickstart",
    "read_episodes": "rollout.run_folder",
    "rescore": "benchmarks.rescoring.audit",
    "synth_bugs": "synthesis.bugs.job",
    "synth_from_db": "synthesis.from_db.job",
    "synth_from_prompt": "synthesis.from_prompt.job",
    "synth_gate": "synthesis.authored.job",
    "synth_worlds": "synthesis.procedural.job",
    "tournament": "benchmarks.round_robin",
    "train": "trainers.training",
    "view": "benchmarks.report.viewing",
}


__getattr__ = lazy_exports(__name__, _LAZY)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


for _id, _target in BUILT_IN.items():
    register(_id, _target)
registry.register_plugins()
