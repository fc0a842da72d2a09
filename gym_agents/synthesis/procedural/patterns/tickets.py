"""Tickets, claims or complaints, which are opened, worked on, closed and perhaps reopened."""

from gym_agents.synthesis.english import capitalised
from gym_agents.synthesis.plans import Compare, Condition, Step, Worded, answer_with
from gym_agents.synthesis.procedural.business import Business, Pattern, guard, need
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Choice, Errand, Named, Premise
from gym_agents.synthesis.procedural.patterns.staff import staff_of
from gym_agents.synthesis.procedural.vocabulary import TicketWords
from gym_agents.worlds.changes import Change
from gym_agents.worlds.spec import Insert
from gym_agents.worlds.tasks import Answer

_STATUSES = ("open", "in progress", "resolved", "closed")
_PRIORITIES = ("low", "normal", "high", "urgent")
_COMMENTS = (
    *("Please call me after 5 pm", "I have sent photos by email", "This happened again yesterday"),
    *("I am away until next week", "No reply so far", "Mornings suit me best"),
)


class Tickets(Pattern):
    def __init__(self, business: Business, words: TicketWords) -> None:
        super().__init__(business)
        self._words, self._window = words, self.rng.choice([14, 21, 30])
        self._staff = staff_of(business).entity if self.maybe(0.3) else None
        rows = [
            self._row(person, subject)
            for person in self.people.rows
            for subject in self.some(words.subjects, 2, 6)
        ]
        columns: Columns = {
            self.people.key: self.people,
            "subject": "prose",
            "status": _STATUSES,
            "priority": _PRIORITIES,
        }
        columns |= {"opened_on": "date", "closed_on": "date?"} | (
            {"handler_id": (self._staff,)} if self._staff else {}
        )
        tickets = self.tickets = self.draft.add_table(words.noun, rows, columns, noted=True)
        logged: Columns = {tickets.key: tickets, "status": _STATUSES, "changed_on": "date"}
        self._log = self.draft.add_table(f"{words.noun} event", [], logged) if self.maybe() else None
        self.slots = {"noun": tickets.noun, "nouns": tickets.nouns, "one": tickets.one}
        is_dated = f"all((t.status == 'closed') == (t.closed_on is not None) for t in {tickets.table})"
        self.draft.always(f"Only closed {tickets.nouns} have a closing date.", is_dated)
        self._add_tools()
        self.offer_detail(tickets)
        self.offer_reader(self._log, tickets)
        for add_feature in self.some([self._add_opening, self._add_reopening, self._add_comments], 2, 3):
            add_feature()
        self.errands += [
            self._close,
            self._close_resolved,
            self._prioritise,
            self._hurry_oldest,
            self._ask_opened,
        ]
        self.errands += [self._ask_handler] if self._staff else []
        self.choices.append(Choice(self._is_resolved, self._close, self._prioritise))

    def _row(self, person: Row, subject: str) -> Row:
        status, age = self.rng.choice(_STATUSES), self.rng.randint(12, 90)
        return {
            self.people.key: person,
            "subject": subject,
            "status": status,
            "priority": self.rng.choice(_PRIORITIES[:3]),
            "opened_on": self.draft.day(-age - self._window),
            "closed_on": self.draft.day(-self.rng.randint(1, self._window + 10))
            if status == "closed"
            else None,
            "handler_id": self.rng.choice(self._staff.rows) if self._staff else None,
        }

    def _add_tools(self) -> None:
        draft, tickets = self.draft, self.tickets
        handler = ("handled_by", self._staff.lookup("name", "row.handler_id")) if self._staff else None
        self._list = draft.add_listing(
            f"{self.verbs['list']}_{tickets.table}",
            f"List {self.people.one}'s {tickets.nouns}.",
            tickets,
            self.people,
            shows=["subject", "status", "priority", "opened_on", "closed_on", handler],
            page_size=self.page_size(),
        )
        self._is_live = guard(f"{tickets.name}.status != 'closed'", f"That {tickets.noun} is closed.")
        self._close_tool = draft.add_tool(
            f"close_{tickets.name}",
            f"Close {tickets.one}.",
            tickets,
            guards=[self._is_live],
            effects=[tickets.update(status="'closed'", closed_on="today()"), self._logging("closed")],
        )
        self._priority_tool = draft.add_tool(
            f"{self.verbs['set']}_priority",
            f"Change the priority of {tickets.one} that is not closed.",
            tickets,
            takes={"priority": _PRIORITIES},
            guards=[self._is_live],
            effects=[tickets.update(priority="priority")],
        )

    def _add_opening(self) -> None:
        tickets, key = self.tickets, self.people.key
        given = {key: key, "subject": "subject", "priority": "priority"}
        self._open_tool = self.draft.add_tool(
            f"create_{tickets.name}",
            f"Open a new {tickets.noun}.",
            self.people,
            takes={"subject": "text", "priority": _PRIORITIES},
            effects=[tickets.insert(**given, status="'open'", opened_on="today()")],
            gives={tickets.key: f"new_{tickets.name}.{tickets.key}"},
        )
        self.errands.append(self._open)

    def _add_reopening(self) -> None:
        tickets, name = self.tickets, self.tickets.name
        message = f"{capitalised(tickets.one)} closed more than {self._window} days ago cannot be reopened."
        self._recency = self.rule("closed_too_long", message)
        self._reopen_tool = self.draft.add_tool(
            f"reopen_{name}",
            f"Reopen a closed {tickets.noun}.",
            tickets,
            guards=[
                guard(f"{name}.status == 'closed'", f"That {tickets.noun} is not closed."),
                self._recency.guard(f"add_days({name}.closed_on, {self._window}) >= today()"),
            ],
            effects=[tickets.update(status="'open'", closed_on="None"), self._logging("open")],
        )
        self.errands.append(self._reopen)

    def _add_comments(self) -> None:
        tickets = self.tickets
        columns: Columns = {tickets.key: tickets, "body": "prose", "written_on": "date"}
        self._comments = self.draft.add_table("comment", [], columns)
        self._comment_tool = self.draft.add_tool(
            "add_comment",
            f"Add a comment to {tickets.one}.",
            tickets,
            takes={"body": "text"},
            guards=[self._is_live if self.maybe() else None],
            effects=[self._comments.insert(**{tickets.key: tickets.key}, body="body", written_on="today()")],
        )
        self.offer_reader(self._comments, tickets)
        self.errands.append(self._comment)

    def _logging(self, status: str) -> Insert | None:
        key = self.tickets.key
        return (
            self._log.insert(**{key: key}, status=repr(status), changed_on="today()") if self._log else None
        )

    def _moved(self, row: Row, status: str) -> list[Change]:
        today = self.draft.day()
        changes = [self.tickets.changed(row, status=status, closed_on=today if status == "closed" else None)]
        if self._log:
            changes.append(self._log.added(**{self.tickets.key: row}, status=status, changed_on=today))
        return changes

    def _mine(self, caller: Caller, *statuses: str) -> tuple[list[Row], Step]:
        rows = [row for row in self.tickets.of(self.people.key, caller.row) if row["status"] in statuses]
        return rows, Step(self._list, {self.people.key: caller.id})

    def _name_one(self, caller: Caller, statuses: tuple[str, ...] = _STATUSES[:3]) -> Named:
        rows, listing = self._mine(caller, *statuses)
        row = self.one(rows)
        words = f"my {self.tickets.noun} about the {row['subject']}"
        return self.named(self.tickets, row, listing.where(subject=row["subject"]), words)

    def _close(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        step = Step(self._close_tool, {self.tickets.key: it.id})
        return Errand("close", {"it": it}, [step], self._moved(it.row, "closed"))

    def _close_resolved(self, caller: Caller) -> Errand:
        rows, listing = self._mine(caller, "resolved")
        need(len(rows) > 1)
        step = Step(
            self._close_tool, {self.tickets.key: listing.where(status="resolved").each(self.tickets.key)}
        )
        return Errand(
            "close_resolved", {}, [step], [each for row in rows for each in self._moved(row, "closed")]
        )

    def _prioritise(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        priority, other = self.rng.sample([each for each in _PRIORITIES if each != it.row["priority"]], 2)
        step = Step(self._priority_tool, {self.tickets.key: it.id, "priority": priority})
        changes = [self.tickets.changed(it.row, priority=priority)]
        return Errand(
            "prioritise", {"it": it, "priority": priority}, [step], changes, at_first={"priority": other}
        )

    def _hurry_oldest(self, caller: Caller) -> Errand:
        rows, listing = self._mine(caller, *_STATUSES[:3])
        need(len({row["opened_on"] for row in rows}) == len(rows) > 1)
        found = listing.where(status=Compare("!=", "closed")).lowest("opened_on")
        step = Step(self._priority_tool, {self.tickets.key: found[self.tickets.key], "priority": "urgent"})
        oldest = min(rows, key=lambda row: row["opened_on"])
        need(oldest["status"] != "resolved")
        return Errand("hurry_oldest", {}, [step], [self.tickets.changed(oldest, priority="urgent")])

    def _open(self, caller: Caller) -> Errand:
        taken = [row["subject"] for row in self._mine(caller, *_STATUSES)[0]]
        subject = self.one([each for each in self._words.subjects if each not in taken])
        priority, other = self.rng.sample(_PRIORITIES, 2)
        values = {"subject": subject, "priority": priority}
        step = Step(self._open_tool, {self.people.key: caller.id, **values})
        row = self.tickets.added(
            **{self.people.key: caller.row}, **values, status="open", opened_on=self.draft.day()
        )
        return Errand("open", values, [step], [row], at_first={"priority": other})

    def _reopen(self, caller: Caller) -> Errand:
        it, window = self._name_one(caller, ("closed",)), self._window
        need(it.row["closed_on"] > self.draft.day(1 - window))
        is_late = Condition(it.found["closed_on"], "<", Worded(self.draft.day(-window), f"{window} days"))
        earlier = self.tickets.changed(it.row, closed_on=self.draft.day(-window - self.rng.randint(2, 10)))
        step = Step(self._reopen_tool, {self.tickets.key: it.id})
        changes = self._moved(it.row, "open")
        return Errand("reopen", {"it": it}, [step], changes, check=self._recency.check(is_late, earlier))

    def _comment(self, caller: Caller) -> Errand:
        it, body = self._name_one(caller), self.rng.choice(_COMMENTS)
        step = Step(self._comment_tool, {self.tickets.key: it.id, "body": body})
        row = self._comments.added(**{self.tickets.key: it.row}, body=body, written_on=self.draft.day())
        return Errand("comment", {"it": it, "body": body}, [step], [row])

    def _ask_opened(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        answer = Answer(type="date", value=it.row["opened_on"])
        return Errand("ask_opened", {"it": it}, [answer_with(it.found["opened_on"])], answer=answer)

    def _ask_handler(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        answer = Answer(type="text", value=it.row["handler_id"]["name"])
        return Errand("ask_handler", {"it": it}, [answer_with(it.found["handled_by"])], answer=answer)

    def _is_resolved(self, it: Named) -> Premise:
        is_resolved = Condition(it.found["status"], "==", "resolved")
        return Premise(f"{it} is marked as resolved", is_resolved, it.row["status"] == "resolved")
