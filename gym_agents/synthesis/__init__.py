"""Makes worlds and their tasks, each proved by the gate. It exports what a Python world is written with."""

from typing import TYPE_CHECKING

from gym_agents.core.exports import lazy_exports

if TYPE_CHECKING:
    from gym_agents.synthesis.authored.definition import PythonWorld
    from gym_agents.synthesis.plans import (
        Compare,
        Condition,
        Difference,
        Step,
        Worded,
        answer_with,
        refuse_if,
    )
    from gym_agents.synthesis.proposal import deleted, inserted, updated

__all__ = [
    "Compare",
    "Condition",
    "Difference",
    "PythonWorld",
    "Step",
    "Worded",
    "answer_with",
    "deleted",
    "inserted",
    "refuse_if",
    "updated",
]

# These are imported on first use, so that an environment loads no generator that it does not need.
_LAZY = {
    "Compare": "plans",
    "Condition": "plans",
    "Difference": "plans",
    "PythonWorld": "authored.definition",
    "Step": "plans",
    "Worded": "plans",
    "answer_with": "plans",
    "deleted": "proposal",
    "inserted": "proposal",
    "refuse_if": "plans",
    "updated": "proposal",
}


__getattr__ = lazy_exports(__name__, _LAZY)
