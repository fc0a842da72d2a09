"""Places where an agent's commands run apart from the host."""

from gym_agents.sandbox.opening import open_sandbox
from gym_agents.sandbox.protocol import Blueprint, Limits, Result, Sandbox

__all__ = ["Blueprint", "Limits", "Result", "Sandbox", "open_sandbox"]
