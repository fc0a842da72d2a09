"""Draws a task: a goal, a layout, and where each thing lies."""

import functools
import random
from collections import Counter
from dataclasses import dataclass

from gym_agents.core.hashing import is_in_split, split_by_content
from gym_agents.envs.household.generated.house import house
from gym_agents.envs.household.goals import TREATMENTS, Goal, TaskType

Layout = tuple[tuple[str, int], ...]
"""How many there are of each kind of receptacle."""


@dataclass(frozen=True, slots=True)
class Level:
    size: tuple[float, float]
    """The part of each range in `house.yaml` that is drawn from."""
    spares: tuple[int, int]
    """The least and the most things of the goal's kind, beyond those that it needs."""
    behind_doors: bool | None
    """Whether those things are all in openable receptacles, or none is. `None` leaves it to chance."""
    max_turns: int


LEVELS = {
    "easy": Level((0.0, 0.35), (1, 2), False, 30),
    "medium": Level((0.0, 1.0), (0, 2), None, 70),
    "hard": Level((0.6, 1.0), (0, 0), True, 100),
}


@dataclass(frozen=True, slots=True)
class Task:
    room: str
    layout: Layout
    goal: Goal
    placements: tuple[tuple[str, str], ...]
    """The name of each thing, and of its receptacle."""
    phrasing: int


def draw_task(rng: random.Random, split: str, level: Level) -> Task:
    """The goal and the layout are each put in a split by their own hash, so neither is in both."""
    task_type = rng.choice(list(TaskType))
    room = rng.choice([name for name, kind in house().rooms.items() if task_type in kind.task_types])
    goal = rng.choice(goals_by_split()[room, task_type, split])
    layout = _draw_layout(rng, room, goal, level)
    while not is_in_split(split, f"{room} {layout}"):
        layout = _draw_layout(rng, room, goal, level)
    return Task(room, layout, goal, _draw_placements(rng, room, layout, goal, level), rng.randrange(2))


@functools.cache
def goals_by_split() -> dict[tuple[str, TaskType, str], list[Goal]]:
    """List the goals of each room, task type and split. A goal's split is the same in every room."""
    goals: dict[tuple[str, TaskType, str], list[Goal]] = {}
    for room, kind in house().rooms.items():
        for task_type in kind.task_types:
            for thing in kind.things:
                for target in _targets(room, task_type, thing):
                    for split in ("all", split_by_content(f"{task_type} {thing} {target}")):
                        goals.setdefault((room, task_type, split), []).append(Goal(task_type, thing, target))
    return goals


def _targets(room: str, task_type: TaskType, thing: str) -> list[str]:
    """Leave out a target that is the only place where the thing could start, at any difficulty."""
    if task_type is TaskType.LIGHT:
        targets = list(house().lamps)
    elif task_type in TREATMENTS and TREATMENTS[task_type] not in house().things[thing].allows:
        return []
    else:
        targets = _places(room, thing)
    certain = [kind for kind in _places(room, thing) if house().rooms[room].furniture[kind][0]]
    return [
        target
        for target in targets
        if len({house().receptacles[kind].openable for kind in certain if kind != target}) == 2
    ]


@functools.cache
def _places(room: str, thing: str) -> list[str]:
    return [kind for kind in house().rooms[room].furniture if thing in house().receptacles[kind].accepts]


def _draw_layout(rng: random.Random, room: str, goal: Goal, level: Level) -> Layout:
    counts = (
        (kind, max(_draw_count(rng, bounds, level), int(kind == goal.target)))
        for kind, bounds in house().rooms[room].furniture.items()
    )
    return tuple((kind, count) for kind, count in counts if count)


def _draw_count(rng: random.Random, bounds: tuple[int, int], level: Level) -> int:
    """Round by chance, so that even a range of 0 to 1 varies at every level."""
    least, most = bounds
    return min(most, int(least + (most - least) * rng.uniform(*level.size) + rng.random()))


def _draw_placements(
    rng: random.Random, room: str, layout: Layout, goal: Goal, level: Level
) -> tuple[tuple[str, str], ...]:
    """Nothing of the goal's kind starts in a target, so no task starts solved or half solved."""
    kinds, counts = house().rooms[room], dict(layout)
    starts = [
        kind
        for kind in _places(room, goal.thing)
        if kind in counts
        and kind != goal.target
        and level.behind_doors in (None, house().receptacles[kind].openable)
    ]
    copies = (2 if goal.task_type is TaskType.TWO else 1) + rng.randint(*level.spares)
    placed = [(goal.thing, rng.choice(starts)) for _ in range(copies)]
    if goal.task_type is TaskType.LIGHT:
        surfaces = [kind for kind in counts if kind in house().surfaces]
        lamps = [lamp for lamp in house().lamps if lamp == goal.target or rng.random() < 0.3]
        placed += [(lamp, rng.choice(surfaces)) for lamp in lamps]
    others = [thing for thing in kinds.things if thing != goal.thing]
    for thing in rng.choices(others, k=_draw_count(rng, kinds.count, level) - len(placed)):
        placed.append((thing, rng.choice([kind for kind in _places(room, thing) if kind in counts])))
    numbers: Counter[str] = Counter()
    placements = []
    for thing, kind in placed:
        numbers[thing] += 1
        placements.append((f"{thing} {numbers[thing]}", f"{kind} {rng.randrange(counts[kind]) + 1}"))
    return tuple(sorted(placements))
