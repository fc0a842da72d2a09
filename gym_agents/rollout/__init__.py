"""The one rollout loop, the runner that plays many episodes at once, and the run folder."""

from gym_agents.core.executor import executing
from gym_agents.rollout.counterfactual import counterfactual_values
from gym_agents.rollout.job import Job
from gym_agents.rollout.runner import run_episodes

__all__ = ["Job", "counterfactual_values", "executing", "run_episodes"]
