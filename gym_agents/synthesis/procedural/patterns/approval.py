"""Colleagues' requests, which climb a chain of approvers until one has the authority for the amount."""

from gym_agents.synthesis.english import capitalised, dollars
from gym_agents.synthesis.plans import Compare, Condition, Step, answer_with
from gym_agents.synthesis.procedural.business import (
    Business,
    Pattern,
    described,
    guard,
    need,
    round_amount_near,
)
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Choice, Errand, Named, Premise
from gym_agents.synthesis.procedural.patterns.staff import staff_of
from gym_agents.synthesis.procedural.vocabulary import ApprovalWords
from gym_agents.worlds.changes import Change
from gym_agents.worlds.tasks import Answer

_STATUSES = ("pending", "approved", "rejected")
_REASONS = ("over budget", "duplicate", "not needed")


class Approval(Pattern):
    for_staff = True

    def __init__(self, business: Business, words: ApprovalWords) -> None:
        super().__init__(business)
        draft, self._staff = self.draft, staff_of(business)
        staff, prices = self._staff.entity, sorted(words.prices.values())
        titles = words.levels[: self.rng.randint(2, 3)]
        limits = [
            round(prices[len(prices) * rank // len(titles)] / 10 + 1) * 1000 + rank * 1000
            for rank in range(1, len(titles))
        ]
        chain: list[Row] = [
            {"title": title, "authority": limit} for title, limit in zip(titles, [*limits, None], strict=True)
        ]
        for level, above in zip(chain, [*chain[1:], None], strict=True):
            level["next_level_id"] = above
        self.levels = draft.add_table(
            "level",
            chain,
            {"title": "text", "authority": "money?", "next_level_id": (None,)},
            first_id=(1, 5),
        )
        rows = []
        for worker in self.some(staff.rows, 14, 20):
            for purpose in self.some(list(words.prices), 2, 3):
                amount = self.near(words.prices[purpose])
                level = self.rng.choice(chain[: 1 + sum(limit < amount for limit in limits)])
                row = {staff.key: worker, "purpose": purpose, "amount": amount, "level_id": level}
                status = self.rng.choice(
                    ["pending", "pending", "rejected" if self._is_beyond(level, amount) else "approved"]
                )
                rows.append(
                    row | {"status": status, "paperwork": "missing" if self.maybe(0.15) else "complete"}
                )
        columns: Columns = {staff.key: staff, "purpose": "text", "amount": "money", "status": _STATUSES}
        columns |= {"level_id": self.levels, "paperwork": ("complete", "missing")}
        asked = self.asked = draft.add_table(words.noun, rows, columns, noted=True)
        columns = {
            asked.key: asked,
            "level_id": self.levels,
            "outcome": ("approved", *_REASONS),
            "decided_on": "date",
        }
        self._decisions = draft.add_table("decision", [], columns) if self.maybe(0.7) else None
        self.slots = {"noun": asked.noun, "nouns": asked.nouns, "one": asked.one}
        authority = f"coalesce({self.levels.lookup('authority', 'r.level_id')}, r.amount)"
        is_covered = f"all(r.amount <= {authority} for r in {asked.table} if r.status == 'approved')"
        draft.always("Nothing is approved beyond the approver's authority.", is_covered)
        message = f"{capitalised(asked.one)} whose paperwork is missing may not be approved."
        self._documented = self.rule("paperwork_missing", message)
        self._add_look_ups()
        self.offer_detail(asked)
        self._add_decisions()
        self.offer_reader(self._decisions, asked)
        if self.maybe():
            self._add_amending()
        self.errands += [self._approve, self._reject, self._approve_small, self._ask_queue, self._ask_largest]
        self.choices.append(Choice(self._is_over, self._reject_as_too_dear, self._approve))

    @staticmethod
    def _is_beyond(level: Row, amount: int) -> bool:
        return level["authority"] is not None and amount > level["authority"]

    def _add_look_ups(self) -> None:
        asked, staff, title = self.asked, self._staff.entity, self.levels.lookup("title")
        waiting_for = f"{title} if row.status == 'pending' else None"
        self._list = self.draft.add_listing(
            f"{self.verbs['list']}_{asked.table}",
            f"List {staff.one}'s {asked.nouns}.",
            asked,
            staff,
            shows=["purpose", "amount", "status", ("waiting_for", waiting_for), "paperwork"],
        )
        self._queue = self.draft.add_listing(
            f"{self.verbs['list']}_approval_queue",
            f"List the pending {asked.nouns} that are waiting for an approver.",
            asked,
            takes={"approver": tuple(row["title"] for row in self.levels.rows)},
            where=f"row.status == 'pending' and {title} == approver",
            shows=[("requested_by", staff.lookup("name")), "purpose", "amount", "paperwork"],
            page_size=self.rng.randint(6, 9),
        )

    def _add_decisions(self) -> None:
        asked, name = self.asked, self.asked.name
        self._is_pending = guard(f"{name}.status == 'pending'", "It has already been decided.")
        authority, above = (
            self.levels.lookup(column, f"{name}.level_id") for column in ("authority", "next_level_id")
        )
        is_final = f"{name}.amount <= coalesce({authority}, {name}.amount)"
        record = {asked.key: asked.key, "level_id": f"{name}.level_id", "decided_on": "today()"}
        self.draft.add_tool(
            f"approve_{name}",
            f"Record the current approver's approval of {asked.one}. A large one then moves up a level.",
            asked,
            guards=[self._is_pending, self._documented.guard(f"{name}.paperwork == 'complete'")],
            effects=[
                asked.update(
                    status=f"'approved' if {is_final} else 'pending'",
                    level_id=f"row.level_id if {is_final} else {above}",
                ),
                self._decisions.insert(**record, outcome="'approved'") if self._decisions else None,
            ],
            gives={"status": asked.lookup("status", asked.key)},
        )
        self.draft.add_tool(
            f"reject_{name}",
            f"Turn down a pending {asked.noun}.",
            asked,
            takes={"reason": _REASONS} if self._decisions else {},
            guards=[self._is_pending],
            effects=[
                asked.update(status="'rejected'"),
                self._decisions.insert(**record, outcome="reason") if self._decisions else None,
            ],
        )

    def _add_amending(self) -> None:
        asked = self.asked
        self.draft.add_tool(
            f"reduce_{asked.name}",
            f"Lower the amount of a pending {asked.noun}.",
            asked,
            takes={"amount": "money"},
            guards=[
                self._is_pending,
                guard(f"0 < amount < {asked.name}.amount", "The new amount must be lower, and above zero."),
            ],
            effects=[asked.update(amount="amount")],
        )
        self.errands.append(self._reduce)

    def _name_one(self) -> Named:
        row, staff = self.one([row for row in self.asked.rows if row["status"] == "pending"]), self._staff
        worker = staff.named(row[staff.entity.key])
        found = Step(self._list, {staff.entity.key: worker.id}).where(purpose=row["purpose"])
        return described(self.asked, row, found, f"{worker}'s {self.asked.noun} for the {row['purpose']}")

    def _decided(self, row: Row, outcome: str) -> list[Change]:
        level = row["level_id"]
        if outcome == "approved" and self._is_beyond(level, row["amount"]):
            changes = [self.asked.changed(row, level_id=level["next_level_id"])]
        else:
            changes = [self.asked.changed(row, status="approved" if outcome == "approved" else "rejected")]
        if self._decisions:
            values = {
                self.asked.key: row,
                "level_id": level,
                "outcome": outcome,
                "decided_on": self.draft.day(),
            }
            changes.append(self._decisions.added(**values))
        return changes

    def _waiting(self) -> tuple[list[Row], Step, str]:
        level = self.rng.choice(self.levels.rows)
        rows = [row for row in self.asked.of("level_id", level) if row["status"] == "pending"]
        need(len(rows) > 2)
        return rows, Step(self._queue, {"approver": level["title"]}), level["title"]

    def _approve(self, caller: Caller) -> Errand:
        it = self._name_one()
        need(it.row["paperwork"] == "complete")
        is_missing = Condition(it.found["paperwork"], "==", "missing")
        check = self._documented.check(is_missing, self.asked.changed(it.row, paperwork="missing"))
        step, slots = (
            Step(f"approve_{self.asked.name}", {self.asked.key: it.id}),
            {"it": it, "level": it.row["level_id"]["title"]},
        )
        return Errand("approve", slots, [step], self._decided(it.row, "approved"), check=check)

    def _reject(self, caller: Caller) -> Errand:
        it, (reason, other) = self._name_one(), self.rng.sample(_REASONS, 2)
        step = Step(
            f"reject_{self.asked.name}",
            {self.asked.key: it.id} | ({"reason": reason} if self._decisions else {}),
        )
        return Errand(
            "reject",
            {"it": it, "reason": reason},
            [step],
            self._decided(it.row, reason),
            at_first={"reason": other},
        )

    def _reject_as_too_dear(self, caller: Caller) -> Errand:
        errand = self._reject(caller)
        need(errand.slots["reason"] == _REASONS[0])
        return errand

    def _reduce(self, caller: Caller) -> Errand:
        it = self._name_one()
        cents = int(it.row["amount"] * self.rng.uniform(0.5, 0.9)) // 500 * 500
        need(cents)
        step = Step(f"reduce_{self.asked.name}", {self.asked.key: it.id, "amount": cents / 100})
        slots, changes = {"it": it, "amount": dollars(cents)}, [self.asked.changed(it.row, amount=cents)]
        return Errand("reduce", slots, [step], changes, at_first={"amount": dollars(cents // 2)})

    def _approve_small(self, caller: Caller) -> Errand:
        waiting, queue, title = self._waiting()
        limit = round_amount_near(self.rng, self.rng.choice(waiting)["amount"])
        rows = [row for row in waiting if row["amount"] < limit and row["paperwork"] == "complete"]
        need(len(rows) > 1 and all(row["amount"] != limit for row in waiting))
        found = queue.where(amount=Compare("<", limit / 100), paperwork="complete")
        step = Step(f"approve_{self.asked.name}", {self.asked.key: found.each(self.asked.key)})
        changes = [change for row in rows for change in self._decided(row, "approved")]
        return Errand("approve_small", {"level": title, "limit": dollars(limit)}, [step], changes)

    def _ask_queue(self, caller: Caller) -> Errand:
        rows, queue, title = self._waiting()
        answer = Answer(type="money", value=sum(row["amount"] for row in rows) / 100)
        return Errand(
            "ask_queue", {"level": title}, [answer_with(queue.where().sum("amount"))], answer=answer
        )

    def _ask_largest(self, caller: Caller) -> Errand:
        rows, queue, title = self._waiting()
        *_, second, largest = sorted(rows, key=lambda row: row["amount"])
        need(second["amount"] < largest["amount"])
        answer = Answer(type="text", value=largest[self._staff.entity.key]["name"])
        return Errand(
            "ask_largest",
            {"level": title},
            [answer_with(queue.where().highest("amount")["requested_by"])],
            answer=answer,
        )

    def _is_over(self, it: Named) -> Premise:
        return self.is_over(it, "amount", "{it} comes to more than {limit}")
