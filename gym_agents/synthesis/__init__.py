"""Makes worlds and their tasks. Every task passes the gate before it is kept."""

from typing import TYPE_CHECKING

from gym_agents.core.exports import lazy_exports

if TYPE_CHECKING:
    from gym_agents.synthesis.authored.definition import PythonWorld
    from gym_agents.synthesis.authored.job import GateReport, synth_gate
    from gym_agents.synthesis.bugs.job import BugsReport, synth_bugs
    from gym_agents.synthesis.from_db.job import synth_from_db
    from gym_agents.synthesis.from_prompt.job import synth_from_prompt
    from gym_agents.synthesis.plans import (
        Compare,
        Condition,
        Difference,
        Step,
        Worded,
        answer_with,
        refuse_if,
    )
    from gym_agents.synthesis.procedural.job import synth_worlds
    from gym_agents.synthesis.proposal import deleted, inserted, updated
    from gym_agents.synthesis.report import SynthReport

__all__ = [
    "BugsReport",
    "Compare",
    "Condition",
    "Difference",
    "GateReport",
    "PythonWorld",
    "Step",
    "SynthReport",
    "Worded",
    "answer_with",
    "deleted",
    "inserted",
    "refuse_if",
    "synth_bugs",
    "synth_from_db",
    "synth_from_prompt",
    "synth_gate",
    "synth_worlds",
    "updated",
]

# These are imported on first use, so that an environment loads no generator that it does not need.
_LAZY = {
    "BugsReport": "bugs.job",
    "Compare": "plans",
    "Condition": "plans",
    "Difference": "plans",
    "GateReport": "authored.job",
    "PythonWorld": "authored.definition",
    "Step": "plans",
    "SynthReport": "report",
    "Worded": "plans",
    "answer_with": "plans",
    "deleted": "proposal",
    "inserted": "proposal",
    "refuse_if": "plans",
    "synth_bugs": "bugs.job",
    "synth_from_db": "from_db.job",
    "synth_from_prompt": "from_prompt.job",
    "synth_gate": "authored.job",
    "synth_worlds": "procedural.job",
    "updated": "proposal",
}


__getattr__ = lazy_exports(__name__, _LAZY)
