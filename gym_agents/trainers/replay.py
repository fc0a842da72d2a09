"""Freshness-aware prioritised replay: old episodes are trained on again, the large and recent ones most."""

import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gym_agents.trainers.advantages.normalising import Floats
from gym_agents.trainers.rows import Row
from gym_agents.trainers.settings import Replay


@dataclass(frozen=True, slots=True)
class _Entry:
    rows: Sequence[Row]
    size: float
    step: int


class ReplayBuffer:
    """Holds episodes as rows, with the advantages and the sampler's log-probabilities that they first had."""

    def __init__(self, settings: Replay) -> None:
        self._settings = settings
        self._entries: deque[_Entry] = deque(maxlen=settings.capacity)

    def add(self, rows: Sequence[Row], reward: float, step: int) -> None:
        advantages = [abs(value) for row in rows for value in row.masked(row.advantages)]
        size = abs(reward) if self._settings.priority == "reward" else sum(advantages) / len(advantages)
        self._entries.append(_Entry(rows, size, step))

    def chances(self, step: int) -> tuple[Floats, Floats]:
        """Give each entry's chance P ~ (size exp(-age / tau))^alpha, and its weight (P / min P)^-beta."""
        settings = self._settings
        sizes, ages = np.array([(entry.size, step - entry.step) for entry in self._entries]).T
        priorities = np.maximum((sizes + 1e-6) * np.exp(-ages / settings.tau), 1e-8) ** settings.alpha
        return priorities / priorities.sum(), (priorities / priorities.min()) ** -settings.beta

    def draw(self, step: int, rng: random.Random) -> list[list[Row]]:
        """Draw one episode from each of `episodes` equal slices of the total chance."""
        if not self._entries:
            return []
        chances, weights = self.chances(step)
        count = min(self._settings.episodes, len(self._entries))
        points = [(number + rng.random()) / count for number in range(count)]
        drawn = np.minimum(np.searchsorted(chances.cumsum(), points, side="right"), len(chances) - 1)
        return [
            [replace(row, weight=float(weights[index])) for row in self._entries[index].rows]
            for index in drawn
        ]
