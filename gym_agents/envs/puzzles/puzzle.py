"""What the puzzles share: the difficulty option, splits by layout, and a fork that shares the state."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Self, get_args

from gym_agents.core.env import TextEnv
from gym_agents.core.errors import require_choice
from gym_agents.core.hashing import derive_rng, is_in_split

Difficulty = Literal["easy", "medium", "hard"]
InSplit = Callable[[object], bool]


class Puzzle(TextEnv):
    """A puzzle's own attributes are replaced and never changed in place, so that forks can share them."""

    blocking = False
    difficulty: Difficulty
    turn_limits: tuple[int, int, int]
    """The default `max_turns` of easy, medium and hard."""

    def __init__(self, *, difficulty: Difficulty = "medium", **options: Any) -> None:
        names = get_args(Difficulty)
        require_choice("difficulty", difficulty, names)
        self.difficulty = difficulty
        self.max_turns = self.turn_limits[names.index(difficulty)]
        super().__init__(**options)

    def generate_within(self, rng: random.Random, in_split: InSplit) -> Any:
        """Draw a task on a layout that `in_split` accepts."""
        raise NotImplementedError

    def fork(self) -> Self:
        return self.shallow_fork()

    def draw(self, seed: int) -> Any:
        # Splitting finished tasks would throw away four searches in five for the test split.
        return self.generate_within(derive_rng("task", self.split, seed), partial(is_in_split, self.split))
