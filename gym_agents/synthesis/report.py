"""What the `synth` commands have in common: their manifest, and the report of what they made."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gym_agents.synthesis.gate.filling import Gated
from gym_agents.worlds.folder import save_world
from gym_agents.worlds.world import World

MANIFEST = "synth.json"


@dataclass(slots=True)
class SynthReport:
    """What a `synth` job made."""

    out: str
    worlds: int = 0
    tasks: int = 0
    test_tasks: int = 0
    tools: int = 0
    rejected: int = 0
    """How many proposed tasks failed the gate."""
    reasons: dict[str, int] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    """The parts of a source that are not in the world."""
    tables: list[str] = field(default_factory=list)
    """For a world from a database, each table with the key and references that it was given."""

    def add_world(self, world: World) -> None:
        origin: dict[str, Any] = world.spec.origin
        self.add(
            SynthReport(
                self.out,
                worlds=1,
                tasks=len(world.tasks),
                test_tasks=sum(task.split == "test" for task in world.tasks),
                tools=len(world.tools),
                reasons=origin.get("rejected", {}),
                left_out=origin.get("left_out", []),
            )
        )

    def add(self, other: "SynthReport") -> None:
        self.worlds += other.worlds
        self.tasks += other.tasks
        self.test_tasks += other.test_tasks
        self.tools += other.tools
        self.reasons = dict(Counter(self.reasons) + Counter(other.reasons))
        self.rejected = sum(self.reasons.values())
        self.left_out += other.left_out


def save_gated(gated: Gated, folder: Path) -> World:
    """Save a world with its count of rejections, so that a resumed job reports the same."""
    world = gated.world
    origin = world.spec.origin | {"rejected": dict(gated.rejected)}
    world.spec = world.spec.model_copy(update={"origin": origin})
    save_world(world, folder)
    return world
