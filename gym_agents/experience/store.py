"""A SQLite file of lessons and skills, which any number of processes may share."""

import math
import os
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat

from gym_agents.core.errors import InfrastructureError, InputError, unknown_name
from gym_agents.core.hashing import digest
from gym_agents.core.schema import Strict
from gym_agents.experience.database import connect
from gym_agents.experience.similarity import WordIndex

Kind = Literal["lesson", "skill"]

LONGEST_TEXT = 2_000
_LONGEST_SITUATION = 4_000
_CANDIDATES = 100
_COLUMNS = "id, kind, text, situation, split, uses, earned"


class Retrieval(Strict):
    count: Annotated[int, Field(gt=0, le=_CANDIDATES, strict=True)] = 3
    min_similarity: Annotated[float, Field(ge=0, le=1)] = 0.2
    utility: NonNegativeFloat = 0.5
    exploration: NonNegativeFloat = 0.1


@dataclass(frozen=True, slots=True)
class Lesson:
    id: int
    kind: Kind
    text: str
    situation: str
    """The first observation of the episode that it came from. Retrieval compares this."""
    split: str
    uses: int
    earned: float

    @property
    def utility(self) -> float:
        """The mean reward of the episodes that were shown it, counting one more that earned a half."""
        return (self.earned + 0.5) / (self.uses + 1)


class LessonStore:
    """Gives out lessons of the train split, and of the splits in `also`. It may be used from any thread."""

    def __init__(
        self, path: str | os.PathLike[str], *, also: Collection[str] = (), read_only: bool = False
    ) -> None:
        self.path = Path(path).expanduser()
        self._splits = {"train", also} if isinstance(also, str) else {"train", *also}
        self._database, self._lock = connect(self.path, read_only=read_only), threading.Lock()
        self._index, self._ids, self._seen = WordIndex(), list[int](), 0

    def add(self, text: str, situation: str, *, kind: Kind = "lesson", split: str = "train") -> None:
        """Store a lesson, unless the same one is there for the same situation."""
        if kind not in get_args(Kind):
            raise InputError(unknown_name("kind", kind, get_args(Kind)))
        if not 0 < len(text.strip()) <= LONGEST_TEXT:
            raise InputError(f"A {kind} has 1 to {LONGEST_TEXT} characters, not {len(text.strip())}.")
        row = (kind, _storable(text.strip()), _storable(situation[:_LONGEST_SITUATION]), split)
        with self._transaction() as database:
            # INSERT OR IGNORE would use up an id, and a resumed run would number its lessons otherwise.
            database.execute(
                "INSERT INTO lessons (kind, text, situation, split, digest) SELECT ?, ?, ?, ?, ? "
                "WHERE NOT EXISTS (SELECT 1 FROM lessons WHERE digest = ?)",
                (*row, digest(row), digest(row)),
            )

    def credit(self, ids: Iterable[int], reward: float, episode: str, *, split: str = "train") -> None:
        """Count an episode's reward, held between 0 and 1, once for each lesson that it was shown.

        What happened on a held-out split counts only for that split's own lessons.
        """
        if not math.isfinite(reward):
            raise InputError(f"A reward must be finite, not {reward}.")
        with self._transaction() as database:
            database.executemany(
                "INSERT OR IGNORE INTO uses SELECT id, ?, ? FROM lessons "
                "WHERE id = ? AND ? IN ('train', split)",
                [(_storable(episode), min(max(reward, 0), 1), each, split) for each in ids],
            )

    def retrieve(self, situation: str, settings: Retrieval | None = None) -> list[Lesson]:
        """Rank the 100 most similar by similarity + utility * u + exploration * sqrt(ln(1 + N) / (1 + n)).

        u is a lesson's utility, n its uses, and N the uses of all those candidates. No text is given twice.
        """
        settings = settings or Retrieval()
        with self._transaction() as database:
            self._catch_up(database)
            nearest = self._index.nearest(situation[:_LONGEST_SITUATION], _CANDIDATES)
            similar = {self._ids[number]: near for number, near in nearest if near >= settings.min_similarity}
            query = f"SELECT {_COLUMNS} FROM lessons WHERE id IN ({','.join('?' * len(similar))})"
            found = [Lesson(*row) for row in database.execute(query, list(similar))]
        all_uses = sum(each.uses for each in found)

        def score(lesson: Lesson) -> tuple[float, int]:
            bonus = math.sqrt(math.log1p(all_uses) / (1 + lesson.uses))
            worth = settings.utility * lesson.utility + settings.exploration * bonus
            return similar[lesson.id] + worth, lesson.id

        best: dict[str, Lesson] = {}
        for lesson in sorted(found, key=score, reverse=True):
            best.setdefault(lesson.text, lesson)
        return list(best.values())[: settings.count]

    def __iter__(self) -> Iterator[Lesson]:
        """Give the lessons that may be retrieved, the oldest first."""
        with self._transaction() as database:
            rows = database.execute(f"SELECT {_COLUMNS} FROM lessons ORDER BY id").fetchall()
        return (each for each in (Lesson(*row) for row in rows) if each.split in self._splits)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _catch_up(self, database: sqlite3.Connection) -> None:
        """Another split's lessons stay out of the index, where they would change the weights of words."""
        query = "SELECT id, situation, split FROM lessons WHERE id > ? ORDER BY id"
        for number, situation, split in database.execute(query, [self._seen]):
            self._seen = number
            if split in self._splits:
                self._ids.append(number)
                self._index.add(situation)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.Error as error:
            raise InfrastructureError(f"The lesson store {self.path} failed: {error}.") from error


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()
