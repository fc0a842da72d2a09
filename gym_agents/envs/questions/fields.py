"""Finds a question's parts in a record, under the names that data sets usually give them."""

import re
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.records import Record, listed
from gym_agents.envs.questions.question import LETTERS

_QUESTION = ("question", "problem", "prompt", "query", "instruction", "input", "questions", "q")
_SEVERAL = ("answers", "golden_answers", "accepted_answers", "correct_answers")
_ANSWER = (
    *_SEVERAL,
    *("answer", "final_answer", "correct_answer", "answer_key", "answerkey", "expected_answer"),
    *("ground_truth", "reward_model.ground_truth", "target", "gold", "correct", "expected"),
    *("expected_output", "output", "solution", "label"),
)
_NESTED_ANSWERS = ("text", "value", "aliases", "target")


def question_of(record: Record, field: str | None) -> str:
    """A passage goes before the question, and an instruction's input after it."""
    name = _present(record, (field,) if field else _QUESTION, "question")
    value = record.get(name)
    if isinstance(value, list) and all(isinstance(message, dict) for message in value):
        value = "\n\n".join(record.as_text(message.get("content"), name) for message in value)
    if not (asked := record.as_text(value, name)):
        raise record.error(f"the field {name!r} is empty.")
    passage = record.text(*(each for each in ("context", "passage") if each != name), default="")
    given = record.text("input", default="") if name == "instruction" else ""
    return "\n\n".join(filter(None, (passage, asked, given)))


def answers_of(record: Record, field: str | None) -> list[str]:
    # Beside a column `q`, `a` is the answer. Beside `b`, it is a choice.
    usual = _ANSWER if "b" in record.fields else (*_ANSWER, "a")
    name = _present(record, (field,) if field else usual, "answer")
    value = record.get(name)
    if isinstance(value, dict):
        nested = (record.get(f"{name}.{key}") for key in _NESTED_ANSWERS)
        values = [each for part in nested if part is not None for each in _as_list(part)]
    else:
        values = listed(value) if name in _SEVERAL else _as_list(value)
    answers = []
    for each in values:
        truth = ["yes", "true"] if each is True else ["no", "false"] if each is False else None
        answers += truth or [record.as_text(each, name)]
    if not any(answers):
        raise record.error(f"the field {name!r} is empty.")
    return list(dict.fromkeys(filter(None, answers)))


def choices_of(record: Record) -> dict[str, str]:
    """Give each choice by its label in the file: its own, or else its letter."""
    value = record.get("choices", "options")
    if isinstance(texts := record.get("choices.text", "options.text"), list):
        labels = listed(record.get("choices.label", "options.label") or [*LETTERS])
    elif isinstance(value, dict):
        given = {label: text for label, text in value.items() if text is not None}
        labels, texts = list(given), list(given.values())
    elif value is not None:
        labels, texts = [*LETTERS], listed(value)
    else:
        given = _choice_columns(record)
        labels, texts = list(given), list(given.values())
    if len(texts) == 1 or len(texts) > min(len(LETTERS), len(labels)):
        raise record.error(
            f"a question takes 2 to {len(LETTERS)} choices, not {len(texts)}. "
            "In one cell, write them as first | second."
        )
    shown = (str(text) if isinstance(text, bool) else record.as_text(text, "choices") for text in texts)
    return dict(zip((str(label).upper() for label in labels), shown, strict=False))


def _choice_columns(record: Record) -> dict[str, Any]:
    """Columns such as `A`, `option_b` or `choice3`."""
    named = (re.fullmatch(r"(?:option|choice)_?([a-j]|[0-9])|([a-j])", name) for name in record.fields)
    columns = {found[1] or found[2]: record.fields[found[0]] for found in named if found}
    if not (columns.keys() >= {"a", "b"} or columns.keys() >= {"1", "2"}):
        return {}
    filled = sorted(label for label, text in columns.items() if text is not None)
    # Numbered columns go by letter too, since an answer such as 2 may count from 0 or from 1.
    return {LETTERS[at] if label.isdigit() else label: columns[label] for at, label in enumerate(filled)}


def _present(record: Record, names: tuple[str, ...], role: str) -> str:
    """An empty cell is an error, and no reason to read another column."""
    for name in names:
        if record.get(name) is not None:
            return name
        if name in record.fields:
            raise record.error(f"the field {name!r} is empty.")
    raise InputError(f"{record.missing(names[0])} Name the right one with -o {role}_field=NAME.")


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
