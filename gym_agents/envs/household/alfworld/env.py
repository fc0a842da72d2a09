"""The environment over game files."""

import os
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError, InvalidAction
from gym_agents.core.hashing import digest
from gym_agents.envs.household.alfworld.catalog import OWN_SPLITS, find_games
from gym_agents.envs.household.alfworld.game_file import load_game
from gym_agents.envs.household.env import HouseholdEnv
from gym_agents.envs.household.game import Game
from gym_agents.envs.household.state import Action

_RULES = (
    "You are in a room of a house, with a task to do. Reply with one command a turn, in lower case, and "
    "name things with their numbers. You can hold one thing at a time. A command that is misspelt, or not "
    "possible now, changes nothing. The commands are:"
)


class ALFWorld(HouseholdEnv):
    """`games` is a game file, a folder of them, or the official download's tree."""

    splits = tuple(dict.fromkeys([*HouseholdEnv.splits, *OWN_SPLITS]))
    task: int

    def __init__(self, games: str | os.PathLike[str], **options: Any) -> None:
        super().__init__(**options)
        if not isinstance(games, str | os.PathLike) or games == "":
            raise InputError(f"games must be the path of a file or a folder, not {games!r}.")
        root = Path(os.path.abspath(os.path.expanduser(games)))  # noqa: PTH100, PTH111 (links keep their names)
        self._files, present = find_games(root, self.split)
        self.use_tasks(range(len(self._files)), lambda index: [self.split])
        self.has_splits = {"train", "test"} <= present
        self.fingerprint = digest([file.version for file in self._files])

    @property
    def paths(self) -> list[Path]:
        """The split's files. A seed plays the one at its index."""
        return [file.path for file in self._files]

    def task_key(self) -> str:
        return self._files[self.task].content

    def load(self) -> Game:
        game = load_game(self._files[self.task])
        forms = "\n".join(game.narrator.templates.values()).replace("{", "(").replace("}", ")")
        self.instructions = f"{_RULES}\n{forms}"
        return game

    def interpret(self, command: str) -> Action:
        raise InvalidAction("Nothing happens.")
