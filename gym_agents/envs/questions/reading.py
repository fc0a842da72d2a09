"""Reads a file of questions, or a folder with a file for each split."""

import functools
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from gym_agents.core.decimals import marks_in_use, readings_of, two_readings
from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest_files
from gym_agents.core.records import Record, files_by_split, read_records, splits_of, stamp_of
from gym_agents.envs.questions.answer_key import AnswerKey, right_letters
from gym_agents.envs.questions.fields import answers_of, choices_of, question_of
from gym_agents.envs.questions.marks import after_hashes, boxed
from gym_agents.envs.questions.question import Grader, Question


@dataclass(frozen=True, slots=True)
class Layout:
    """What the user says of a file, where its own names do not."""

    question_field: str | None = None
    answer_field: str | None = None
    answer_key: AnswerKey | None = None


@dataclass(frozen=True, slots=True)
class QuestionSet:
    splits: dict[Question, set[str]]
    names_splits: bool
    fingerprint: str


def read_questions(location: Path, layout: Layout, grader: Grader) -> QuestionSet:
    files = tuple((path, split, stamp_of(path)) for path, split in files_by_split(location))
    return _read(files, layout, grader)


@functools.lru_cache(8)
def _read(files: tuple[tuple[Path, str, object], ...], layout: Layout, grader: Grader) -> QuestionSet:
    records, labels = [], []
    for path, split, _ in files:
        for record in _records(path):
            records.append(record)
            labels.append(split or record.text("split", "extra_info.split", default="").lower())
    if not records:
        raise InputError(f"{files[0][0]} has no questions.")
    questions = _questions(records, layout)
    for record, question in zip(records, questions, strict=True):
        if grader.model_reply(question) is None:
            raise record.error(f"no reply can give the answer {question.answers[0]!r:.60}.")
    # Rows that ask the same thing are one task, which accepts the answers of them all.
    merged: dict[str, Question] = {}
    splits: dict[str, set[str]] = {}
    for question, names in zip(questions, splits_of(labels, list(map(_content, questions))), strict=True):
        first = merged.setdefault(question.shown, question)
        merged[question.shown] = replace(
            first, answers=tuple(dict.fromkeys(first.answers + question.answers))
        )
        splits.setdefault(question.shown, set()).update(names)
    by_question = {question: splits[shown] for shown, question in merged.items()}
    return QuestionSet(by_question, any(labels), digest_files(path for path, _, _ in files))


def _content(question: Question) -> str:
    """Case, spacing, the closing mark and the order of the choices do not make another question."""
    parts = [question.text, *sorted(choice.casefold() for choice in question.choices)]
    content = "\n".join("".join(part.casefold().split()).rstrip("?.") for part in parts)
    return unicodedata.normalize("NFC", content)


def _questions(records: list[Record], layout: Layout) -> list[Question]:
    texts = [question_of(record, layout.question_field) for record in records]
    rows = [(record, choices_of(record), answers_of(record, layout.answer_field)) for record in records]
    letters = iter(right_letters([row for row in rows if row[1]], layout.answer_key))
    finals = [[] if choices else list(map(_final, written)) for _, choices, written in rows]
    with_commas = _files_with_decimal_commas(records, finals)
    questions = []
    for text, (record, choices, written), final in zip(texts, rows, finals, strict=True):
        accepted = _with_points(record, final) if record.path in with_commas else final
        answers = next(letters) if choices else tuple(accepted)
        kind = record.text("type", "task_type", "category", "subject", "topic", "data_source", default="")
        level = record.text("difficulty", "level", default="")
        solution = written[0] if not choices and _final(written[0]) != written[0] else ""
        questions.append(
            Question(text, answers, tuple(choices.values()), kind or "question", level or "unknown", solution)
        )
    return questions


def _final(answer: str) -> str:
    """GSM8K ends a worked solution with `#### 18`, and MATH boxes the result."""
    return (after_hashes(answer) or boxed(answer) or [answer])[-1]


def _files_with_decimal_commas(records: list[Record], answers: list[list[str]]) -> set[Path]:
    """Give those that may have them.

    Beside decimal points, `2,5` is more likely a list, unless the cells were parted for its sake.
    """
    fitting: dict[tuple[Path, str], list[dict[str, Decimal]]] = {}
    for record, own in zip(records, answers, strict=True):
        if record.delimiter:
            fitting.setdefault((record.path, record.delimiter), []).extend(map(_as_number, own))
    return {
        path
        for (path, delimiter), readings in fitting.items()
        if "," in marks_in_use(readings, delimiter)
        and (delimiter == ";" or all(each.keys() != {"."} for each in readings))
    }


def _with_points(record: Record, answers: list[str]) -> Iterator[str]:
    """Where a spreadsheet has saved 2.5 as `2,5`, accept both."""
    for answer in answers:
        readings = _as_number(answer)
        if len(set(readings.values())) > 1:
            raise record.error(two_readings("answer", answer))
        yield answer
        if readings.keys() == {","}:
            yield f"{readings[',']:f}"


def _as_number(answer: str) -> dict[str, Decimal]:
    """In a ledger `(2,5)` is negative, and in an answer it is a pair."""
    return {} if answer.startswith("(") else readings_of(answer)


def _records(path: Path) -> Iterator[Record]:
    for record in read_records(path):
        yield replace(
            record, fields={name: None if each == "" else each for name, each in record.fields.items()}
        )
