"""Offers the gate tasks of every kind in turn, and keeps each row's tasks in one split."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Literal, cast

from gym_agents.synthesis.from_db.tasks import additions, batches, decisions, questions, updates
from gym_agents.synthesis.from_db.tasks.drawing import Drawing, NoTask
from gym_agents.synthesis.from_db.tasks.jobs import Job, proposals_of
from gym_agents.synthesis.from_db.tasks.mention import RowId
from gym_agents.synthesis.gate.filling import Offer
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.proposal import Proposal, Rejection
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

Split = Literal["train", "test"]

MOST_CALLS = 16

_KINDS: tuple[Callable[[Drawing], Job], ...] = (
    *(
        questions.ask_value,
        questions.ask_parent,
        questions.ask_count,
        questions.ask_total,
        questions.ask_extreme,
    ),
    *(updates.set_values, updates.set_values, updates.move_row, updates.adjust_value, updates.copy_value),
    *(decisions.set_by_condition, updates.move_state),
    *(batches.update_several, batches.update_several, batches.mark_several, batches.delete_several),
    *(additions.add_row, additions.add_row, additions.delete_row),
)
_DRAWS = 30
_MOST_BARREN_ROUNDS = 40


class SplittingGate(Gate):
    """A row belongs to the split of the first task that is proved about it."""

    def __init__(self, world: World, wanted: Mapping[str, int]) -> None:
        super().__init__(world)
        self._wanted, self._proved = wanted, Counter[str]()
        self._splits: dict[RowId, Split] = {}

    def prove(self, proposal: Proposal, task_id: str = "task") -> WorldTask:
        task = super().prove(proposal, task_id)
        if task.difficulty > MOST_CALLS:
            raise Rejection("it takes too many calls")
        self._splits |= dict.fromkeys(cast("tuple[RowId, ...]", proposal.subject), task.split)
        self._proved[task.split] += 1
        return task

    def offers(self, drawing: Drawing) -> Iterator[Offer]:
        """End once round after round gives no new task."""
        barren = 0
        while barren < _MOST_BARREN_ROUNDS:
            before = self._proved.total()
            for kind in drawing.rng.sample(_KINDS, len(_KINDS)):
                if offer := self._offer(drawing, kind):
                    yield offer
            barren = barren + 1 if self._proved.total() == before else 0

    def _offer(self, drawing: Drawing, kind: Callable[[Drawing], Job]) -> list[Proposal]:
        for _ in range(_DRAWS):
            with suppress(NoTask):
                job = kind(drawing)
                splits = {self._splits[row] for row in job.about if row in self._splits} or {self._behind()}
                if len(splits) == 1:
                    return [replace(each, split=min(splits)) for each in proposals_of(drawing, job)]
        return []

    def _behind(self) -> Split:
        """Give the split that has the smaller part of its tasks so far."""
        proved, wanted = self._proved, self._wanted
        return "test" if proved["test"] * wanted["train"] < proved["train"] * wanted["test"] else "train"
