"""Dated events with a capacity, and people's places at them."""

import datetime

from gym_agents.synthesis.draft import Draft, Row, by_id, plural
from gym_agents.synthesis.proposal import FINISH, Pick, Proposal, Step, inserted
from gym_agents.worlds.changes import Change
from gym_agents.worlds.spec import Column, Delete, Guard, Insert, Invariant, Parameter, Record, Rows, Tool

_BOOK_PHRASINGS = (
    'Book {name} into the "{title}" {noun} on {date}.',
    'Hello, my name is {name}. I would like a place at the "{title}" {noun} on {date}.',
    'Can you sign {name} up for "{title}" on {date}?',
)
_CANCEL_PHRASINGS = (
    '{name} cannot come to "{title}" on {date}. Please cancel the booking.',
    'This is {name}. Cancel my place at the "{title}" {noun} on {date}, please.',
)


def add_booking(draft: Draft) -> None:
    _Booking(draft).add()


class _Booking:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.rng, self.person = draft, draft.rng, draft.domain.person
        self.noun, self.table = draft.domain.booking.noun, plural(draft.domain.booking.noun)
        self.key = f"{self.noun}_id"
        self.events: list[Row] = []
        self.bookings: list[Row] = []

    def add(self) -> None:
        self._add_tables()
        self._add_look_ups()
        self._add_changes()
        within_capacity = f"all({self._taken('x')} <= x.capacity for x in {self.table})"
        self.draft.invariants.append(
            Invariant(description="Nothing is overbooked.", expression=within_capacity)
        )
        self.draft.proposers += [self._propose_booking, self._propose_cancellation]

    def _taken(self, event: str) -> str:
        return f"count(b for b in bookings if b.{self.key} == {event}.{self.key})"

    def _add_tables(self) -> None:
        draft, person_key = self.draft, f"{self.person}_id"
        self.events = [
            {"title": title, "date": (draft.today + datetime.timedelta(days)).isoformat(), "taken": 0}
            for title in draft.domain.booking.names
            for days in self.rng.sample(range(1, 45), self.rng.randint(2, 4))
        ]
        for owner in draft.people:
            for event in self.rng.sample(self.events, self.rng.randint(2, 3)):
                self.bookings.append({"owner": owner["name"], person_key: owner[person_key], "event": event})
                event["taken"] += 1
        for event in self.events:
            event["capacity"] = event["taken"] + self.rng.choice([0, 1, 2, 4, 6, 8])
        columns = [Column(name="title", type="text"), Column(name="date", type="date")]
        draft.add_table(self.noun, [*columns, Column(name="capacity", type="integer")], self.events)
        for booking in self.bookings:
            booking[self.key] = booking["event"][self.key]
        draft.add_table("booking", [], self.bookings, **{person_key: self.person, self.key: self.noun})

    def _add_look_ups(self) -> None:
        key, table = self.key, self.table
        fields = {
            "date": "row.date",
            "places_left": f"row.capacity - {self._taken('row')}",
            key: f"row.{key}",
        }
        self.draft.tools.append(
            Tool(
                name=f"find_{table}",
                description=f"List the {table} with a title.",
                parameters=(Parameter(name="title", type="text"),),
                result=Rows(
                    table=table, where="same(row.title, title)", fields=fields, order_by=("row.date",)
                ),
            )
        )
        of_event = {
            name: f"first(e.{name} for e in {table} if e.{key} == row.{key})" for name in ("title", "date")
        }
        self.draft.add_listing_by_person("booking", of_event)

    def _add_changes(self) -> None:
        noun, key, person = self.noun, self.key, self.person
        event_id, event = by_id(noun)
        is_new = f"not any(b.{person}_id == owner.{person}_id for b in bookings if b.{key} == {key})"
        book = Tool(
            name=f"book_{noun}",
            description=f"Give a {person}, named in full, a place at a {noun}.",
            parameters=(Parameter(name=person, type="text"), event_id),
            finds=(self.draft.find_person(), event),
            guards=(
                Guard(require=is_new, message=f"That {person} already has a place."),
                Guard(require=f"{self._taken(noun)} < {noun}.capacity", message=f"That {noun} is full."),
            ),
            effects=(
                Insert(
                    table="bookings", values={f"{person}_id": f"owner.{person}_id", key: key}, name="made"
                ),
            ),
            result=Record(fields={"booking_id": "made.booking_id"}),
        )
        booking_id, booking = by_id("booking")
        cancel = Tool(
            name="cancel_booking",
            description="Give up a place.",
            parameters=(booking_id,),
            finds=(booking,),
            effects=(Delete(table="bookings", where=booking.where),),
        )
        self.draft.tools += [book, cancel]

    def _propose_booking(self) -> Proposal | None:
        owner, event = self.rng.choice(self.draft.people), self.rng.choice(self.events)
        name, person_key = owner["name"], f"{self.person}_id"
        is_booked = any(each["owner"] == name and each["event"] is event for each in self.bookings)
        if is_booked or event["taken"] == event["capacity"]:
            return None
        request = self.draft.word(
            _BOOK_PHRASINGS, name=name, title=event["title"], date=event["date"], noun=self.noun
        )
        plan = [
            Step(f"find_{self.table}", {"title": event["title"]}),
            Step(
                f"book_{self.noun}", {self.person: name, self.key: Pick(0, self.key, {"date": event["date"]})}
            ),
            FINISH,
        ]
        change = inserted(
            "bookings", "booking_id", **{person_key: owner[person_key], self.key: event[self.key]}
        )
        return Proposal(f"book_{self.noun}", request, name, plan, [change])

    def _propose_cancellation(self) -> Proposal:
        booking = self.rng.choice(self.bookings)
        name, clues = booking["owner"], {field: booking["event"][field] for field in ("title", "date")}
        request = self.draft.word(_CANCEL_PHRASINGS, name=name, noun=self.noun, **clues)
        plan = [
            Step("find_bookings", {self.person: name}),
            Step("cancel_booking", {"booking_id": Pick(0, "booking_id", clues)}),
            FINISH,
        ]
        change = Change(kind="delete", table="bookings", key={"booking_id": booking["booking_id"]})
        return Proposal("cancel_booking", request, name, plan, [change])
