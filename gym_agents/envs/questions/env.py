"""`Questions-v0`: answer one question from a file."""

import os
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import InputError, InvalidAction
from gym_agents.core.notes import warn_once
from gym_agents.core.records import field_name
from gym_agents.envs.questions.answer_key import AnswerKey
from gym_agents.envs.questions.question import LETTERS, Grader, Question
from gym_agents.envs.questions.reading import Layout, read_questions


class Questions(TextEnv):
    instructions = (
        "Answer the question. You may reason first. End with one final answer, as short as it can be, "
        "inside <answer></answer>. If there are choices, the answer is the letter of one."
    )
    max_turns = 2
    blocking = False
    task: Question

    def __init__(
        self,
        questions: str | os.PathLike[str],
        question_field: str | None = None,
        answer_field: str | None = None,
        answer_key: AnswerKey | None = None,
        exact: bool = False,
        tolerance: float = 0.0,
        **options: Any,
    ) -> None:
        if not 0 <= tolerance < 1:
            raise InputError(f"tolerance is a share of the answer, from 0 to under 1, not {tolerance!r}.")
        if exact and tolerance:
            raise InputError("Give exact or tolerance, not both.")
        self._grader = Grader(exact, tolerance)
        fields = [name and field_name(name) for name in (question_field, answer_field)]
        layout = Layout(fields[0], fields[1], answer_key)
        supplied = read_questions(Path(questions).expanduser(), layout, self._grader)
        self._allow_splits(supplied.splits.values())
        super().__init__(**options)
        self.use_tasks(supplied.splits, supplied.splits.__getitem__)
        self.fingerprint = supplied.fingerprint
        luck = fmean(
            len(each.answers) / len(each.choices) if each.choices else 0 for each in self._tasks or ()
        )
        self.random_ceiling = min(1.0, self.random_ceiling + luck)
        if self.split == "test" and not supplied.names_splits:
            warn_once(
                f"{questions} names no splits, so {self.num_tasks} of its {len(supplied.splits)} questions "
                "are held out as the test split. -o split=all plays every one."
            )

    def start(self) -> str:
        self.task_type, self.difficulty = self.task.kind, self.task.difficulty
        return self.task.shown

    def act(self, action: str) -> Outcome:
        if not action:
            raise InvalidAction("The reply is empty. Give your answer.")
        is_right = self._grader.accepts(self.task, action)
        return Outcome("Correct." if is_right else "Wrong.", success=is_right, done=True)

    def oracle(self) -> str:
        return self._grader.model_reply(self.task) or ""

    def choices(self) -> list[str] | None:
        return list(LETTERS[: len(self.task.choices)]) or None

    def fork(self) -> Self:
        """A question is immutable, and there is no other state."""
        return self.shallow_fork()
