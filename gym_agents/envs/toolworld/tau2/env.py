"""`Tau2Retail-v0`: the retail tasks of tau2-bench, from the user's copy of its data."""

import functools
import os
from pathlib import Path
from typing import Any

from gym_agents.core.hashing import digest_files
from gym_agents.envs.toolworld.env import WorldEnv
from gym_agents.envs.toolworld.tau2.source import files_of
from gym_agents.envs.toolworld.tau2.world import Retail, load_retail
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

_TICKET = (
    "This is a ticket, and its customer cannot be reached. It describes them and all that they would say, "
    'and calls them "you". Identify them, take each change that they want as confirmed, and make the '
    "changes that the policy allows. Unless they say that they ordered by mistake, an order that they "
    "cancel is no longer needed.\n\n"
)


class Tau2Retail(WorldEnv):
    """Its scores are not official tau2 scores. `faithful=True` keeps the original's defects and tasks."""

    max_turns = 50

    def __init__(self, data: str | os.PathLike[str], faithful: bool = False, **options: Any) -> None:
        folder = Path(data).expanduser()
        self.fingerprint = digest_files(files_of(folder))
        retail = _retail(folder, faithful, self.fingerprint)
        self.splits = list(dict.fromkeys([*self.splits, *retail.splits]))
        super().__init__(**options)
        self._world = retail.world
        self.left_out = dict(retail.left_out)
        """By task id, why a task of the benchmark is in no split."""
        ids = [task.id for task in self._world.tasks]
        self.use_tasks(
            range(len(ids)),
            lambda index: [name for name, listed in retail.splits.items() if ids[index] in listed],
        )

    def locate(self) -> tuple[World, WorldTask]:
        """The request is the bare scenario, which can also brief whoever plays the customer."""
        return self._world, self._world.tasks[self.task]

    def start(self) -> str:
        return _TICKET + super().start()


@functools.lru_cache(4)
def _retail(folder: Path, faithful: bool, fingerprint: str) -> Retail:
    """`fingerprint` is part of the cache's key, so that edited data is read again."""
    return load_retail(folder, faithful=faithful)
