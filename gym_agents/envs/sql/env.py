"""`SQL-v0`: answer a question with a read-only query."""

import functools
import os
from pathlib import Path
from typing import Any, Self

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import InputError, require_choice, require_count
from gym_agents.core.hashing import derive_rng, digest
from gym_agents.envs.sql.businesses import business_database, business_names
from gym_agents.envs.sql.database import Database, open_database
from gym_agents.envs.sql.grading import Grader
from gym_agents.envs.sql.question_files import QuestionFiles, read_questions
from gym_agents.envs.sql.questions import Question, draw_question
from gym_agents.envs.sql.reader import QueryError
from gym_agents.envs.sql.templates import LEVELS
from gym_agents.envs.sql.wording import INSTRUCTIONS, ROWS_SHOWN, inert, read_action, shown


class SQL(TextEnv):
    """The answer is a query. It must give the gold query's rows, here and on a copy with rows removed."""

    instructions = INSTRUCTIONS
    max_turns = 8
    task: Question

    def __init__(
        self,
        database: str | os.PathLike[str] | None = None,
        questions: str | os.PathLike[str] | None = None,
        difficulty: str | None = None,
        recheck: bool = True,
        max_rows: int = 10_000,
        max_steps: int | None = None,
        **options: Any,
    ) -> None:
        require_count("max_rows", max_rows)
        if max_steps is not None:
            require_count("max_steps", max_steps, 1000)
        if database is not None and not str(database).strip():
            raise InputError("database is empty. Give a SQLite file, a .sql script or a folder of CSV files.")
        location = None if database is None else Path(database).expanduser()
        files = None
        if questions is not None:
            if location is None:
                raise InputError("questions= needs database=, the database that they are about.")
            files = read_questions(Path(questions).expanduser(), location)
            self._allow_splits(files.splits.values())
        super().__init__(**options)
        self._recheck, self._max_rows, self._max_steps = recheck, max_rows, max_steps
        self._graders: dict[str, Grader] = {}
        if files is not None:
            self._serve(files, difficulty)
        else:
            self._prepare_draws(location, difficulty)
        if location is not None:
            hashes = [grader.database.fingerprint for grader in self._graders.values()]
            self.fingerprint = digest([files and files.fingerprint, hashes])

    def _add(self, name: str, database: Database) -> None:
        self._graders[name] = Grader(database, self._max_rows, self._max_steps or database.max_steps)

    def _serve(self, files: QuestionFiles, difficulty: str | None) -> None:
        if difficulty is not None:
            require_choice("difficulty", difficulty, {each.difficulty for each in files.splits})
        chosen = [each for each in files.splits if difficulty in (None, each.difficulty)]
        self.use_tasks(chosen, files.splits.__getitem__)
        in_split = list(self._tasks or ())
        for name in dict.fromkeys(each.database for each in in_split):
            self._add(name, files.database(name))
        self.use_tasks(files.gradable(in_split, self._graders), files.splits.__getitem__)

    def _prepare_draws(self, location: Path | None, difficulty: str | None) -> None:
        """Every database is made and tried now, so that no reset has to wait for one."""
        if difficulty is not None:
            require_choice("difficulty", difficulty, LEVELS)
        if location is None:
            for name in business_names(self.split):
                self._add(name, business_database(name))
        else:
            self._add("", open_database(location))
        # Businesses have tables in common, so their questions too are split by gold query.
        self._kinds = [
            (name, level)
            for name, grader in self._graders.items()
            for level in ([difficulty] if difficulty else LEVELS)
            if _sample(name, grader, level, self.split)
        ]
        if not self._kinds:
            subject = location or "the generated databases"
            wanted = f"{difficulty} question" if difficulty else "question"
            raise InputError(
                f"No {wanted} of the {self.split!r} split can be made "
                f"for {subject}: there are too few rows or references, or the limits are too low. "
                "Use split='all' or another difficulty, or give your own questions=."
            )

    def draw(self, seed: int) -> Question:
        rng = derive_rng("sql", self.split, seed)
        name, level = rng.choice(self._kinds)
        settings = (name, self._graders[name], level, self.split)
        question = draw_question(rng, *settings) or _sample(*settings)
        assert question is not None
        return question

    def start(self) -> str:
        self.task_type, self.difficulty = self.task.kind, self.task.difficulty
        self._grader = self._graders[self.task.database]
        self._results: frozenset[str] = frozenset()
        self._has_tried_gold = False
        hint = f"\nHint: {self.task.hint}" if self.task.hint else ""
        return inert(f"{self._grader.database.schema}\n\nQuestion: {self.task.text}{hint}")

    def act(self, action: str) -> Outcome:
        is_answer, statement = read_action(action)
        try:
            outcome = self._grade(statement) if is_answer else self._try(statement)
        except QueryError as error:
            return Outcome(inert(str(error)), valid=False)
        self._results |= {digest(outcome.observation)}
        return outcome

    def oracle(self) -> str:
        """It is told the gold query. It runs it, and submits it once it has seen the rows."""
        tag = "answer" if self._has_tried_gold or self.turn + 1 >= self.max_turns else "sql"
        return f"<{tag}>{self.task.gold}</{tag}>"

    def visible_state(self) -> object:
        return [self.task.database, self.task.text, sorted(self._results)]

    def fork(self) -> Self:
        """An episode's state is immutable, and no query can change the database."""
        return self.shallow_fork()

    def _try(self, statement: str) -> Outcome:
        self._has_tried_gold |= statement == self.task.gold
        return Outcome(shown(self._grader.database.reader.run(statement, ROWS_SHOWN, self._grader.max_steps)))

    def _grade(self, statement: str) -> Outcome:
        """A statement that fails on the database itself is refused, and can be mended."""
        first = self._grader.expect(self.task.gold)
        if not self._grader.agrees(statement, first):
            return Outcome("Wrong.", done=True)
        second = self._grader.second_opinion(self.task.gold, first) if self._recheck else None
        try:
            holds = second is None or self._grader.agrees(statement, second)
        except QueryError:
            holds = False
        if not holds:
            return Outcome("Wrong: the result is right for these rows, but not for others.", done=True)
        return Outcome("Correct.", success=True)


@functools.lru_cache(1024)
def _sample(name: str, grader: Grader, level: str, split: str) -> Question | None:
    """Show that a database has questions of a kind. It also stands in if a task's own draws all fail."""
    return draw_question(derive_rng("sql sample"), name, grader, level, split)
