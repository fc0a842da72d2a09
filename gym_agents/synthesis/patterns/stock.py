"""Goods in variants, with a count on hand that deliveries and write-offs move."""

from functools import partial

from gym_agents.synthesis.draft import Draft, Row, by_id, plural
from gym_agents.synthesis.proposal import FINISH, Pick, Proposal, Step, inserted, updated
from gym_agents.worlds.spec import (
    Column,
    Effect,
    Guard,
    Insert,
    Invariant,
    Parameter,
    Record,
    Rows,
    Tool,
    Update,
)
from gym_agents.worlds.tasks import Answer

_MOVEMENTS = {
    "receive_stock": (
        1,
        "Add delivered units to the stock.",
        (
            'A delivery came in: {units} units of the "{name}" ({variant}). Please add them to the stock.',
            'We received {units} more of the "{name}", {variant}. Book them in.',
        ),
    ),
    "write_off_stock": (
        -1,
        "Take lost or damaged units out of the stock.",
        (
            '{units} units of the "{name}" ({variant}) were damaged. Write them off.',
            'Please write off {units} of the "{name}", {variant}. They have gone missing.',
        ),
    ),
}
_COUNT_PHRASINGS = (
    'How many of the "{name}" ({variant}) do we have on hand?',
    'What is the stock level of the "{name}", {variant}?',
)


def add_stock(draft: Draft) -> None:
    _Stock(draft).add()


class _Stock:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.rng, self.words = draft, draft.rng, draft.domain.stock
        self.noun, self.table, self.key = self.words.noun, plural(self.words.noun), f"{self.words.noun}_id"
        self.has_log = self.rng.random() < 0.5
        self.rows: list[Row] = [
            {"name": name, "variant": variant, "on_hand": self.rng.randint(5, 400)}
            for name in self.words.names
            for variant in self.rng.sample(self.words.variants, self.rng.randint(2, 3))
        ]

    def add(self) -> None:
        draft, table = self.draft, self.table
        columns = [Column(name="name", type="text"), Column(name="variant", type="text")]
        draft.add_table(self.noun, [*columns, Column(name="on_hand", type="integer")], self.rows)
        not_negative = f"all(x.on_hand >= 0 for x in {table})"
        draft.invariants.append(Invariant(description="Stock is never negative.", expression=not_negative))
        if self.has_log:
            draft.add_table("movement", [Column(name="units", type="integer")], [], **{self.key: self.noun})
            unlogged = f"sum(x.on_hand for x in {table}) - sum(m.units for m in movements)"
            draft.invariants.append(
                Invariant(description="Every movement is logged.", expression=unlogged, kind="conserved")
            )
        fields = {name: f"row.{name}" for name in ("variant", "on_hand", self.key)}
        draft.tools.append(
            Tool(
                name=f"find_{table}",
                description=f"List the variants of the {self.noun} with a name.",
                parameters=(Parameter(name="name", type="text"),),
                result=Rows(table=table, where="same(row.name, name)", fields=fields),
            )
        )
        for tool in _MOVEMENTS:
            self._add_movement(tool)
            draft.proposers.append(partial(self._propose_movement, tool))
        draft.proposers.append(self._propose_count)

    def _add_movement(self, tool: str) -> None:
        sign, description, _ = _MOVEMENTS[tool]
        parameter, find = by_id(self.noun)
        new_count = f"{self.noun}.on_hand + {sign} * units"
        effects: list[Effect] = [Update(table=self.table, where=find.where, values={"on_hand": new_count})]
        if self.has_log:
            effects.append(Insert(table="movements", values={self.key: self.key, "units": f"{sign} * units"}))
        guards = [Guard(require="1 <= units <= 10000", message="The units go from 1 to 10000.")]
        if sign < 0:
            guards.append(Guard(require=f"{new_count} >= 0", message="There are not that many on hand."))
        self.draft.tools.append(
            Tool(
                name=tool,
                description=description,
                parameters=(parameter, Parameter(name="units", type="integer")),
                finds=(find,),
                guards=tuple(guards),
                effects=tuple(effects),
                result=Record(fields={"on_hand": new_count}),
            )
        )

    def _propose_movement(self, tool: str) -> Proposal:
        sign, _, phrasings = _MOVEMENTS[tool]
        row = self.rng.choice(self.rows)
        units = self.rng.randint(2, 60 if sign > 0 else min(row["on_hand"], 20))
        request = self.draft.word(phrasings, units=units, name=row["name"], variant=row["variant"])
        found = Pick(0, self.key, {"variant": row["variant"]})
        plan = [self._look_up(row), Step(tool, {self.key: found, "units": units}), FINISH]
        key = {self.key: row[self.key]}
        changes = [updated(self.table, key, on_hand=row["on_hand"] + sign * units)]
        if self.has_log:
            changes.append(inserted("movements", "movement_id", **key, units=sign * units))
        return Proposal(tool, request, row["name"], plan, changes)

    def _propose_count(self) -> Proposal:
        row = self.rng.choice(self.rows)
        request = self.draft.word(_COUNT_PHRASINGS, name=row["name"], variant=row["variant"])
        plan = [
            self._look_up(row),
            Step("finish", {"answer": Pick(0, "on_hand", {"variant": row["variant"]})}),
        ]
        return Proposal(
            "ask_stock", request, row["name"], plan, answer=Answer(type="integer", value=row["on_hand"])
        )

    def _look_up(self, row: Row) -> Step:
        return Step(f"find_{self.table}", {"name": row["name"]})
