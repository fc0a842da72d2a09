"""Makes worlds and their tasks. Every task passes the gate before it is kept."""

from gym_agents.synthesis.jobs import SynthReport, synth_from_db, synth_worlds

__all__ = ["SynthReport", "synth_from_db", "synth_worlds"]
