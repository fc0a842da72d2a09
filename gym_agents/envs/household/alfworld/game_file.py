"""Reads one `game.tw-pddl` file."""

import functools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.files import read_text
from gym_agents.core.hashing import digest
from gym_agents.envs.household.alfworld.domain import read_domain
from gym_agents.envs.household.alfworld.goal import read_goal
from gym_agents.envs.household.alfworld.grammar import GrammarNarrator, read_grammar
from gym_agents.envs.household.alfworld.problem import read_problem, sections
from gym_agents.envs.household.game import Game

_PARTS = ("pddl_domain", "grammar", "pddl_problem")


@dataclass(frozen=True, slots=True)
class GameFile:
    path: Path
    version: str
    """A hash of all its text."""
    content: str = field(compare=False)
    """A hash of its facts and goal, which is the same in both dialects."""


def inspect_file(path: Path) -> GameFile | None:
    """Refuse unknown rules, wording or goals before any play. Give `None` if it is not marked solvable."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return _inspect(path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


@functools.lru_cache(8192)
def _inspect(path: Path, *_stamps: int) -> GameFile | None:
    """The stamps are part of the cache's key, so that an edited file is read again."""
    text = read_text(path)
    with _naming(path):
        data = _decode(text)
        if data.get("solvable") is not True:
            return None
        rules, grammar, problem = _parts(data)
        read_grammar(grammar, has_help=read_domain(rules).has_help)
        init, goal = sections(problem)
        read_goal(goal)
    return GameFile(path, digest(text), digest("".join(f"{init}{goal}".split())))


@functools.lru_cache(32)
def load_game(file: GameFile) -> Game:
    """The episodes of a group share the game, and parse it once."""
    text = read_text(file.path)
    with _naming(file.path):
        rules, wording, problem_text = _parts(_decode(text))
        domain = read_domain(rules)
        grammar, task = read_grammar(wording, has_help=domain.has_help)
        init, goal = sections(problem_text)
        problem = read_problem(init, domain)
        return Game(problem.room, problem.start, read_goal(goal), GrammarNarrator(grammar, task, problem))


def _decode(text: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is cut short, or is not JSON ({error}). Download or copy it again") from None
    if not isinstance(data, dict) or not data.keys() & {"solvable", *_PARTS}:
        raise InputError(f"it is not a JSON object with {', '.join(_PARTS)}")
    return data


def _parts(data: dict[str, Any]) -> list[str]:
    for name in _PARTS:
        if not isinstance(data.get(name), str):
            raise InputError(f"it has no text under {name!r}")
    return [data[name] for name in _PARTS]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path} cannot be played: {error}.") from None
