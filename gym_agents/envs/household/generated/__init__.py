"""`Household-v0`: unlimited generated games."""

from gym_agents.envs.household.generated.env import Household

__all__ = ["Household"]
