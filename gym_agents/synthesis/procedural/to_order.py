"""Makes training tasks of the kinds that are asked for, in worlds that nobody has played."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.synthesis.procedural.compose import compose_world
from gym_agents.synthesis.procedural.design import Design
from gym_agents.synthesis.report import SynthReport, save_gated
from gym_agents.worlds.folder import has_world, load_world

_TASKS_PER_WORLD = 4
_FRUITLESS_WORLDS = 24


@dataclass(slots=True)
class Delivery:
    report: SynthReport
    tasks: list[tuple[Path, int]] = field(default_factory=list)
    """Each one's world, and its seed in that world's train split."""


def make_to_order(out: Path, series: int, design: Design, order: Mapping[str, int]) -> Delivery:
    """Fill an order by task type as far as the generator can. Worlds that `out` has are not made again."""
    owed, delivery = Counter(order), Delivery(SynthReport(str(out)))
    index = fruitless = 0
    while +owed and fruitless < _FRUITLESS_WORLDS:
        folder, before = out / f"world-{index:04}", len(delivery.tasks)
        if not has_world(folder):
            _make(folder, series, index, replace(design, tasks=_TASKS_PER_WORLD, kinds=frozenset(+owed)))
        if has_world(folder):
            world = load_world(folder)
            delivery.report.add_world(world)
            for seed, task in enumerate(each for each in world.tasks if each.split == "train"):
                if owed[task.type] > 0:
                    owed[task.type] -= 1
                    delivery.tasks.append((folder, seed))
        fruitless = 0 if len(delivery.tasks) > before else fruitless + 1
        index += 1
    return delivery


def _make(folder: Path, series: int, index: int, design: Design) -> None:
    try:
        gated = compose_world(series, index, design, "train")
    except InputError:
        return
    if any(task.split == "train" for task in gated.world.tasks):
        save_gated(gated, folder)
