"""Tool worlds: the spec, its interpreter, tools written in Python, grading and the world folder."""

from typing import TYPE_CHECKING

from gym_agents.core.exports import lazy_exports

if TYPE_CHECKING:
    from gym_agents.worlds.connection import WorldConnection
    from gym_agents.worlds.money import Money
    from gym_agents.worlds.python_tool import ToolBug

__all__ = ["Money", "ToolBug", "WorldConnection"]

_LAZY = {"Money": "money", "ToolBug": "python_tool", "WorldConnection": "connection"}


__getattr__ = lazy_exports(__name__, _LAZY)
