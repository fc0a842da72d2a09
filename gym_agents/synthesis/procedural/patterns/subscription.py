"""Subscriptions on tiered plans, which can be switched, paused, extended and cancelled."""

from typing import Any

from gym_agents.synthesis.english import capitalised
from gym_agents.synthesis.plans import Condition, Found, Step, Worded, answer_with
from gym_agents.synthesis.procedural.business import Business, Pattern, guard, need
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Check, Choice, Errand, Named, Premise
from gym_agents.synthesis.procedural.vocabulary import (
    SubscriptionWords,
)
from gym_agents.worlds.changes import Change
from gym_agents.worlds.tasks import Answer

_STATUSES = ("active", "paused", "cancelled")


class Subscription(Pattern):
    def __init__(self, business: Business, words: SubscriptionWords) -> None:
        super().__init__(business)
        draft, people, self._words = self.draft, self.people, words
        self._term, base = self.rng.choice([60, 90, 180]), self.near(words.monthly_price)
        plans = [
            {"name": name, "monthly_price": base + base // 150 * 100 * rank + 100 * rank}
            for rank, name in enumerate(words.tiers)
        ]
        self.plans = draft.add_table(
            "plan", plans, {"name": "text", "monthly_price": "money"}, first_id=(1, 20)
        )
        rows = [
            {
                people.key: person,
                "service": service,
                "plan_id": self.rng.choice(plans),
                "status": self.rng.choice(("active",) * 4 + _STATUSES),
                "started_on": draft.day(-self.rng.randint(20, 900)),
            }
            for person in people.rows
            for service in self.some(words.services, 2, 4)
        ]
        columns: Columns = {people.key: people, "service": "text", "plan_id": self.plans, "status": _STATUSES}
        held = self.held = draft.add_table(words.noun, rows, {**columns, "started_on": "date"}, noted=True)
        self.slots = {"noun": held.noun, "nouns": held.nouns, "one": held.one}
        self._served = self.rule(
            "minimum_term", f"{capitalised(held.one)} cannot be cancelled in its first {self._term} days."
        )
        self._add_tools()
        self.offer_detail(held)
        self.offer_reader(self._log, held)
        for add_feature in self.some([self._add_pausing, self._add_extras], 1, 2):
            add_feature()
        self.errands += [self._switch, self._switch_to_cheapest, self._cancel, self._ask_total]
        self.choices.append(Choice(self._costs_more_than, self._cancel, self._switch))

    def _is(self, *statuses: str) -> Any:
        return guard(
            f"{self.held.name}.status in {list(statuses)}",
            f"That {self.held.noun} is not {' or '.join(statuses)}.",
        )

    def _add_tools(self) -> None:
        draft, held, plans = self.draft, self.held, self.plans
        self._list = draft.add_listing(
            f"{self.verbs['list']}_{held.table}",
            f"List {self.people.one}'s {held.nouns}.",
            held,
            self.people,
            shows=[
                "service",
                ("plan", plans.lookup("name")),
                ("monthly_price", plans.lookup("monthly_price")),
                "status",
                "started_on",
            ],
        )
        self._list_plans = draft.add_listing(
            f"{self.verbs['list']}_plans",
            f"List the plans that {held.one} can be on.",
            plans,
            shows=["name", "monthly_price"],
        )
        columns: Columns = {held.key: held, "plan_id": plans, "changed_on": "date"}
        self._log = draft.add_table("plan change", [], columns) if self.maybe() else None
        self._switch_tool = draft.add_tool(
            f"{self.verbs['set']}_plan",
            f"Move an active {held.noun} to another plan.",
            held,
            plans,
            guards=[
                self._is("active"),
                guard(f"{held.name}.plan_id != plan_id", "It is already on that plan."),
            ],
            effects=[
                held.update(plan_id="plan_id"),
                self._log.insert(**{held.key: held.key}, plan_id="plan_id", changed_on="today()")
                if self._log
                else None,
            ],
        )
        self._cancel_tool = draft.add_tool(
            f"cancel_{held.name}",
            f"End {held.one} for good.",
            held,
            guards=[
                self._is("active", "paused"),
                self._served.guard(f"add_days({held.name}.started_on, {self._term}) <= today()"),
            ],
            effects=[held.update(status="'cancelled'")],
        )

    def _add_pausing(self) -> None:
        held = self.held
        for verb, before, after in (("pause", "active", "paused"), ("resume", "paused", "active")):
            self.draft.add_tool(
                f"{verb}_{held.name}",
                f"{verb.title()} {held.one} that is {before}.",
                held,
                guards=[self._is(before)],
                effects=[held.update(status=repr(after))],
            )
        self.errands += [self._pause, self._resume, self._pause_all]

    def _add_extras(self) -> None:
        held = self.held
        self._extras = self.draft.add_table(
            "extra", [], {held.key: held, "name": self._words.extras, "added_on": "date"}
        )
        is_new = f"not any(x.name == name for x in extras if x.{held.key} == {held.key})"
        self._extra_tool = self.draft.add_tool(
            "add_extra",
            f"Add an extra to an active {held.noun}.",
            held,
            takes={"name": self._words.extras},
            guards=[self._is("active"), guard(is_new, "It already has that extra.")],
            effects=[self._extras.insert(**{held.key: held.key}, name="name", added_on="today()")],
        )
        copies = f"count(y for y in extras if y.{held.key} == x.{held.key} and y.name == x.name)"
        self.draft.always("No extra is added twice.", f"all({copies} == 1 for x in extras)")
        self.offer_reader(self._extras, held)
        self.errands.append(self._add_extra)
        self.choices.append(Choice(self._costs_more_than, self._switch_to_cheapest, self._add_extra))

    def _mine(self, caller: Caller, status: str = "active") -> tuple[list[Row], Step]:
        rows = [row for row in self.held.of(self.people.key, caller.row) if row["status"] == status]
        return rows, Step(self._list, {self.people.key: caller.id})

    def _name_one(self, caller: Caller, status: str = "active") -> Named:
        rows, listing = self._mine(caller, status)
        row = self.one(rows)
        return self.named(
            self.held, row, listing.where(service=row["service"]), f"my {row['service']} {self.held.noun}"
        )

    def _switching(self, it: Named, plan: Row, found: Found) -> tuple[list[Step], list[Change]]:
        need(plan is not it.row["plan_id"])
        changes = [self.held.changed(it.row, plan_id=plan)]
        if self._log:
            changes.append(
                self._log.added(**{self.held.key: it.row}, plan_id=plan, changed_on=self.draft.day())
            )
        return [Step(self._switch_tool, {self.held.key: it.id, "plan_id": found["plan_id"]})], changes

    def _switch(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        plan, other = self.rng.sample([row for row in self.plans.rows if row is not it.row["plan_id"]], 2)
        steps, changes = self._switching(it, plan, Step(self._list_plans).where(name=plan["name"]))
        return Errand(
            "switch", {"it": it, "plan": plan["name"]}, steps, changes, at_first={"plan": other["name"]}
        )

    def _switch_to_cheapest(self, caller: Caller) -> Errand:
        it, found = self._name_one(caller), Step(self._list_plans).where().lowest("monthly_price")
        return Errand("cheapest", {"it": it}, *self._switching(it, self.plans.rows[0], found))

    def _setting(self, verb: str, it: Named, status: str, check: Check | None = None) -> Errand:
        step = Step(f"{verb}_{self.held.name}", {self.held.key: it.id})
        return Errand(verb, {"it": it}, [step], [self.held.changed(it.row, status=status)], check=check)

    def _cancel(self, caller: Caller) -> Errand:
        it, term = self._name_one(caller), self._term
        need(it.row["started_on"] < self.draft.day(-term - 2))
        is_new = Condition(it.found["started_on"], ">", Worded(self.draft.day(-term), f"{term} days"))
        newer = self.held.changed(it.row, started_on=self.draft.day(-self.rng.randint(5, term - 5)))
        return self._setting("cancel", it, "cancelled", self._served.check(is_new, newer))

    def _pause(self, caller: Caller) -> Errand:
        return self._setting("pause", self._name_one(caller), "paused")

    def _resume(self, caller: Caller) -> Errand:
        return self._setting("resume", self._name_one(caller, "paused"), "active")

    def _pause_all(self, caller: Caller) -> Errand:
        rows, listing = self._mine(caller)
        need(len(rows) > 1)
        step = Step(
            f"pause_{self.held.name}", {self.held.key: listing.where(status="active").each(self.held.key)}
        )
        return Errand("pause_all", {}, [step], [self.held.changed(row, status="paused") for row in rows])

    def _add_extra(self, caller: Caller) -> Errand:
        it, (name, other) = self._name_one(caller), self.rng.sample(self._words.extras, 2)
        step = Step(self._extra_tool, {self.held.key: it.id, "name": name})
        row = self._extras.added(**{self.held.key: it.row}, name=name, added_on=self.draft.day())
        return Errand("extra", {"it": it, "extra": name}, [step], [row], at_first={"extra": other})

    def _ask_total(self, caller: Caller) -> Errand:
        rows, listing = self._mine(caller)
        need(len(rows) > 1)
        answer = Answer(type="money", value=sum(row["plan_id"]["monthly_price"] for row in rows) / 100)
        return Errand(
            "ask_total", {}, [answer_with(listing.where(status="active").sum("monthly_price"))], answer=answer
        )

    def _costs_more_than(self, it: Named) -> Premise:
        price = it.row["plan_id"]["monthly_price"]
        return self.is_over(it, "monthly_price", "{it} costs more than {limit} a month", price)
