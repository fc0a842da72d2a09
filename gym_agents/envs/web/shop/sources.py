"""Where the catalogue and the goals come from: the generator, or the user's files."""

import functools
import os
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import derive_rng
from gym_agents.envs.web.shop.catalog import Catalog
from gym_agents.envs.web.shop.generated.goals import draw_goal
from gym_agents.envs.web.shop.generated.products import generated_catalog
from gym_agents.envs.web.shop.oracle import Shopper
from gym_agents.envs.web.shop.pages import PAGE_SIZE
from gym_agents.envs.web.shop.product import Goal, Product
from gym_agents.envs.web.shop.reward import Grader
from gym_agents.envs.web.shop.supplied.goals import Instruction, goal_of
from gym_agents.envs.web.shop.supplied.loading import supplied_catalog

File = str | os.PathLike[str] | None

_DEFAULT_CATALOG_SIZE = 5000
_LEVELS = ("easy", "medium", "medium", "hard")
_UNREAD_WINS_KEPT = 0.2
"""Of the goals that are won with no reading. With all of them, an agent would learn not to read."""


class Generated:
    """Unlimited goals. The catalogue is built when the first one is drawn."""

    size = None
    fingerprint = ""

    def __init__(self, split: str, catalog_size: int | None, difficulty: str | None) -> None:
        self._split, self._difficulty = split, difficulty
        self._catalog_size = catalog_size or _DEFAULT_CATALOG_SIZE

    @functools.cached_property
    def catalog(self) -> Catalog:
        return generated_catalog(self._catalog_size)

    def goal(self, seed: int) -> tuple[Goal, str]:
        """Give a goal whose own words find a product that meets it within two pages, and its difficulty."""
        rng = derive_rng("shop", self._split, seed)
        level = self._difficulty or rng.choice(_LEVELS)
        while True:
            goal = draw_goal(rng, self.catalog, self._split, level)
            shopper = Shopper(self.catalog, Grader(goal, target_of(self.catalog, goal.asin)))
            is_kept = rng.random() < _UNREAD_WINS_KEPT or not shopper.wins_unread(goal.text)
            if is_kept and shopper.rank(goal.keywords, 2 * PAGE_SIZE) is not None:
                return goal, level


class Supplied:
    """Written goals are a finite set. Those of an attributes file get their options from the seed."""

    def __init__(
        self,
        split: str,
        catalog_size: int | None,
        catalog: str | os.PathLike[str],
        attributes: File,
        goals: File,
    ) -> None:
        self.catalog = supplied_catalog(
            Path(catalog).expanduser(), _path_of(attributes), _path_of(goals), catalog_size
        )
        self.fingerprint = self.catalog.path.stem
        self._split, self._rows = split, self.catalog.goal_rows(split)
        self.size = len(self._rows) if goals else None
        if not self._rows:
            raise InputError(f"The {split!r} split has no tasks. Use split='all' to play every task.")

    def goal(self, seed: int) -> tuple[Goal, int]:
        """A goal's difficulty is the number of attributes and options that it names."""
        rng = derive_rng("shop", self._split, seed)
        row = self._rows[seed] if self.size else rng.choice(self._rows)
        instruction = Instruction.restored(self.catalog.goal(row))
        rng = derive_rng("shop", row) if self.size else rng
        goal = goal_of(rng, instruction, target_of(self.catalog, instruction.asin))
        return goal, len(goal.attributes) + len(goal.options)


def target_of(catalog: Catalog, asin: str) -> Product:
    product = catalog.named(asin)
    assert product is not None
    return product


def _path_of(file: File) -> Path | None:
    return None if file is None else Path(file).expanduser()
