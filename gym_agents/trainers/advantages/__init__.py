"""Advantage estimators: pure functions from groups of episodes to values by turn or token."""

from gym_agents.trainers.advantages.normalising import standardise
from gym_agents.trainers.advantages.trajectories import Estimate, Trajectory, by_turn, peers_of

__all__ = ["Estimate", "Trajectory", "by_turn", "peers_of", "standardise"]
