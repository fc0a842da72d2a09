"""People's orders, tickets or claims, which move from `open` to another status."""

from functools import partial

from gym_agents.synthesis.draft import Draft, Row, by_id, plural
from gym_agents.synthesis.proposal import FINISH, Pick, Proposal, Step, inserted, updated
from gym_agents.synthesis.vocabulary import Move
from gym_agents.worlds.spec import Column, Effect, Guard, Insert, Parameter, Tool, Update

_LARGEST_AMOUNT = 9
_AMOUNT_PHRASINGS = (
    "Change the {amount} of {name}'s {topic} {noun} to {value}.",
    "This is {name}. Please set the {amount} on my {topic} {noun} to {value}.",
    "The {topic} {noun} for {name} should have {amount} {value}.",
)


def add_life_cycle(draft: Draft) -> None:
    _LifeCycle(draft).add()


class _LifeCycle:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.words, self.rng = draft, draft.domain.life_cycle, draft.rng
        self.noun, self.table = self.words.noun, plural(self.words.noun)
        self.moves = (
            self.words.moves if draft.tiny else self.rng.sample(self.words.moves, self.rng.randint(2, 3))
        )
        self.has_history = not draft.tiny and self.rng.random() < 0.5
        self.open_rows: list[Row] = []

    def add(self) -> None:
        self._add_tables()
        about, amount = self.words.about, self.words.amount
        shown = [about] if self.draft.tiny else [about, "status", amount]
        self.draft.add_listing_by_person(self.noun, {name: f"row.{name}" for name in shown})
        for move in self.moves:
            self._add_move(move)
            self.draft.proposers.append(partial(self._propose_move, move))
        self._add_amount_tool()
        self.draft.proposers.append(self._propose_amount)

    def _add_tables(self) -> None:
        draft, words, person = self.draft, self.words, self.draft.domain.person
        statuses = ("open", *(move.status for move in self.moves))
        rows = [
            {
                "owner": owner["name"],
                f"{person}_id": owner[f"{person}_id"],
                words.about: topic,
                "status": "open" if self.rng.random() < 0.9 else self.rng.choice(statuses[1:]),
                words.amount: self.rng.randint(1, _LARGEST_AMOUNT),
            }
            for owner in draft.people
            for topic in self.rng.sample(words.topics, 2 if draft.tiny else self.rng.randint(2, 4))
        ]
        status = Column(name="status", type="text", choices=statuses)
        columns = [Column(name=words.about, type="text"), status, Column(name=words.amount, type="integer")]
        draft.add_table(self.noun, columns, rows, **{f"{person}_id": person})
        self.open_rows = [row for row in rows if row["status"] == "open"]
        if self.has_history:
            columns = [status, Column(name="changed_on", type="date")]
            draft.add_table(f"{self.noun}_event", columns, [], **{f"{self.noun}_id": self.noun})

    def _add_move(self, move: Move) -> None:
        noun = self.noun
        parameter, find = by_id(noun)
        effects: list[Effect] = [
            Update(table=self.table, where=find.where, values={"status": repr(move.status)})
        ]
        if self.has_history:
            values = {f"{noun}_id": f"{noun}_id", "status": repr(move.status), "changed_on": "today()"}
            effects.append(Insert(table=f"{noun}_events", values=values))
        self.draft.tools.append(
            Tool(
                name=f"{move.verb}_{noun}",
                description=f"Mark an open {noun} as {move.status}.",
                parameters=(parameter,),
                finds=(find,),
                guards=(self._is_open(),),
                effects=tuple(effects),
            )
        )

    def _add_amount_tool(self) -> None:
        amount = self.words.amount
        parameter, find = by_id(self.noun)
        in_range = Guard(
            require=f"1 <= {amount} <= {_LARGEST_AMOUNT}",
            message=f"The {amount} goes from 1 to {_LARGEST_AMOUNT}.",
        )
        self.draft.tools.append(
            Tool(
                name=f"set_{amount}",
                description=f"Change the {amount} of an open {self.noun}.",
                parameters=(parameter, Parameter(name=amount, type="integer")),
                finds=(find,),
                guards=(self._is_open(), in_range),
                effects=(Update(table=self.table, where=find.where, values={amount: amount}),),
            )
        )

    def _is_open(self) -> Guard:
        return Guard(require=f"{self.noun}.status == 'open'", message=f"That {self.noun} is no longer open.")

    def _propose_move(self, move: Move) -> Proposal:
        row = self.rng.choice(self.open_rows)
        key = {f"{self.noun}_id": row[f"{self.noun}_id"]}
        changes = [updated(self.table, key, status=move.status)]
        if self.has_history:
            event = f"{self.noun}_event"
            day = self.draft.today.isoformat()
            changes.append(inserted(plural(event), f"{event}_id", **key, status=move.status, changed_on=day))
        request = self.draft.word(
            move.phrasings, name=row["owner"], topic=row[self.words.about], noun=self.noun
        )
        tool = f"{move.verb}_{self.noun}"
        return Proposal(tool, request, row["owner"], self._plan(row, tool, {}), changes)

    def _propose_amount(self) -> Proposal:
        row, amount = self.rng.choice(self.open_rows), self.words.amount
        value = self.rng.choice([each for each in range(1, _LARGEST_AMOUNT + 1) if each != row[amount]])
        request = self.draft.word(
            _AMOUNT_PHRASINGS,
            name=row["owner"],
            topic=row[self.words.about],
            noun=self.noun,
            amount=amount,
            value=value,
        )
        change = updated(self.table, {f"{self.noun}_id": row[f"{self.noun}_id"]}, **{amount: value})
        plan = self._plan(row, f"set_{amount}", {amount: value})
        return Proposal(f"set_{amount}", request, row["owner"], plan, [change])

    def _plan(self, row: Row, tool: str, arguments: dict[str, int]) -> list[Step]:
        found = Pick(0, f"{self.noun}_id", {self.words.about: row[self.words.about]})
        look_up = Step(f"find_{self.table}", {self.draft.domain.person: row["owner"]})
        return [look_up, Step(tool, {f"{self.noun}_id": found, **arguments}), FINISH]
