"""Things that are lent from a limited supply, extended and brought back."""

from gym_agents.synthesis.english import capitalised, spoken_date
from gym_agents.synthesis.plans import Compare, Condition, Step, Worded, answer_with
from gym_agents.synthesis.procedural.business import Business, Pattern, described, guard, need
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Errand, Named
from gym_agents.synthesis.procedural.vocabulary import (
    LoanWords,
)
from gym_agents.worlds.changes import Change
from gym_agents.worlds.tasks import Answer


class Loans(Pattern):
    def __init__(self, business: Business, words: LoanWords) -> None:
        super().__init__(business)
        draft, people = self.draft, self.people
        self._period, self._most_renewals = self.rng.choice([7, 14, 21]), self.rng.choice([2, 3])
        self._keeps_returned = self.maybe()
        rows: list[Row] = [
            {"name": name, "available": self.rng.choice([0, 1, 2, 3, 5])} for name in words.names
        ]
        items = self.items = draft.add_table(words.item, rows, {"name": "text", "available": "integer"})
        rows = [
            {
                people.key: person,
                items.key: item,
                "days": (days := self.rng.randint(1, self._period + 5)),
                "due_on": draft.day(days),
                "extensions": self.rng.choice([0, 0, 0, 1, 1, self._most_renewals]),
                "returned_on": None,
            }
            for person in people.rows
            for item in self.some(items.rows, 2, 5)
        ]
        columns: Columns = {people.key: people, items.key: items, "due_on": "date", "extensions": "integer"}
        columns |= {"returned_on": "date?"} if self._keeps_returned else {}
        loans = self.loans = draft.add_table(words.noun, rows, columns, noted=True)
        self.slots = {"noun": loans.noun, "nouns": loans.nouns, "one": loans.one, "item": items.noun}
        lent = f"count(x for x in {loans.table} if {self._is_out('x')})"
        draft.conserve(f"No {items.noun} is lost.", f"sum(i.available for i in {items.table}) + {lent}")
        draft.always("No more is lent than there is.", f"all(i.available >= 0 for i in {items.table})")
        message = f"{capitalised(loans.one)} cannot be extended more than {self._most_renewals} times."
        self._renewable = self.rule("extension_limit", message)
        self._add_tools()
        self.offer_detail(loans)
        if self.maybe(0.7):
            self._add_lending()
        self.errands += [
            self._extend,
            self._extend_soon,
            self._give_back,
            self._give_back_all,
            self._ask_next,
        ]

    def _is_out(self, loan: str) -> str:
        return f"{loan}.returned_on is None" if self._keeps_returned else "True"

    def _add_tools(self) -> None:
        draft, loans, items = self.draft, self.loans, self.items
        self._list = draft.add_listing(
            f"{self.verbs['list']}_{loans.table}",
            f"List {self.people.one}'s current {loans.nouns}.",
            loans,
            self.people,
            where=f"row.{self.people.key} == {self.people.key} and {self._is_out('row')}",
            shows=[(items.name, items.lookup("name")), "due_on", "extensions"],
            page_size=self.page_size(),
        )
        is_out = guard(self._is_out(loans.name), "It has been returned.") if self._keeps_returned else None
        self._extend_tool = draft.add_tool(
            f"extend_{loans.name}",
            f"Extend {loans.one} by {self._period} days.",
            loans,
            guards=[is_out, self._renewable.guard(f"{loans.name}.extensions < {self._most_renewals}")],
            effects=[
                loans.update(due_on=f"add_days(row.due_on, {self._period})", extensions="row.extensions + 1")
            ],
        )
        self._return_tool = draft.add_tool(
            f"return_{items.name}",
            f"End {loans.one}, because the {items.noun} is back.",
            loans,
            guards=[is_out],
            effects=[
                loans.update(returned_on="today()") if self._keeps_returned else loans.delete(),
                items.update(f"{loans.name}.{items.key}", available="row.available + 1"),
            ],
        )

    def _add_lending(self) -> None:
        draft, loans, items, people = self.draft, self.loans, self.items, self.people
        self._search = draft.add_listing(
            f"{self.verbs['find']}_{items.table}",
            f"List the {items.nouns} whose name contains a text, with how many are available.",
            items,
            takes={"name": "text"},
            where="contains(row.name, name)",
            shows=["name", "available"],
            page_size=5,
        )
        given = {name: name for name in (people.key, items.key)}
        self._lend_tool = draft.add_tool(
            f"start_{loans.name}",
            f"Check {items.one} out to {people.one} for {self._period} days.",
            people,
            items,
            guards=[guard(f"{items.name}.available > 0", "None is available.")],
            effects=[
                loans.insert(**given, due_on=f"add_days(today(), {self._period})", extensions="0"),
                items.update(available="row.available - 1"),
            ],
            gives={"due_on": f"new_{loans.name}.due_on"},
        )
        self.errands += [self._borrow, self._borrow_either]

    def _mine(self, caller: Caller) -> tuple[list[Row], Step]:
        return self.loans.of(self.people.key, caller.row), Step(self._list, {self.people.key: caller.id})

    def _name_one(self, caller: Caller) -> Named:
        rows, listing = self._mine(caller)
        row = self.one(rows)
        name = row[self.items.key]["name"]
        return described(self.loans, row, listing.where(**{self.items.name: name}), f"the {name}")

    def _name_new(self, caller: Caller) -> Named:
        taken = [row[self.items.key] for row in self._mine(caller)[0]]
        row = self.one([row for row in self.items.rows if row not in taken])
        found = Step(self._search, {"name": row["name"]}).where(name=row["name"])
        return described(self.items, row, found, f"the {row['name']}")

    def _extended(self, row: Row) -> Change:
        need(row["extensions"] < self._most_renewals)
        return self.loans.changed(
            row, due_on=self.draft.day(row["days"] + self._period), extensions=row["extensions"] + 1
        )

    def _returned(self, row: Row) -> list[Change]:
        item = row[self.items.key]
        ended = (
            self.loans.changed(row, returned_on=self.draft.day())
            if self._keeps_returned
            else self.loans.removed(row)
        )
        return [ended, self.items.changed(item, available=item["available"] + 1)]

    def _lending(self, caller: Caller, item: Named, when: Condition | None = None) -> Step:
        return Step(self._lend_tool, {self.people.key: caller.id, self.items.key: item.id}, when)

    def _lent(self, caller: Caller, item: Row) -> list[Change]:
        need(item["available"])
        links = {self.people.key: caller.row, self.items.key: item}
        loan = self.loans.added(**links, due_on=self.draft.day(self._period), extensions=0)
        return [loan, self.items.changed(item, available=item["available"] - 1)]

    def _extend(self, caller: Caller) -> Errand:
        it, most = self._name_one(caller), self._most_renewals
        is_spent = Condition(it.found["extensions"], ">=", most)
        check = self._renewable.check(is_spent, self.loans.changed(it.row, extensions=most))
        step = Step(self._extend_tool, {self.loans.key: it.id})
        return Errand("extend", {"it": it}, [step], [self._extended(it.row)], check=check)

    def _extend_soon(self, caller: Caller) -> Errand:
        (mine, listing), days = self._mine(caller), self.rng.randint(4, self._period)
        rows, day = [row for row in mine if row["days"] < days], self.draft.day(days)
        need(len(rows) > 1 and all(row["days"] != days for row in mine))
        step = Step(
            self._extend_tool, {self.loans.key: listing.where(due_on=Compare("<", day)).each(self.loans.key)}
        )
        return Errand("extend_soon", {"day": spoken_date(day)}, [step], [self._extended(row) for row in rows])

    def _give_back(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        return Errand(
            "give_back",
            {"it": it},
            [Step(self._return_tool, {self.loans.key: it.id})],
            self._returned(it.row),
        )

    def _give_back_all(self, caller: Caller) -> Errand:
        (rows, listing), kept = self._mine(caller), self._name_one(caller)
        need(len(rows) > 2)
        name = kept.row[self.items.key]["name"]
        found = listing.where(**{self.items.name: Compare("!=", name)})
        changes = [change for row in rows if row is not kept.row for change in self._returned(row)]
        step = Step(self._return_tool, {self.loans.key: found.each(self.loans.key)})
        return Errand("give_back_all", {"kept": f"the {name}"}, [step], changes)

    def _borrow(self, caller: Caller) -> Errand:
        it = self._name_new(caller)
        steps, changes = [self._lending(caller, it)], self._lent(caller, it.row)
        return Errand("borrow", {"it": it}, steps, changes, at_first={"it": self._name_new(caller)})

    def _borrow_either(self, caller: Caller) -> Errand:
        first, second = self._name_new(caller), self._name_new(caller)
        need(
            first.row is not second.row
            and second.row["available"]
            and (not first.row["available"] or self.maybe(0.25))
        )
        is_there = Condition(first.found["available"], ">", Worded(0, "available"))
        steps = [self._lending(caller, first, is_there), self._lending(caller, second, ~is_there)]
        changes = self._lent(caller, first.row if first.row["available"] else second.row)
        return Errand("borrow_either", {"first": first, "second": second}, steps, changes)

    def _ask_next(self, caller: Caller) -> Errand:
        rows, listing = self._mine(caller)
        first, second, *_ = sorted(rows, key=lambda row: row["days"])
        need(first["days"] < second["days"])
        step = answer_with(listing.where().lowest("due_on")["due_on"])
        return Errand("ask_next", {}, [step], answer=Answer(type="date", value=first["due_on"]))
