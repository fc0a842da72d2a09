"""People's balances, and transfers between them that conserve money."""

from typing import Any

from gym_agents.synthesis.english import dollars, spoken_date
from gym_agents.synthesis.plans import Compare, Condition, Difference, Step, Worded, answer_with
from gym_agents.synthesis.procedural.business import (
    Business,
    Pattern,
    described,
    guard,
    need,
)
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Choice, Errand, Named, Premise
from gym_agents.synthesis.procedural.vocabulary import (
    LedgerWords,
)
from gym_agents.worlds.tasks import Answer

CONSERVED = "Money is conserved."


class Ledger(Pattern):
    def __init__(self, business: Business, words: LedgerWords) -> None:
        super().__init__(business)
        draft, people = self.draft, self.people
        self.freezes, self._limit = self.maybe(0.7), self.rng.choice([None, 50_000, 100_000])
        rows = [
            {
                people.key: person,
                "kind": kind,
                "balance": self.rng.randint(2_000, 48_000),
                "status": "frozen" if self.freezes and self.maybe(0.12) else "active",
            }
            for person in people.rows
            for kind in self.some(words.kinds, 2, 4)
        ]
        columns: Columns = {people.key: people, "kind": "text", "balance": "money"}
        columns |= {"status": ("active", "frozen")} if self.freezes else {}
        accounts = self.accounts = draft.add_table(words.noun, rows, columns, noted=True)
        self._ends = (f"from_{accounts.key}", f"to_{accounts.key}")
        self._transfers = draft.add_table(
            "transfer",
            self._history(),
            {**dict.fromkeys(self._ends, accounts), "amount": "money", "made_on": "date"},
        )
        self.slots = {"noun": accounts.noun, "nouns": accounts.nouns, "one": accounts.one}
        draft.conserve(CONSERVED, f"sum(x.balance for x in {accounts.table})")
        draft.always("No balance is negative.", f"all(x.balance >= 0 for x in {accounts.table})")
        self._thawed = self.rule("frozen", f"No money may be transferred out of a frozen {accounts.noun}.")
        self._add_tools()
        self.offer_detail(accounts)
        if self.freezes:
            self._add_freezing()
        if self.maybe(0.7):
            self._add_statement()
        self.errands += [
            self._transfer,
            self._empty,
            self._top_up,
            self._send,
            self._ask_balance,
            self._ask_total,
        ]
        self.choices.append(Choice(self._has_more_than, self._transfer, self._empty, "source"))

    def _history(self) -> list[Row]:
        rows = [row for row in self.accounts.rows if self.maybe(0.3)]
        return [
            {
                self._ends[0]: row,
                self._ends[1]: other,
                "amount": self.near(40),
                "made_on": self.draft.day(-age),
            }
            for row in rows
            for age in self.some(range(1, 80), 3, 9)
            if (other := self.rng.choice(self.accounts.of(self.people.key, row[self.people.key]))) is not row
        ]

    def _add_tools(self) -> None:
        accounts, (source, target) = self.accounts, self._ends
        self._list = self.draft.add_listing(
            f"{self.verbs['list']}_{accounts.table}",
            f"List {self.people.one}'s {accounts.nouns}.",
            accounts,
            self.people,
            shows=["kind", "balance", "status" if self.freezes else None],
        )
        self._transfer_tool = self.draft.add_tool(
            "transfer_money",
            f"Move money from one {accounts.noun} to another.",
            ("from_", accounts),
            ("to_", accounts),
            takes={"amount": "money"},
            guards=[
                guard(f"{source} != {target}", f"The two {accounts.nouns} must differ."),
                guard(
                    f"0 < amount <= from_{accounts.name}.balance",
                    "The amount must be above zero and within the balance.",
                ),
                guard(f"amount <= {self._limit}", f"The limit is {dollars(self._limit)}.")
                if self._limit
                else None,
                self._thawed.guard(f"from_{accounts.name}.status != 'frozen'") if self.freezes else None,
            ],
            effects=[
                accounts.update(source, balance="row.balance - amount"),
                accounts.update(target, balance="row.balance + amount"),
                self._transfers.insert(
                    **{source: source, target: target}, amount="amount", made_on="today()"
                ),
            ],
            gives={"transfer_id": "new_transfer.transfer_id"},
        )

    def _add_freezing(self) -> None:
        accounts = self.accounts
        self._freeze_tool = self.draft.add_tool(
            f"freeze_{accounts.name}",
            f"Freeze {accounts.one}.",
            accounts,
            guards=[guard(f"{accounts.name}.status == 'active'", "It is already frozen.")],
            effects=[accounts.update(status="'frozen'")],
        )
        self._unfreeze_tool = self.draft.add_tool(
            f"unfreeze_{accounts.name}",
            f"Unfreeze {accounts.one}, if its owner asks for that.",
            accounts,
            guards=[guard(f"{accounts.name}.status == 'frozen'", "It is not frozen.")],
            effects=[accounts.update(status="'active'")],
        )
        self.errands += [self._freeze, self._freeze_all, self._unfreeze]

    def _add_statement(self) -> None:
        accounts, (source, target) = self.accounts, self._ends
        self._statement = self.draft.add_listing(
            f"{self.verbs['list']}_transfers",
            f"List the transfers out of {accounts.one}, oldest first.",
            self._transfers,
            accounts,
            where=f"row.{source} == {accounts.key}",
            shows=["made_on", "amount", target],
            order_by=["row.made_on"],
            page_size=3,
        )
        self.errands.append(self._ask_sent)

    def name_some(self, caller: Caller, count: int = 1, status: str = "active") -> list[Named]:
        """Refer to some of a caller's rows."""
        rows = [row for row in self.accounts.of(self.people.key, caller.row) if row["status"] == status]
        need(len(rows) >= count)
        listing = Step(self._list, {self.people.key: caller.id})
        return [
            described(
                self.accounts, row, listing.where(kind=row["kind"]), f"my {row['kind']} {self.accounts.noun}"
            )
            for row in self.rng.sample(rows, count)
        ]

    def _moving(
        self, wording: str, source: Named, target: Named, cents: int, amount: Any, **slots: str
    ) -> Errand:
        need(0 < cents <= source.row["balance"])
        ends = dict(zip(self._ends, (source, target), strict=True))
        step = Step(self._transfer_tool, {name: end.id for name, end in ends.items()} | {"amount": amount})
        changes = [
            self.accounts.changed(source.row, balance=source.row["balance"] - cents),
            self.accounts.changed(target.row, balance=target.row["balance"] + cents),
            self._transfers.added(
                **{name: end.row for name, end in ends.items()}, amount=cents, made_on=self.draft.day()
            ),
        ]
        is_frozen = Condition(source.found["status"], "==", "frozen")
        check = self._thawed.check(is_frozen, self.accounts.changed(source.row, status="frozen"))
        return Errand(
            wording,
            {"source": source, "target": target, "amount": dollars(cents), **slots},
            [step],
            changes,
            check=check if self.freezes else None,
            at_first={"amount": dollars(cents + 1000)},
        )

    def _transfer(self, caller: Caller) -> Errand:
        source, target = self.name_some(caller, 2)
        cents = self.rng.randint(2, 60) * 250
        return self._moving("transfer", source, target, cents, cents / 100)

    def _empty(self, caller: Caller) -> Errand:
        source, target = self.name_some(caller, 2)
        return self._moving("empty", source, target, source.row["balance"], source.found["balance"])

    def _top_up(self, caller: Caller) -> Errand:
        source, target = self.name_some(caller, 2)
        goal = (target.row["balance"] // 5000 + self.rng.randint(1, 3)) * 5000
        amount = Difference(goal / 100, target.found["balance"])
        return self._moving(
            "top_up", source, target, goal - target.row["balance"], amount, goal=dollars(goal)
        )

    def _send(self, caller: Caller) -> Errand:
        friend = self.business.patterns["people"].other(self.rng.choice(self.people.rows))
        need(friend.row["name"] != caller.row["name"])
        [source], [theirs] = self.name_some(caller), self.name_some(Caller("", friend.row, friend.id))
        words = f"the {theirs.row['kind']} {self.accounts.noun} that belongs to {friend}"
        cents = self.rng.randint(2, 20) * 500
        return self._moving(
            "send", source, described(self.accounts, theirs.row, theirs.found, words), cents, cents / 100
        )

    def _freeze(self, caller: Caller) -> Errand:
        [it] = self.name_some(caller)
        step = Step(self._freeze_tool, {self.accounts.key: it.id})
        return Errand("freeze", {"it": it}, [step], [self.accounts.changed(it.row, status="frozen")])

    def _unfreeze(self, caller: Caller) -> Errand:
        [it] = self.name_some(caller, status="frozen")
        step = Step(self._unfreeze_tool, {self.accounts.key: it.id})
        return Errand("unfreeze", {"it": it}, [step], [self.accounts.changed(it.row, status="active")])

    def _freeze_all(self, caller: Caller) -> Errand:
        rows = [row for row in self.accounts.of(self.people.key, caller.row) if row["status"] == "active"]
        need(len(rows) > 1)
        found = Step(self._list, {self.people.key: caller.id}).where(status=Worded("active", "freeze"))
        step = Step(self._freeze_tool, {self.accounts.key: found.each(self.accounts.key)})
        return Errand("freeze_all", {}, [step], [self.accounts.changed(row, status="frozen") for row in rows])

    def _ask_balance(self, caller: Caller) -> Errand:
        [it] = self.name_some(caller)
        answer = Answer(type="money", value=it.row["balance"] / 100)
        return Errand("ask_balance", {"it": it}, [answer_with(it.found["balance"])], answer=answer)

    def _ask_total(self, caller: Caller) -> Errand:
        rows = self.accounts.of(self.people.key, caller.row)
        need(all(row["status"] == "active" for row in rows))
        total = Step(self._list, {self.people.key: caller.id}).where().sum("balance")
        answer = Answer(type="money", value=sum(row["balance"] for row in rows) / 100)
        return Errand("ask_total", {}, [answer_with(total)], answer=answer)

    def _ask_sent(self, caller: Caller) -> Errand:
        [it], since = self.name_some(caller), self.draft.day(-self.rng.randint(30, 70))
        history = self._transfers.of(self._ends[0], it.row)
        amounts = [row["amount"] for row in history if row["made_on"] > since]
        need(len(amounts) > 1 and all(row["made_on"] != since for row in history))
        total = (
            Step(self._statement, {self.accounts.key: it.id}).where(made_on=Compare(">", since)).sum("amount")
        )
        answer = Answer(type="money", value=sum(amounts) / 100)
        return Errand(
            "ask_sent", {"it": it, "since": spoken_date(since)}, [answer_with(total)], answer=answer
        )

    def _has_more_than(self, source: Named) -> Premise:
        return self.is_over(source, "balance", "{it} holds more than {limit}")
