"""`SearchQA-v0`: answer a question with the help of a search engine."""

import os
from pathlib import Path
from typing import Any, Literal, Self

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import InputError, InvalidAction, require_choice, require_cost, require_count
from gym_agents.core.hashing import derive_rng, digest
from gym_agents.envs.search import oracle
from gym_agents.envs.search.cache import open_index
from gym_agents.envs.search.corpus import Paragraph, Retriever
from gym_agents.envs.search.index import StoredIndex, words_of
from gym_agents.envs.search.invented import MAX_HOPS, Inventor
from gym_agents.envs.search.questions import Question, read_questions
from gym_agents.envs.search.remote import RemoteRetriever
from gym_agents.envs.search.scoring import exact_match, f1
from gym_agents.envs.search.tags import as_shown, inert, information, read_action

_METRICS = {"em": exact_match, "f1": f1}
_MAX_TOP_K = 50


class SearchQA(TextEnv):
    """With no files, every task has a corpus of its own, and `difficulty` is its question's hops."""

    instructions = (
        "Answer the question. You may first think inside <think></think>. To look something up, reply "
        "<search>query</search>, and the best paragraphs come back inside <information></information>. "
        "Make one search a turn. When you know the answer, reply <answer>text</answer> with only the answer, "
        "in as few words as possible. You can answer once."
    )
    max_turns = 8
    task: Question
    _retriever: Retriever

    def __init__(
        self,
        corpus: str | os.PathLike[str] | None = None,
        questions: str | os.PathLike[str] | None = None,
        retriever: str | None = None,
        difficulty: int | None = None,
        top_k: int = 3,
        metric: Literal["em", "f1"] = "em",
        search_cost: float = 0.0,
        **options: Any,
    ) -> None:
        _require_sources(corpus, questions, retriever, difficulty)
        _require_settings(difficulty, top_k, metric, search_cost)
        supplied = None if questions is None else read_questions(Path(questions))
        if supplied:
            self._allow_splits(supplied.splits.values())
        super().__init__(**options)
        self._hops, self._top_k, self._metric, self._search_cost = difficulty, top_k, metric, search_cost
        self._is_invented = supplied is None
        self.blocking = not self._is_invented
        if supplied is None:
            self._inventor = Inventor(self.split)
            return
        if not supplied.splits:
            raise InputError(f"{questions} has no questions.")
        self.use_tasks(supplied.splits, supplied.splits.__getitem__)
        if corpus is None:
            self._retriever, self.fingerprint = RemoteRetriever(str(retriever)), supplied.fingerprint
        else:
            self._retriever = index = open_index(Path(corpus).expanduser())
            self.fingerprint = digest([supplied.fingerprint, index.path.name])

    def draw(self, seed: int) -> Question:
        rng = derive_rng("search", self.split, seed)
        question, self._retriever = self._inventor.invent(rng, self._hops or rng.randint(1, MAX_HOPS))
        return question

    def start(self) -> str:
        self.task_type, self.difficulty = self.task.kind, self.task.difficulty
        self._asked: tuple[str, ...] = ()
        self._seen: tuple[Paragraph, ...] = ()
        self._answer: str | None = None
        return f"Question: {inert(self.task.text)}"

    def act(self, action: str) -> Outcome:
        tag, text = read_action(action)
        return self._search(text) if tag == "search" else self._grade(text)

    def oracle(self) -> str:
        if self._is_invented:
            query = oracle.next_hop(self.task, self._seen)
        else:
            query = oracle.next_query(self.task, self._gold(), self._seen, self._asked)
        if query is not None and self.turn + 1 < self.max_turns:
            return f"<search>{query}</search>"
        answer = self.task.answers[0]
        # Scoring ignores punctuation, so an answer that spells a tag can do without its brackets.
        return f"<answer>{answer.replace('<', '') if words_of(answer) else answer}</answer>"

    def visible_state(self) -> object:
        seen = sorted({f"{each.title}\n{each.text}" for each in self._seen})
        return "\n".join([self.task.text, *seen, repr(self._answer)])

    def measures(self) -> dict[str, float]:
        figures = {name: self._score(name) for name in _METRICS}
        figures |= {"searches": len(self._asked), "answer_seen": oracle.has_answer(self.task, self._seen)}
        if gold := self._gold():
            figures["gold_recall"] = sum(oracle.is_found(each, self._seen) for each in gold) / len(gold)
        return figures

    def fork(self) -> Self:
        """An episode's state is immutable, and the index is only read."""
        return self.shallow_fork()

    def _search(self, query: str) -> Outcome:
        if len(query) > oracle.MAX_QUERY:
            raise InvalidAction(f"A query may have {oracle.MAX_QUERY:,} characters at most.")
        if not words_of(query):
            raise InvalidAction("A query needs at least one word or number. Punctuation is not searched.")
        # Half of a surrogate pair would be the agent's mistake, but a server's failure.
        sendable = query.encode("utf-8", "replace").decode()
        shown = [as_shown(each) for each in self._retriever.search(sendable, self._top_k)]
        self._asked, self._seen = (*self._asked, query), (*self._seen, *shown)
        cost = {"search": -self._search_cost} if self._search_cost else {}
        return Outcome(information(shown), rewards=cost)

    def _grade(self, answer: str) -> Outcome:
        if not answer:
            raise InvalidAction("The answer is empty.")
        self._answer = answer
        score = self._score(self._metric)
        verdict = "Correct." if score == 1 else "Partly correct." if score else "Wrong."
        return Outcome(verdict, success=score == 1, done=True, rewards={"task": score})

    def _score(self, metric: str) -> float:
        if self._answer is None:
            return 0.0
        return max(_METRICS[metric](self._answer, gold) for gold in self.task.answers)

    def _gold(self) -> list[Paragraph]:
        """Give the gold paragraphs whole where the corpus has their ids, and otherwise their titles."""
        if isinstance(self._retriever, StoredIndex):
            found = [each for name in self.task.gold_ids if (each := self._retriever.with_id(name))]
            if found and len(found) == len(self.task.gold_ids):
                return found
        titled = [Paragraph("", title, "") for title in self.task.gold_titles]
        return titled or [Paragraph(name, "", "") for name in self.task.gold_ids]


def _require_sources(corpus: object, questions: object, retriever: object, difficulty: object) -> None:
    if (corpus is not None) + (retriever is not None) != (questions is not None):
        raise InputError("Give questions= with either corpus= or retriever=, or none of the three.")
    if questions is not None and difficulty is not None:
        raise InputError("difficulty is for generated questions, so it cannot go with questions=.")


def _require_settings(difficulty: object, top_k: int, metric: str, search_cost: float) -> None:
    if difficulty is not None and (type(difficulty) is not int or not 1 <= difficulty <= MAX_HOPS):
        raise InputError(f"difficulty is a number of hops from 1 to {MAX_HOPS}, not {difficulty!r}.")
    require_count("top_k", top_k, maximum=_MAX_TOP_K)
    require_choice("metric", metric, _METRICS)
    require_cost("search_cost", search_cost)
