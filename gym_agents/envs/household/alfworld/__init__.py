"""`ALFWorld-v0`: the user's ALFWorld game files, played as the original engine plays them."""

from gym_agents.envs.household.alfworld.env import ALFWorld

__all__ = ["ALFWorld"]
