"""Tool worlds: the spec, its interpreter, tools written in Python, grading and the world folder."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gym_agents.worlds.connection import WorldConnection
    from gym_agents.worlds.money import Money
    from gym_agents.worlds.python_tool import ToolBug

__all__ = ["Money", "ToolBug", "WorldConnection"]

_LAZY = {"Money": "money", "ToolBug": "python_tool", "WorldConnection": "connection"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
