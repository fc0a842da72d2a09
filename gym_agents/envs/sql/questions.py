"""Questions with gold queries, and how one is drawn from the templates."""

import functools
import random
from dataclasses import dataclass, replace

from gym_agents.core.hashing import is_in_split
from gym_agents.envs.sql.clauses import without_each_condition
from gym_agents.envs.sql.conditions import Unaskable
from gym_agents.envs.sql.grading import Expected, Grader
from gym_agents.envs.sql.reader import QueryError
from gym_agents.envs.sql.subjects import find_subjects
from gym_agents.envs.sql.templates import LEVELS

_DRAWS = 3000
_MOST_ROWS_ASKED_FOR = 50

_subjects = functools.lru_cache(64)(find_subjects)


@dataclass(frozen=True, slots=True)
class Question:
    database: str
    text: str
    gold: str
    kind: str
    difficulty: str
    hint: str = ""


def draw_question(rng: random.Random, name: str, grader: Grader, level: str, split: str) -> Question | None:
    """Keep a question only if it has one short answer, which is another one on a thinned copy.

    Each of its conditions must matter, or a query that ignored one would be paid.
    """
    subjects, (kind, templates) = _subjects(grader.database), LEVELS[level]
    for _ in range(_DRAWS if subjects else 0):
        try:
            text, gold = rng.choice(templates)(rng, rng.choice(subjects))
            # The same conditions in another order are the same question.
            if not is_in_split(split, " ".join(sorted(gold.split()))):
                continue
            first = grader.expect(gold)
        except (Unaskable, QueryError):
            continue
        if first.says_something and len(first.rows) <= _MOST_ROWS_ASKED_FOR:
            second = grader.second_opinion(gold, first)
            is_testable = not grader.database.thinned or (second and second.says_something)
            if is_testable and not any(_agrees(grader, each, first) for each in without_each_condition(gold)):
                return Question(name, text, gold, kind, level)
    return None


def _agrees(grader: Grader, query: str, expected: Expected) -> bool:
    """One row too many settles it, so the rest are not fetched."""
    try:
        return replace(grader, max_rows=len(expected.rows)).agrees(query, expected)
    except QueryError:
        return False
