"""The smallest worlds: one look-up that lists the right row and a near miss, and a few writes."""

import functools
import itertools
import random
from collections.abc import Callable, Collection
from typing import Any

from gym_agents.core.errors import require_choice
from gym_agents.core.schema import Strict
from gym_agents.synthesis.english import plural
from gym_agents.synthesis.gate.filling import Gated, both_splits, fill_world
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.plans import Step
from gym_agents.synthesis.procedural.draft import Columns, Draft, draw_today
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.vocabulary import load_names, read_words
from gym_agents.synthesis.proposal import Proposal
from gym_agents.worlds.spec import Find, Guard, Parameter, Rows, Tool

STARTER_DIFFICULTY = 2
_LARGEST_AMOUNT = 9
_AMOUNT_PHRASINGS = (
    "Change the {amount} of {name}'s {topic} {noun} to {value}.",
    "This is {name}. Please set the {amount} on my {topic} {noun} to {value}.",
    "The {topic} {noun} for {name} should have {amount} {value}.",
)


class _Move(Strict):
    verb: str
    status: str
    phrasings: tuple[str, ...]


class _Words(Strict):
    name: str
    business: str
    person: str
    noun: str
    about: str
    """The column that tells one person's rows apart."""
    topics: tuple[str, ...]
    moves: tuple[_Move, ...]
    amount: str
    """A small whole number that can be changed while the row is open."""


class _Vocabulary(Strict):
    moves: tuple[_Move, ...]
    domains: tuple[_Words, ...]


@functools.cache
def _domains() -> dict[str, _Words]:
    return {words.name: words for words in read_words(_Vocabulary, "starter.yaml").domains}


def require_starter_domain(name: str) -> None:
    require_choice("domain for this size", name, _domains())


def starter_world(
    rng: random.Random,
    label: str,
    origin: dict[str, Any],
    tasks: int,
    *,
    minimal: bool,
    domain: str | None,
    kinds: Collection[str] | None = None,
) -> Gated:
    """Make a world of five tools, or of three if `minimal`. No person has tasks in both splits."""
    words = _domains()[domain or rng.choice(list(_domains()))]
    starter = _Starter(Draft(rng, draw_today(rng)), words, tasks, minimal)
    origin = {"domain": words.name, "patterns": ["tickets"], **origin}
    world = starter.draft.build(f"{words.name}-{label}", f"You work at {words.business}.", origin)
    offers = (rng.choice(starter.proposers)() for _ in itertools.count())
    return fill_world(Gate(world), offers, both_splits(tasks), kinds)


class _Starter:
    def __init__(self, draft: Draft, words: _Words, tasks: int, minimal: bool) -> None:
        self.draft, self._words, self._rng = draft, words, draft.rng
        self._moves = words.moves[:2] if minimal else words.moves
        self._add_tables(tasks * 2 if minimal else tasks)
        self._add_look_up()
        self._is_open = Guard(
            require=f"{words.noun}.status == 'open'", message=f"That {words.noun} is no longer open."
        )
        self.proposers: list[Callable[[], Proposal]] = []
        for move in self._moves:
            draft.add_tool(
                f"{move.verb}_{words.noun}",
                f"Mark an open {words.noun} as {move.status}.",
                self._cases,
                guards=[self._is_open],
                effects=[self._cases.update(status=repr(move.status))],
            )
            self.proposers.append(functools.partial(self._propose_move, move))
        if not minimal:
            self._add_amount_tool()
            self.proposers.append(self._propose_amount)

    def _add_tables(self, tasks: int) -> None:
        words, rng = self._words, self._rng
        owners = [{"name": name} for name in load_names().draw_full_names(rng, max(30, round(tasks * 0.4)))]
        people = self.draft.add_table(words.person, owners, {"name": "text"}, first_id=(100, 110))
        statuses = ("open", *(move.status for move in self._moves))
        rows = [
            {
                people.key: owner,
                words.about: topic,
                "status": "open" if rng.random() < 0.9 else rng.choice(statuses[1:]),
                words.amount: rng.randint(1, _LARGEST_AMOUNT),
            }
            for owner in owners
            for topic in rng.sample(words.topics, 2)
        ]
        columns: Columns = {
            people.key: people,
            words.about: "text",
            "status": statuses,
            words.amount: "integer",
        }
        self._cases = self.draft.add_table(words.noun, rows, columns, first_id=(100, 110))
        self._open = [row for row in rows if row["status"] == "open"]

    def _add_look_up(self) -> None:
        """The describing field comes before the id. Small models cannot pick the right row otherwise."""
        person, about, cases = self._words.person, self._words.about, self._cases
        owner = Find(
            name="owner",
            table=plural(person),
            where=f"same(row.name, {person})",
            missing=f"No {person} has that name.",
        )
        fields = {about: f"row.{about}", cases.key: f"row.{cases.key}"}
        self.draft.tools.append(
            Tool(
                name=f"find_{cases.table}",
                description=f"List a {person}'s {cases.table}, by full name.",
                parameters=(Parameter(name=person, type="text"),),
                finds=(owner,),
                result=Rows(table=cases.table, where=f"row.{person}_id == owner.{person}_id", fields=fields),
            )
        )

    def _add_amount_tool(self) -> None:
        amount = self._words.amount
        in_range = Guard(
            require=f"1 <= {amount} <= {_LARGEST_AMOUNT}",
            message=f"The {amount} goes from 1 to {_LARGEST_AMOUNT}.",
        )
        self.draft.add_tool(
            f"set_{amount}",
            f"Change the {amount} of an open {self._words.noun}.",
            self._cases,
            takes={amount: "integer"},
            guards=[self._is_open, in_range],
            effects=[self._cases.update(**{amount: amount})],
        )

    def _propose_move(self, move: _Move) -> Proposal:
        row = self._rng.choice(self._open)
        return self._propose(
            row, f"{move.verb}_{self._words.noun}", move.phrasings, {"status": move.status}, {}
        )

    def _propose_amount(self) -> Proposal:
        row, amount = self._rng.choice(self._open), self._words.amount
        value = self._rng.choice([each for each in range(1, _LARGEST_AMOUNT + 1) if each != row[amount]])
        return self._propose(row, f"set_{amount}", _AMOUNT_PHRASINGS, {amount: value}, {amount: value})

    def _propose(
        self, row: Row, tool: str, phrasings: tuple[str, ...], values: Row, arguments: Row
    ) -> Proposal:
        words, cases = self._words, self._cases
        name, topic = row[f"{words.person}_id"]["name"], row[words.about]
        request = self._rng.choice(phrasings).format(
            name=name, topic=topic, noun=words.noun, amount=words.amount, value=values.get(words.amount)
        )
        found = Step(f"find_{cases.table}", {words.person: name}).where(**{words.about: topic})
        plan = [Step(tool, {cases.key: found[cases.key], **arguments})]
        return Proposal(tool, request, name, plan, [cases.changed(row, **values)])
