"""Questions, and the files that hold them."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gym_agents.core.hashing import digest_files
from gym_agents.core.records import Record, files_by_split, listed, read_records, splits_of, stamp_of
from gym_agents.envs.search.corpus import as_whole
from gym_agents.envs.search.scoring import normalised

_ANSWER_FIELDS = ("golden_answers", "answers", "answer", "reward_model.ground_truth.target")


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    answers: tuple[str, ...]
    kind: str
    difficulty: int | str
    gold_titles: tuple[str, ...] = ()
    """Of the paragraphs that lead to the answer. A generated question has them in the order of its hops."""
    gold_ids: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class QuestionSet:
    splits: dict[Question, set[str]]
    fingerprint: str


def read_questions(location: Path) -> QuestionSet:
    files = files_by_split(location.expanduser())
    return _read(tuple((path, split, stamp_of(path)) for path, split in files))


@functools.lru_cache(8)
def _read(files: tuple[tuple[Path, str, object], ...]) -> QuestionSet:
    questions, labels = [], []
    for path, split, _ in files:
        for record in read_records(path):
            questions.append(_question(record))
            labels.append(split or record.text("split", "extra_info.split", default="").lower())
    splits: dict[Question, set[str]] = {}
    contents = [normalised(question.text) for question in questions]
    for question, names in zip(questions, splits_of(labels, contents), strict=True):
        splits.setdefault(question, set()).update(names)
    return QuestionSet(splits, digest_files(path for path, _, _ in files))


def _question(record: Record) -> Question:
    text = _asked_in_prompt(record) or record.text("question")
    if record.get(*_ANSWER_FIELDS) is None:
        raise record.missing(_ANSWER_FIELDS[0])
    given = record.get(*_ANSWER_FIELDS)
    # Bars part a cell's answers only in a field that is named for several.
    is_one = isinstance(given, str) and given == record.get("answer") and not given.startswith("[")
    answers = _texts(record, [given] if is_one else given, _ANSWER_FIELDS[0])
    if not answers:
        raise record.error(f"the field {_ANSWER_FIELDS[0]!r} is empty.")
    return Question(
        text,
        tuple(dict.fromkeys([*answers, *map(as_whole, answers)])),
        record.text("type", "data_source", default="question"),
        record.text("level", "metadata.level", default="unknown"),
        _supporting_titles(record),
        tuple(map(as_whole, _texts(record, record.get("gold_doc_ids"), "gold_doc_ids"))),
    )


def _asked_in_prompt(record: Record) -> str:
    """Search-R1's prompt ends with the question. The rest, with its example answer, is never shown."""
    match record.get("question", "prompt"):
        case [*_, {"content": str(content)}] if "Question:" in content:
            return record.as_text(content.partition("Question:")[2], "prompt")
    return ""


def _supporting_titles(record: Record) -> tuple[str, ...]:
    """HotpotQA gives pairs of title and sentence, and its copies in Parquet a list of each."""
    names = ("supporting_facts", "metadata.supporting_facts")
    facts = record.get(*(f"{name}.title" for name in names), *names)
    if facts is not None:
        facts = [fact[0] if isinstance(fact, list) and fact else fact for fact in listed(facts)]
    return _texts(record, facts, "supporting_facts")


def _texts(record: Record, value: Any, name: str) -> tuple[str, ...]:
    # In JSON, a text is one answer even if it has a bar. A list saved as text is known by its bracket.
    is_list = record.delimiter or not isinstance(value, str) or value.startswith(('["', "['"))
    values = [] if value is None else listed(value) if is_list else [value]
    return tuple(dict.fromkeys(filter(None, (record.as_text(each, name) for each in values))))
