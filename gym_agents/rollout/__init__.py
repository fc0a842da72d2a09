"""The one rollout loop, the runner that plays many episodes at once, and the run folder."""

from gym_agents.rollout.loop import Job, Rollout
from gym_agents.rollout.runner import run_episodes

__all__ = ["Job", "Rollout", "run_episodes"]
