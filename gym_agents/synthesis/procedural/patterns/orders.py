"""Orders with lines from a catalogue, which can be changed until they are packed."""

from typing import Any

from gym_agents.synthesis.english import capitalised, dollars, spoken_date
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
from gym_agents.synthesis.procedural.errands import Caller, Check, Choice, Errand, Named, Premise
from gym_agents.synthesis.procedural.vocabulary import (
    OrderWords,
)
from gym_agents.worlds.changes import Change
from gym_agents.worlds.spec import Update
from gym_agents.worlds.tasks import Answer

_STATUSES = ("placed", "packed", "shipped", "delivered", "cancelled")
_LARGEST_QUANTITY = 20


class Orders(Pattern):
    def __init__(self, business: Business, words: OrderWords) -> None:
        super().__init__(business)
        self._stores_total = self.maybe()
        self._add_tables(words)
        orders = self.orders
        self.slots = {"noun": orders.noun, "nouns": orders.nouns, "one": orders.one, "item": self.items.noun}
        self._unpacked = self.rule(
            "already_packed", f"{capitalised(orders.one)} that is packed cannot be changed or cancelled."
        )
        self._add_look_ups()
        self.offer_detail(orders)
        self._add_changes()
        for add_feature in self.some([self._add_removal, self._add_addition], 1, 2):
            add_feature()
        self.errands += [
            self._cancel,
            self._cancel_placed,
            self._change_quantity,
            self._ask_total,
            self._ask_spent,
        ]
        self.choices.append(Choice(self._costs_more_than, self._cancel, self._change_quantity))

    def _add_tables(self, words: OrderWords) -> None:
        draft, people = self.draft, self.people
        rows = [{"name": name, "price": self.near(price)} for name, price in words.prices.items()]
        items = self.items = draft.add_table(words.item, rows, {"name": "text", "price": "money"})
        rows = [
            {people.key: person, "placed_on": draft.day(-age), "status": self._status_at(age)}
            for person in people.rows
            for age in self.some(range(1, 9), 1, 3) + self.some(range(9, 90), 1, 3)
        ]
        columns: Columns = {people.key: people, "placed_on": "date", "status": _STATUSES}
        columns |= {"total": "money"} if self._stores_total else {}
        orders = self.orders = draft.add_table(words.noun, rows, columns, noted=True)
        lines = [
            {orders.key: order, items.key: item, "quantity": self.rng.randint(1, 4), "price": item["price"]}
            for order in rows
            for item in self.some(items.rows, 2, 4)
        ]
        columns = {orders.key: orders, items.key: items, "quantity": "integer", "price": "money"}
        self.lines = draft.add_table("line", lines, columns)
        for order in rows:
            order["total"] = sum(
                line["quantity"] * line["price"] for line in self.lines.of(orders.key, order)
            )
        draft.always("Quantities are above zero.", "all(x.quantity > 0 for x in lines)")
        if self._stores_total:
            balance = f"sum(o.total for o in {orders.table}) - sum(x.quantity * x.price for x in lines)"
            draft.conserve("Totals follow the lines.", balance)

    def _status_at(self, age: int) -> str:
        return self.rng.choice(("placed", *_STATUSES[:2]) if age < 9 else ("delivered", *_STATUSES[2:]))

    def _add_look_ups(self) -> None:
        orders, items = self.orders, self.items
        summed = f"sum(x.quantity * x.price for x in lines if x.{orders.key} == row.{orders.key})"
        self._list = self.draft.add_listing(
            f"{self.verbs['list']}_{orders.table}",
            f"List {self.people.one}'s {orders.nouns}.",
            orders,
            self.people,
            shows=["placed_on", "status", "total" if self._stores_total else ("total", summed)],
            page_size=self.page_size(),
        )
        self._list_lines = self.draft.add_listing(
            f"{self.verbs['list']}_{orders.name}_lines",
            f"List what is in {orders.one}.",
            self.lines,
            orders,
            shows=[(items.name, items.lookup("name")), "quantity", "price"],
        )

    def _is_changeable(self, status: str) -> list[Any]:
        is_here = guard(
            f"{status} in ('placed', 'packed')", f"That {self.orders.noun} has left or was cancelled."
        )
        return [is_here, self._unpacked.guard(f"{status} != 'packed'")]

    def _adding(self, key: str, amount: str) -> Update | None:
        return self.orders.update(key, total=f"row.total + {amount}") if self._stores_total else None

    def _add_changes(self) -> None:
        orders = self.orders
        self._cancel_tool = self.draft.add_tool(
            f"cancel_{orders.name}",
            f"Cancel {orders.one} that has not been shipped.",
            orders,
            guards=self._is_changeable(f"{orders.name}.status"),
            effects=[orders.update(status="'cancelled'")],
        )
        self._in_range = guard(
            f"1 <= quantity <= {_LARGEST_QUANTITY}", f"A quantity goes from 1 to {_LARGEST_QUANTITY}."
        )
        self._quantity_tool = self.draft.add_tool(
            f"{self.verbs['set']}_quantity",
            f"Change the quantity on one line of {orders.one}.",
            self.lines,
            takes={"quantity": "integer"},
            guards=[*self._is_changeable(orders.lookup("status", f"line.{orders.key}")), self._in_range],
            effects=[
                self.lines.update(quantity="quantity"),
                self._adding(f"line.{orders.key}", "(quantity - line.quantity) * line.price"),
            ],
        )

    def _add_removal(self) -> None:
        orders, key = self.orders, self.orders.key
        has_others = guard(
            f"count(x for x in lines if x.{key} == line.{key}) > 1", "The last line cannot be removed."
        )
        self._remove_tool = self.draft.add_tool(
            "remove_line",
            f"Take one line off {orders.one}.",
            self.lines,
            guards=[*self._is_changeable(orders.lookup("status", f"line.{key}")), has_others],
            effects=[self.lines.delete(), self._adding(f"line.{key}", "-line.quantity * line.price")],
        )
        self.errands.append(self._remove)

    def _add_addition(self) -> None:
        orders, items = self.orders, self.items
        self._search = self.draft.add_listing(
            f"{self.verbs['find']}_{items.table}",
            f"List the {items.nouns} whose name contains a text, or all of them.",
            items,
            takes={"name": "text?"},
            where="contains(row.name, coalesce(name, ''))",
            shows=["name", "price"],
            page_size=self.rng.randint(4, 6),
        )
        is_new = f"not any(x.{items.key} == {items.key} for x in lines if x.{orders.key} == {orders.key})"
        given = {name: name for name in (orders.key, items.key, "quantity")}
        self._add_tool = self.draft.add_tool(
            "add_line",
            f"Add {items.one} to {orders.one}.",
            orders,
            items,
            takes={"quantity": "integer"},
            guards=[
                *self._is_changeable(f"{orders.name}.status"),
                self._in_range,
                guard(is_new, "It is already there."),
            ],
            effects=[
                self.lines.insert(**given, price=f"{items.name}.price"),
                self._adding(orders.key, f"quantity * {items.name}.price"),
            ],
        )
        self.errands += [self._add, self._ask_dearest]

    def _mine(self, caller: Caller, *statuses: str) -> tuple[list[Row], Step]:
        rows = [row for row in self.orders.of(self.people.key, caller.row) if row["status"] in statuses]
        return rows, Step(self._list, {self.people.key: caller.id})

    def _name_one(self, caller: Caller, statuses: tuple[str, ...] = ("placed",)) -> Named:
        rows, listing = self._mine(caller, *statuses)
        row, noun = self.one(rows), self.orders.noun
        latest = max(each["placed_on"] for each in self._mine(caller, *_STATUSES)[0])
        if row["placed_on"] == latest and self.maybe():
            return described(self.orders, row, listing.where().highest("placed_on"), f"my most recent {noun}")
        words = f"my {noun} from {spoken_date(row['placed_on'])}"
        return self.named(self.orders, row, listing.where(placed_on=row["placed_on"]), words)

    def _line_of(self, order: Named) -> Named:
        line = self.one(self.lines.of(self.orders.key, order.row))
        name = line[self.items.key]["name"]
        found = Step(self._list_lines, {self.orders.key: order.id}).where(**{self.items.name: name})
        return described(self.lines, line, found, name)

    def _check(self, order: Named) -> Check | None:
        is_packed = Condition(order.found["status"], "==", "packed")
        return self._unpacked.check(is_packed, self.orders.changed(order.row, status="packed"))

    def _added(self, order: Named, cents: int) -> list[Change]:
        return (
            [self.orders.changed(order.row, total=order.row["total"] + cents)] if self._stores_total else []
        )

    def _cancel(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        step, change = (
            Step(self._cancel_tool, {self.orders.key: it.id}),
            self.orders.changed(it.row, status="cancelled"),
        )
        return Errand("cancel", {"it": it}, [step], [change], check=self._check(it))

    def _cancel_placed(self, caller: Caller) -> Errand:
        rows, listing = self._mine(caller, "placed")
        need(len(rows) > 1)
        step = Step(
            self._cancel_tool, {self.orders.key: listing.where(status="placed").each(self.orders.key)}
        )
        return Errand(
            "cancel_placed", {}, [step], [self.orders.changed(row, status="cancelled") for row in rows]
        )

    def _change_quantity(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        line = self._line_of(it)
        quantity, other = self.rng.sample([each for each in range(1, 7) if each != line.row["quantity"]], 2)
        step = Step(self._quantity_tool, {"line_id": line.id, "quantity": quantity})
        extra = (quantity - line.row["quantity"]) * line.row["price"]
        changes = [self.lines.changed(line.row, quantity=quantity), *self._added(it, extra)]
        slots = {"it": it, "name": line, "quantity": quantity}
        return Errand("quantity", slots, [step], changes, check=self._check(it), at_first={"quantity": other})

    def _remove(self, caller: Caller) -> Errand:
        it = self._name_one(caller)
        line = self._line_of(it)
        changes = [self.lines.removed(line.row), *self._added(it, -line.row["quantity"] * line.row["price"])]
        step = Step(self._remove_tool, {"line_id": line.id})
        return Errand("remove", {"it": it, "name": line}, [step], changes, check=self._check(it))

    def _add(self, caller: Caller) -> Errand:
        it, orders, items = self._name_one(caller), self.orders, self.items
        taken = [line[items.key] for line in self.lines.of(orders.key, it.row)]
        item, quantity = self.one([row for row in items.rows if row not in taken]), self.rng.randint(2, 4)
        found = Step(self._search, {"name": item["name"]}).where(name=item["name"])
        step = Step(self._add_tool, {orders.key: it.id, items.key: found[items.key], "quantity": quantity})
        line = self.lines.added(
            **{orders.key: it.row, items.key: item}, quantity=quantity, price=item["price"]
        )
        slots = {"it": it, "name": item["name"], "quantity": quantity}
        changes = [line, *self._added(it, quantity * item["price"])]
        return Errand(
            "add", slots, [step], changes, check=self._check(it), at_first={"quantity": quantity + 1}
        )

    def _ask_total(self, caller: Caller) -> Errand:
        it = self._name_one(caller, _STATUSES[:4])
        answer = Answer(type="money", value=it.row["total"] / 100)
        return Errand("ask_total", {"it": it}, [answer_with(it.found["total"])], answer=answer)

    def _ask_spent(self, caller: Caller) -> Errand:
        rows, listing = self._mine(caller, "delivered")
        need(len(rows) > 1)
        answer = Answer(type="money", value=sum(row["total"] for row in rows) / 100)
        return Errand(
            "ask_spent", {}, [answer_with(listing.where(status="delivered").sum("total"))], answer=answer
        )

    def _ask_dearest(self, caller: Caller) -> Errand:
        limit = round_amount_near(self.rng, self.rng.choice(self.items.rows)["price"])
        rows = sorted(
            (row for row in self.items.rows if row["price"] <= limit), key=lambda row: -row["price"]
        )
        need(len(rows) > 1 and limit > rows[0]["price"] > rows[1]["price"])
        found = Step(self._search).where(price=Compare("<", limit / 100)).highest("price")
        answer = Answer(type="text", value=rows[0]["name"])
        return Errand("ask_dearest", {"limit": dollars(limit)}, [answer_with(found["name"])], answer=answer)

    def _costs_more_than(self, it: Named) -> Premise:
        return self.is_over(it, "total", "{it} comes to more than {limit}")
