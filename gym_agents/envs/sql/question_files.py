"""Reads the user's questions, and finds the database that each is about."""

import functools
import logging
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest, digest_files
from gym_agents.core.records import Record, files_by_split, read_records, splits_of, stamp_of
from gym_agents.envs.sql.database import Database, open_database
from gym_agents.envs.sql.grading import Grader
from gym_agents.envs.sql.questions import Question
from gym_agents.envs.sql.reader import QueryError

_CAUSES_SHOWN = 5


class QuestionFiles:
    """Spider's and BIRD's layout, of which JSONL with `question` and `sql` is the simplest case."""

    def __init__(self, files: list[tuple[Path, str]], location: Path) -> None:
        self._location = location
        self._records: dict[Question, Record] = {}
        self._paths: dict[str, Path] = {}
        questions, labels = [], []
        for path, split in files:
            for record in read_records(path):
                questions.append(self._question(record))
                labels.append(split or record.text("split", default="").lower())
        if not questions:
            raise InputError(f"{files[0][0]} has no questions.")
        contents = [
            f"{each.database} {' '.join(each.gold.lower().rstrip('; ').split())}" for each in questions
        ]
        self.splits: dict[Question, set[str]] = {}
        for question, names in zip(questions, splits_of(labels, contents), strict=True):
            self.splits.setdefault(question, set()).update(names)
        self.fingerprint = digest_files(path for path, _ in files)
        self._causes: dict[tuple[Question, Grader], str] = {}
        self._reported: set[str] = set()

    def database(self, name: str) -> Database:
        return open_database(self._paths[name])

    def gradable(self, questions: list[Question], graders: dict[str, Grader]) -> list[Question]:
        """Leave out, and report, those whose gold query fails, has no one result or gives nothing."""
        causes = {each: cause for each in questions if (cause := self._cause(each, graders[each.database]))}
        shown = [
            str(self._records[each].error(cause)) for each, cause in list(causes.items())[:_CAUSES_SHOWN]
        ]
        report = "\n  ".join([f"{len(causes):,} of {len(questions):,} questions cannot be graded:", *shown])
        if len(causes) == len(questions):
            raise InputError(report)
        if causes and digest(report) not in self._reported:
            self._reported.add(digest(report))
            logging.getLogger(__name__).warning("%s\nThey are left out.", report)
        return [each for each in questions if each not in causes]

    def _cause(self, question: Question, grader: Grader) -> str:
        if (question, grader) not in self._causes:
            try:
                is_empty = all(cell is None for row in grader.expect(question.gold).rows for cell in row)
                cause = "the gold query gives nothing, as many wrong ones would." if is_empty else ""
            except QueryError as error:
                cause = f"the gold query cannot be used. {error}"
            self._causes[question, grader] = cause
        return self._causes[question, grader]

    def _question(self, record: Record) -> Question:
        # Spider's `sql` is a parse tree, and its `query` the text.
        gold = record.text(*(("query",) if isinstance(record.get("sql"), dict) else ("sql", "query")))
        question = Question(
            self._database_name(record),
            record.text("question"),
            gold,
            "question",
            record.text("difficulty", "hardness", default="unknown"),
            record.text("evidence", default=""),
        )
        self._records.setdefault(question, record)
        return question

    def _database_name(self, record: Record) -> str:
        name, folder = record.text("db_id", default=""), self._location
        if name in self._paths:
            return name
        if not folder.is_dir() or any(folder.glob("*.[cCtT][sS][vV]")):
            if self._paths:
                raise record.error(
                    f"there is more than one db_id, so {folder} must be a folder of databases."
                )
            self._paths[name] = folder
            return name
        if not name:
            raise record.missing("db_id")
        files = [
            place / f"{name}{suffix}" for place in (folder / name, folder) for suffix in (".sqlite", ".db")
        ]
        found = [path for path in files if "/" not in name and path.is_file()] if len(name) < 200 else []
        if not found:
            raise record.error(f"there is no database {files[0]} for its db_id.")
        self._paths[name] = found[0]
        return name


def read_questions(questions: Path, database: Path) -> QuestionFiles:
    files = tuple((path, split, stamp_of(path)) for path, split in files_by_split(questions))
    return _read(files, database.absolute() if database.exists() else database)


@functools.lru_cache(8)
def _read(files: tuple[tuple[Path, str, object], ...], database: Path) -> QuestionFiles:
    return QuestionFiles([(path, split) for path, split, _ in files], database)
