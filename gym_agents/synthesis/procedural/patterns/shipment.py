"""Shipments on their way, which can be tracked, put off and sent elsewhere."""

from gym_agents.synthesis.english import spoken_date
from gym_agents.synthesis.plans import Compare, Condition, Step, Worded, answer_with
from gym_agents.synthesis.procedural.business import Business, Pattern, guard, need
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Choice, Errand, Named, Premise
from gym_agents.synthesis.procedural.vocabulary import (
    ShipmentWords,
    load_names,
)
from gym_agents.worlds.tasks import Answer

_STATUSES = ("being prepared", "in transit", "out for delivery", "delivered")
_CARRIERS = ("Bluebird Freight", "Metro Couriers", "Northline Express", "Parcel Partners", "Swiftway")
_LONGEST_DELAY = 30


class Shipment(Pattern):
    def __init__(self, business: Business, words: ShipmentWords) -> None:
        super().__init__(business)
        draft, people = self.draft, self.people
        carriers = [{"name": name} for name in _CARRIERS]
        self._carriers = (
            draft.add_table("carrier", carriers, {"name": "text"}, first_id=(1, 20)) if self.maybe() else None
        )
        rows = []
        for person in people.rows:
            home = self._address(person)
            for contents in self.some(words.contents, 2, 5):
                status = self.rng.choice(_STATUSES[:2] * 2 + _STATUSES)
                days = {"out for delivery": 0, "delivered": -self.rng.randint(1, 30)}.get(
                    status, self.rng.randint(1, 12)
                )
                row = {people.key: person, "contents": contents, "status": status, "address": home}
                rows.append(
                    row | {"due_on": draft.day(days), "days": days, "carrier_id": self.rng.choice(carriers)}
                )
        columns: Columns = {
            people.key: people,
            "contents": "text",
            "status": _STATUSES,
            "due_on": "date",
            "address": "prose",
        }
        columns |= {"carrier_id": self._carriers} if self._carriers else {}
        sent = self.sent = draft.add_table(words.noun, rows, columns, noted=True)
        self.slots = {"noun": sent.noun, "nouns": sent.nouns, "one": sent.one}
        is_ahead = f"all(s.due_on >= today() for s in {sent.table} if s.status != 'delivered')"
        draft.always("Nothing on its way is due in the past.", is_ahead)
        message = f"The address of {sent.one} that is out for delivery cannot be changed."
        self._at_depot = self.rule("out_for_delivery", message)
        self._add_tools()
        self.offer_detail(sent)
        if self.maybe(0.6):
            self._add_tracking()
        self.errands += [self._put_off, self._put_together, self._redirect, self._redirect_all, self._ask_due]
        self.choices.append(Choice(self._is_due_before, self._put_off, self._redirect))

    def _address(self, person: Row) -> str:
        return f"{self.rng.randint(2, 980)} {self.rng.choice(load_names().streets)}, {person['city']}"

    def _add_tools(self) -> None:
        draft, sent, carriers = self.draft, self.sent, self._carriers
        self._list = draft.add_listing(
            f"{self.verbs['list']}_{sent.table}",
            f"List {self.people.one}'s {sent.nouns}.",
            sent,
            self.people,
            shows=[
                "contents",
                "status",
                "due_on",
                "address",
                ("carrier", carriers.lookup("name")) if carriers else None,
            ],
            page_size=self.page_size(),
        )
        is_under_way = guard(f"{sent.name}.status != 'delivered'", "It has already been delivered.")
        self._date_tool = draft.add_tool(
            f"reschedule_{sent.name}",
            f"Have {sent.one} arrive on a later day.",
            sent,
            takes={"due_on": "date"},
            guards=[
                is_under_way,
                guard(f"due_on > {sent.name}.due_on", "The new date must be later than the present one."),
                guard(f"due_on <= add_days(today(), {_LONGEST_DELAY})", "That is too far ahead.")
                if self.maybe()
                else None,
            ],
            effects=[sent.update(due_on="due_on")],
        )
        self._address_tool = draft.add_tool(
            f"redirect_{sent.name}",
            f"Send {sent.one} to another address.",
            sent,
            takes={"address": "text"},
            guards=[is_under_way, self._at_depot.guard(f"{sent.name}.status != 'out for delivery'")],
            effects=[sent.update(address="address")],
        )

    def _add_tracking(self) -> None:
        sent = self.sent
        rows = [
            {sent.key: row, "city": city, "scanned_on": self.draft.day(-age)}
            for row in sent.rows
            if row["status"] == "in transit"
            for age, city in enumerate(self.some(load_names().cities, 2, 5), 1)
        ]
        self._scans = self.draft.add_table(
            "scan", rows, {sent.key: sent, "city": "text", "scanned_on": "date"}
        )
        self._track_tool = self.draft.add_listing(
            f"track_{sent.name}",
            f"List where {sent.one} in transit has been scanned.",
            self._scans,
            sent,
            shows=["city", "scanned_on"],
            order_by=["row.scanned_on"],
            page_size=self.page_size(),
        )
        self.errands.append(self._ask_where)

    def _mine(self, caller: Caller, statuses: tuple[str, ...]) -> tuple[list[Row], Step]:
        rows = [row for row in self.sent.of(self.people.key, caller.row) if row["status"] in statuses]
        return rows, Step(self._list, {self.people.key: caller.id})

    def _name_one(self, caller: Caller, statuses: tuple[str, ...] = _STATUSES[:2]) -> Named:
        rows, listing = self._mine(caller, statuses)
        row = self.one(rows)
        words = f"the {self.sent.noun} with my {row['contents']}"
        return self.named(self.sent, row, listing.where(contents=row["contents"]), words)

    def _put_off(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        day, other = (self.draft.day(it.row["days"] + days) for days in self.rng.sample(range(1, 12), 2))
        step, change = (
            Step(self._date_tool, {self.sent.key: it.id, "due_on": day}),
            self.sent.changed(it.row, due_on=day),
        )
        slots = {"it": it, "day": spoken_date(day)}
        return Errand("put_off", slots, [step], [change], at_first={"day": spoken_date(other)})

    def _put_together(self, caller: Caller) -> Errand:
        it, other = self._name_one(caller), self._name_one(caller)
        need(it.row["days"] < other.row["days"])
        step = Step(self._date_tool, {self.sent.key: it.id, "due_on": other.found["due_on"]})
        return Errand(
            "together",
            {"it": it, "other": other},
            [step],
            [self.sent.changed(it.row, due_on=other.row["due_on"])],
        )

    def _redirect(self, caller: Caller) -> Errand:
        it, address = self._name_one(caller), self._address(caller.row)
        step, change = (
            Step(self._address_tool, {self.sent.key: it.id, "address": address}),
            self.sent.changed(it.row, address=address),
        )
        is_out = Condition(it.found["status"], "==", "out for delivery")
        check = self._at_depot.check(is_out, self.sent.changed(it.row, status="out for delivery"))
        at_first = {"address": self._address(caller.row)}
        return Errand(
            "redirect", {"it": it, "address": address}, [step], [change], check=check, at_first=at_first
        )

    def _redirect_all(self, caller: Caller) -> Errand:
        (rows, listing), address = self._mine(caller, _STATUSES[:3]), self._address(caller.row)
        need(len(rows) > 1 and all(row["status"] != "out for delivery" for row in rows))
        found = listing.where(status=Compare("!=", Worded("delivered", "arrived")))
        step = Step(self._address_tool, {self.sent.key: found.each(self.sent.key), "address": address})
        return Errand(
            "redirect_all",
            {"address": address},
            [step],
            [self.sent.changed(row, address=address) for row in rows],
        )

    def _ask_due(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        answer = Answer(type="date", value=it.row["due_on"])
        return Errand("ask_due", {"it": it}, [answer_with(it.found["due_on"])], answer=answer)

    def _ask_where(self, caller: Caller) -> Errand:
        it = self._name_one(caller, ("in transit",))
        found = Step(self._track_tool, {self.sent.key: it.id}).where().highest("scanned_on")
        answer = Answer(type="text", value=self._scans.of(self.sent.key, it.row)[0]["city"])
        return Errand("ask_where", {"it": it}, [answer_with(found["city"])], answer=answer)

    def _is_due_before(self, it: Named) -> Premise:
        day = self.draft.day(max(2, it.row["days"] + self.rng.choice([-3, -2, -1, 1])))
        need(day != it.row["due_on"])
        is_sooner = Condition(it.found["due_on"], "<", day)
        return Premise(f"{it} is due before {spoken_date(day)}", is_sooner, it.row["due_on"] < day)
