"""Dated events with a capacity, people's places at them, and perhaps a waiting list."""

from typing import Any

from gym_agents.synthesis.english import spoken_date
from gym_agents.synthesis.plans import Compare, Condition, Step, Worded, answer_with
from gym_agents.synthesis.procedural.business import Business, Pattern, described, guard, need
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Check, Errand, Named
from gym_agents.synthesis.procedural.vocabulary import (
    BookingWords,
)
from gym_agents.worlds.changes import Change
from gym_agents.worlds.tasks import Answer


class Booking(Pattern):
    def __init__(self, business: Business, words: BookingWords) -> None:
        super().__init__(business)
        self._has_seats, self._notice = self.maybe(), self.rng.choice([3, 5, 7])
        self._add_tables(words)
        events = self.events
        self.slots = {"noun": events.noun, "nouns": events.nouns, "one": events.one, "venue": words.venue}
        self.draft.always("Nothing is overbooked.", f"all({self._left('e')} >= 0 for e in {events.table})")
        message = f"A booking cannot be cancelled less than {self._notice} days before its {events.noun}."
        self._in_time = self.rule("too_late_to_cancel", message)
        self._add_look_ups()
        self.offer_detail(events)
        self.offer_detail(self.bookings)
        self._add_changes()
        if self.maybe():
            self._add_waiting_list()
        self.errands += [
            self._book,
            self._book_earliest,
            self._cancel,
            self._cancel_later,
            self._move,
            self._ask_date,
        ]

    def _add_tables(self, words: BookingWords) -> None:
        draft, people = self.draft, self.people
        rows: list[Row] = [
            {"title": title, "date": draft.day(days), "taken": 0}
            for title in words.titles
            for days in self.some(range(self._notice + 2, 70), 3, 6)
        ]
        columns: Columns = {"title": "text", "date": "date", "capacity": "integer"}
        self._venues = None
        if self.maybe(0.3):
            venues = self._venues = draft.add_table(
                words.venue, [{"name": name} for name in words.venues], {"name": "text"}
            )
            columns[venues.key] = venues
            for row in rows:
                row[venues.key] = self.rng.choice(venues.rows)
        events = self.events = draft.add_table(words.noun, rows, columns)
        bookings = []
        for person in people.rows:
            for title in self.some(words.titles, 2, 4):
                event, seats = (
                    self.rng.choice(self._titled(title)),
                    self.rng.randint(1, 3) if self._has_seats else 1,
                )
                bookings.append({people.key: person, events.key: event, "seats": seats})
                event["taken"] += seats
        for event in rows:
            event["left"] = self.rng.choice([0, 0, 3, 4, 6, 8, 11]) if event["taken"] else 8
            event["capacity"] = event["taken"] + event["left"]
        columns = {people.key: people, events.key: events} | ({"seats": "integer"} if self._has_seats else {})
        self.bookings = draft.add_table("booking", bookings, columns, noted=True)

    def _left(self, event: str) -> str:
        key, seats = self.events.key, "b.seats" if self._has_seats else "1"
        return f"{event}.capacity - sum({seats} for b in bookings if b.{key} == {event}.{key})"

    def _add_look_ups(self) -> None:
        events, venues = self.events, self._venues
        self._search = self.draft.add_listing(
            f"{self.verbs['find']}_{events.table}",
            f"List the upcoming {events.nouns} whose title contains a text.",
            events,
            takes={"title": "text"},
            where="contains(row.title, title)",
            shows=[
                "title",
                "date",
                (venues.name, venues.lookup("name")) if venues else None,
                ("seats_left", self._left("row")),
            ],
            page_size=self.rng.randint(3, 6),
        )
        self._list = self.draft.add_listing(
            f"{self.verbs['list']}_bookings",
            f"List {self.people.one}'s {events.noun} bookings.",
            self.bookings,
            self.people,
            shows=[
                *((name, events.lookup(name)) for name in ("title", "date")),
                "seats" if self._has_seats else None,
            ],
        )

    def _add_changes(self) -> None:
        events, people = self.events, self.people
        is_new = (
            f"not any(b.{events.key} == {events.key} for b in bookings if b.{people.key} == {people.key})"
        )
        self._given = {name: name for name in (people.key, events.key)}
        self._book_tool = self.draft.add_tool(
            f"book_{events.name}",
            f"Book {people.one} into {events.one}.",
            people,
            events,
            takes={"seats": "integer"} if self._has_seats else {},
            guards=[
                guard(is_new, f"That {people.noun} is already booked into it."),
                guard(
                    f"1 <= {'seats' if self._has_seats else 1} <= {self._left(events.name)}",
                    "There is not enough room.",
                ),
            ],
            effects=[self.bookings.insert(**self._given, **({"seats": "seats"} if self._has_seats else {}))],
            gives={"booking_id": "new_booking.booking_id"},
        )
        date = events.lookup("date", f"booking.{events.key}")
        self._cancel_tool = self.draft.add_tool(
            "cancel_booking",
            "Cancel a booking.",
            self.bookings,
            guards=[self._in_time.guard(f"{date} >= add_days(today(), {self._notice})")],
            effects=[self.bookings.delete()],
        )

    def _add_waiting_list(self) -> None:
        events, people = self.events, self.people
        self._waiting = self.draft.add_table("waitlist entry", [], {people.key: people, events.key: events})
        self._wait_tool = self.draft.add_tool(
            "join_waitlist",
            f"Put {people.one} on the waitlist of a full {events.noun}.",
            people,
            events,
            guards=[guard(f"{self._left(events.name)} == 0", "It is not full.") if self.maybe() else None],
            effects=[self._waiting.insert(**self._given)],
        )
        self.offer_reader(self._waiting, events)
        self.errands.append(self._book_or_wait)

    def _titled(self, title: str) -> list[Row]:
        return [row for row in self.events.rows if row["title"] == title]

    def _new_title(self, caller: Caller) -> str:
        taken = [row[self.events.key]["title"] for row in self.bookings.of(self.people.key, caller.row)]
        return str(self.one([row["title"] for row in self.events.rows if row["title"] not in taken]))

    def _name_event(self, row: Row) -> Named:
        found = Step(self._search, {"title": row["title"]}).where(date=row["date"])
        words = f"the {row['title']} {self.events.noun} on {spoken_date(row['date'])}"
        return described(self.events, row, found, words)

    def _name_booking(self, caller: Caller) -> Named:
        row = self.one(self.bookings.of(self.people.key, caller.row))
        title = row[self.events.key]["title"]
        found = Step(self._list, {self.people.key: caller.id}).where(title=title)
        return self.named(self.bookings, row, found, f"my booking for the {title} {self.events.noun}")

    def _booking(
        self, caller: Caller, event: Named, seats: int, amount: Any = None, when: Condition | None = None
    ) -> tuple[Step, Change]:
        arguments: Row = {self.people.key: caller.id, self.events.key: event.id}
        values: Row = {self.people.key: caller.row, self.events.key: event.row}
        if self._has_seats:
            arguments["seats"], values["seats"] = (
                amount or (seats if seats > 1 else Worded(1, "a seat")),
                seats,
            )
        return Step(self._book_tool, arguments, when), self.bookings.added(**values)

    def _check(self, booking: Named) -> Check | None:
        too_soon = Worded(self.draft.day(self._notice), f"{self._notice} days")
        sooner = self.events.changed(booking.row[self.events.key], date=self.draft.day(1))
        return self._in_time.check(Condition(booking.found["date"], "<", too_soon), sooner)

    def _book(self, caller: Caller) -> Errand:
        title = self._new_title(caller)
        row, other = self.some(self._titled(title), 2, 2)
        need(row["left"])
        seats, event = self.rng.randint(1, 3) if self._has_seats else 1, self._name_event(row)
        step, change = self._booking(caller, event, seats)
        slots = {"event": event, "seats": f"{seats} seats" if seats > 1 else "a seat"}
        return Errand("book", slots, [step], [change], at_first={"event": self._name_event(other)})

    def _book_earliest(self, caller: Caller) -> Errand:
        title = self._new_title(caller)
        rows = sorted((row for row in self._titled(title) if row["left"]), key=lambda row: row["date"])
        need(len(rows) > 1)
        found = (
            Step(self._search, {"title": title})
            .where(seats_left=Compare(">", Worded(0, "room")))
            .lowest("date")
        )
        step, change = self._booking(caller, described(self.events, rows[0], found, ""), 1)
        return Errand("book_earliest", {"title": title}, [step], [change])

    def _book_or_wait(self, caller: Caller) -> Errand:
        is_full = self.maybe()
        row = self.one([row for row in self._titled(self._new_title(caller)) if is_full == (not row["left"])])
        event = self._name_event(row)
        has_room = Condition(event.found["seats_left"], ">", Worded(0, "full"))
        book, booked = self._booking(caller, event, 1, when=has_room)
        wait = Step(self._wait_tool, {self.people.key: caller.id, self.events.key: event.id}, ~has_room)
        waiting = self._waiting.added(**{self.people.key: caller.row, self.events.key: row})
        return Errand("book_or_wait", {"event": event}, [book, wait], [waiting if is_full else booked])

    def _cancel(self, caller: Caller) -> Errand:
        it = self._name_booking(caller)
        step = Step(self._cancel_tool, {"booking_id": it.id})
        return Errand("cancel", {"it": it}, [step], [self.bookings.removed(it.row)], check=self._check(it))

    def _cancel_later(self, caller: Caller) -> Errand:
        mine, day = self.bookings.of(self.people.key, caller.row), self.draft.day(self.rng.randint(15, 45))
        rows = [row for row in mine if row[self.events.key]["date"] > day]
        need(len(rows) > 1 and all(row[self.events.key]["date"] != day for row in mine))
        found = Step(self._list, {self.people.key: caller.id}).where(date=Compare(">", day))
        step = Step(self._cancel_tool, {"booking_id": found.each("booking_id")})
        return Errand(
            "cancel_later", {"day": spoken_date(day)}, [step], [self.bookings.removed(row) for row in rows]
        )

    def _move(self, caller: Caller) -> Errand:
        it = self._name_booking(caller)
        old = it.row[self.events.key]
        row = self.one([row for row in self._titled(old["title"]) if row["left"] and row is not old])
        found = Step(self._search, {"title": it.found["title"]}).where(date=row["date"])
        event = described(self.events, row, found, "")
        book, booked = self._booking(caller, event, it.row["seats"], it.found["seats"])
        steps, changes = (
            [book, Step(self._cancel_tool, {"booking_id": it.id})],
            [booked, self.bookings.removed(it.row)],
        )
        return Errand(
            "move", {"it": it, "day": spoken_date(row["date"])}, steps, changes, check=self._check(it)
        )

    def _ask_date(self, caller: Caller) -> Errand:
        it = self._name_booking(caller)
        answer = Answer(type="date", value=it.row[self.events.key]["date"])
        return Errand("ask_date", {"it": it}, [answer_with(it.found["date"])], answer=answer)
