"""Invoices, paid by a stored method or, where the world has a ledger, out of a balance."""

from typing import Any

from gym_agents.synthesis.english import capitalised, dollars, spoken_date
from gym_agents.synthesis.plans import Condition, Step, answer_with
from gym_agents.synthesis.procedural.business import (
    Business,
    Pattern,
    described,
    guard,
    need,
)
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Entity, Row
from gym_agents.synthesis.procedural.errands import Caller, Choice, Errand, Named, Premise
from gym_agents.synthesis.procedural.patterns.ledger import CONSERVED, Ledger
from gym_agents.synthesis.procedural.vocabulary import (
    BillingWords,
)
from gym_agents.worlds.changes import Change
from gym_agents.worlds.tasks import Answer

_METHODS = ("credit card", "debit card", "checking account")
_STATUSES = ("unpaid", "paid")
_GRACE = 30


class Billing(Pattern):
    def __init__(self, business: Business, words: BillingWords) -> None:
        super().__init__(business)
        draft, people = self.draft, self.people
        self._ledger: Ledger | None = business.patterns.get("ledger") if self.maybe() else None
        rows = []
        for person in people.rows:
            for purpose in self.some(list(words.prices), 2, 5):
                amount, days = self.near(words.prices[purpose]), self.rng.randint(-8, 25)
                owed = self.rng.choice([amount, amount, amount, amount // 200 * 100 or amount, 0])
                row = {people.key: person, "purpose": purpose, "amount": amount, "owed": owed, "days": days}
                rows.append(row | {"status": "unpaid" if owed else "paid", "due_on": draft.day(days)})
        columns: Columns = {people.key: people, "purpose": "text", "amount": "money", "owed": "money"}
        bills = self.bills = draft.add_table(
            words.noun, rows, {**columns, "status": _STATUSES, "due_on": "date"}, noted=True
        )
        self._sources = self._ledger.accounts if self._ledger else self._add_methods()
        columns = {bills.key: bills, self._sources.key: self._sources, "amount": "money", "paid_on": "date"}
        self._payments = draft.add_table("payment", [], columns)
        self.slots = {"noun": bills.noun, "nouns": bills.nouns, "one": bills.one}
        paid = "sum(p.amount for p in payments)"
        draft.conserve("Every payment lowers what is owed.", f"sum(b.owed for b in {bills.table}) + {paid}")
        is_settled = f"all(b.owed >= 0 and (b.owed == 0) == (b.status == 'paid') for b in {bills.table})"
        draft.always(f"{capitalised(bills.one)} is paid when nothing is owed.", is_settled)
        if self._ledger:
            draft.conserve(CONSERVED, paid)
            self.links.append("ledger")
        self._add_tools()
        self.offer_detail(bills)
        self.offer_reader(self._payments, bills)
        if self.maybe(0.7):
            self._add_postponing()
        self.errands += [self._pay, self._pay_part, self._pay_all, self._ask_owed]
        self.choices.append(Choice(self._owes_more_than, self._pay_part, self._pay))

    def _add_methods(self) -> Entity:
        people = self.people
        rows = [
            {people.key: person, "kind": kind, "last_digits": f"{self.rng.randrange(10_000):04}"}
            for person in people.rows
            for kind in self.some(_METHODS, 2, 3)
        ]
        methods = self.draft.add_table(
            "payment method", rows, {people.key: people, "kind": _METHODS, "last_digits": "text"}
        )
        self._list_methods = self.draft.add_listing(
            f"{self.verbs['list']}_payment_methods",
            f"List the ways to pay that {people.one} has on file.",
            methods,
            people,
            shows=["kind", "last_digits"],
        )
        return methods

    def _add_tools(self) -> None:
        bills, sources, owner = self.bills, self._sources, self.people.key
        self._list = self.draft.add_listing(
            f"{self.verbs['list']}_{bills.table}",
            f"List {self.people.one}'s {bills.nouns}.",
            bills,
            self.people,
            shows=["purpose", "amount", "owed", "status", "due_on"],
            page_size=self.page_size(),
        )
        ledger, given = self._ledger, {name: name for name in (bills.key, sources.key, "amount")}
        self._pay_tool = self.draft.add_tool(
            f"pay_{bills.name}",
            f"Pay all or part of {bills.one} with {sources.one}.",
            bills,
            sources,
            takes={"amount": "money"},
            guards=[
                guard(
                    f"{sources.name}.{owner} == {bills.name}.{owner}",
                    f"That {sources.noun} is someone else's.",
                ),
                guard(
                    f"0 < amount <= {bills.name}.owed",
                    "The amount must be above zero and within what is owed.",
                ),
                guard(f"amount <= {sources.name}.balance", "The balance is too low.") if ledger else None,
                guard(f"{sources.name}.status == 'active'", "It is frozen.")
                if ledger and ledger.freezes
                else None,
            ],
            effects=[
                bills.update(owed="row.owed - amount", status="'paid' if row.owed == amount else 'unpaid'"),
                self._payments.insert(**given, paid_on="today()"),
                sources.update(balance="row.balance - amount") if ledger else None,
            ],
            gives={"owed": f"{bills.name}.owed - amount"},
        )

    def _add_postponing(self) -> None:
        bills, name = self.bills, self.bills.name
        self._not_overdue = self.rule(
            "overdue", f"The due date of an overdue {bills.noun} cannot be changed."
        )
        self._postpone_tool = self.draft.add_tool(
            f"{self.verbs['set']}_due_date",
            f"Give more time to pay {bills.one}, up to {_GRACE} days.",
            bills,
            takes={"due_on": "date"},
            guards=[
                guard(f"{name}.status == 'unpaid'", "It is already paid."),
                guard(
                    f"{name}.due_on < due_on <= add_days({name}.due_on, {_GRACE})", f"Add 1 to {_GRACE} days."
                ),
                self._not_overdue.guard(f"{name}.due_on >= today()"),
            ],
            effects=[bills.update(due_on="due_on")],
        )
        self.errands.append(self._postpone)

    def _unpaid(self, caller: Caller) -> tuple[list[Row], Step]:
        rows = [row for row in self.bills.of(self.people.key, caller.row) if row["owed"]]
        return rows, Step(self._list, {self.people.key: caller.id})

    def _name_one(self, caller: Caller) -> Named:
        rows, listing = self._unpaid(caller)
        row = self.one(rows)
        return self.named(
            self.bills,
            row,
            listing.where(purpose=row["purpose"]),
            f"my {self.bills.noun} for the {row['purpose']}",
        )

    def _name_source(self, caller: Caller) -> Named:
        if self._ledger:
            return self._ledger.name_some(caller)[0]
        row, listing = (
            self.one(self._sources.of(self.people.key, caller.row)),
            Step(self._list_methods, {self.people.key: caller.id}),
        )
        if row["kind"].endswith("card") and self.maybe():
            found, words = (
                listing.where(last_digits=row["last_digits"]),
                f"my card ending in {row['last_digits']}",
            )
            return described(self._sources, row, found, words)
        return described(self._sources, row, listing.where(kind=row["kind"]), f"my {row['kind']}")

    def _paid(self, source: Named, payments: list[tuple[Row, int]]) -> list[Change]:
        changes = []
        for row, cents in payments:
            links = {self.bills.key: row, self._sources.key: source.row}
            changes.append(self._payments.added(**links, amount=cents, paid_on=self.draft.day()))
            settled = {"status": "paid"} if cents == row["owed"] else {}
            changes.append(self.bills.changed(row, owed=row["owed"] - cents, **settled))
        if self._ledger:
            left = source.row["balance"] - sum(cents for _, cents in payments)
            need(left >= 0)
            changes.append(self._sources.changed(source.row, balance=left))
        return changes

    def _paying(self, bill: Any, source: Named, amount: Any) -> list[Step]:
        return [Step(self._pay_tool, {self.bills.key: bill, self._sources.key: source.id, "amount": amount})]

    def _pay(self, caller: Caller) -> Errand:
        it, source = self._name_one(caller), self._name_source(caller)
        steps, changes = (
            self._paying(it.id, source, it.found["owed"]),
            self._paid(source, [(it.row, it.row["owed"])]),
        )
        return Errand("pay", {"it": it, "source": source}, steps, changes)

    def _pay_part(self, caller: Caller) -> Errand:
        it, source = self._name_one(caller), self._name_source(caller)
        cents = int(it.row["owed"] * self.rng.uniform(0.3, 0.8)) // 500 * 500
        need(cents)
        steps, changes = self._paying(it.id, source, cents / 100), self._paid(source, [(it.row, cents)])
        slots = {"it": it, "source": source, "amount": dollars(cents)}
        return Errand("pay_part", slots, steps, changes, at_first={"amount": dollars(cents // 2)})

    def _pay_all(self, caller: Caller) -> Errand:
        (rows, listing), source = self._unpaid(caller), self._name_source(caller)
        need(len(rows) > 1)
        found = listing.where(status="unpaid")
        steps = self._paying(found.each(self.bills.key), source, found.each("owed"))
        return Errand(
            "pay_all",
            {"source": source.words},
            steps,
            self._paid(source, [(row, row["owed"]) for row in rows]),
        )

    def _postpone(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        need(0 < it.row["days"] < 12)
        day, other = (self.draft.day(days) for days in self.rng.sample(range(13, 24), 2))
        step, change = (
            Step(self._postpone_tool, {self.bills.key: it.id, "due_on": day}),
            self.bills.changed(it.row, due_on=day),
        )
        is_overdue = Condition(it.found["due_on"], "<", self.draft.day())
        check = self._not_overdue.check(
            is_overdue, self.bills.changed(it.row, due_on=self.draft.day(-self.rng.randint(2, 6)))
        )
        slots = {"it": it, "day": spoken_date(day)}
        return Errand("postpone", slots, [step], [change], check=check, at_first={"day": spoken_date(other)})

    def _ask_owed(self, caller: Caller) -> Errand:
        rows, listing = self._unpaid(caller)
        need(len(rows) > 1)
        answer = Answer(type="money", value=sum(row["owed"] for row in rows) / 100)
        return Errand("ask_owed", {}, [answer_with(listing.where().sum("owed"))], answer=answer)

    def _owes_more_than(self, it: Named) -> Premise:
        return self.is_over(it, "owed", "I still owe more than {limit} on {it}")
