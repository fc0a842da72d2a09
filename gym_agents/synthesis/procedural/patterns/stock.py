"""Goods in variants, counted at several places, which deliveries, moves and write-offs change."""

from typing import Any

from gym_agents.synthesis.plans import Compare, Condition, Difference, Found, Step, answer_with
from gym_agents.synthesis.procedural.business import Business, Pattern, described, guard, need
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Errand, Named
from gym_agents.synthesis.procedural.vocabulary import StockWords
from gym_agents.worlds.changes import Change
from gym_agents.worlds.spec import Insert
from gym_agents.worlds.tasks import Answer

_LARGEST_LOT = 1000


class Stock(Pattern):
    for_staff = True

    def __init__(self, business: Business, words: StockWords) -> None:
        super().__init__(business)
        draft, self._variant = self.draft, words.variant.replace(" ", "_")
        rows: list[Row] = [
            {
                "name": name,
                self._variant: variant,
                "status": "discontinued" if self.maybe(0.08) else "current",
            }
            for name in words.names
            for variant in self.some(words.variants, 2, 3)
        ]
        columns: Columns = {"name": "text", self._variant: "text", "status": ("current", "discontinued")}
        goods = self.goods = draft.add_table(words.noun, rows, columns, noted=True)
        rows = [{"name": name} for name in words.places]
        places = self.places = draft.add_table(words.place, rows, {"name": "text"}, first_id=(1, 20))
        rows = [
            {
                goods.key: good,
                places.key: place,
                "on_hand": self.rng.randint(1, self.rng.choice([25, 90, 240])),
            }
            for good in goods.rows
            for place in self.some(places.rows, 2, 3)
        ]
        self.levels = draft.add_table(
            "stock level", rows, {goods.key: goods, places.key: places, "on_hand": "integer"}
        )
        columns = {"stock_level_id": self.levels, "units": "integer", "made_on": "date"}
        self._log = draft.add_table("movement", [], columns) if self.maybe() else None
        self.slots = {"noun": goods.noun, "nouns": goods.nouns, "place": places.noun, "places": places.nouns}
        self.slots["variant"] = words.variant
        draft.always("Stock is never negative.", "all(x.on_hand >= 0 for x in stock_levels)")
        if self._log:
            unlogged = "sum(x.on_hand for x in stock_levels) - sum(m.units for m in movements)"
            draft.conserve("Every movement is logged.", unlogged)
        self._add_look_ups()
        self.offer_detail(goods)
        self.offer_reader(self._log, self.levels)
        self._add_changes()
        for add_feature in self.some([self._add_moving, self._add_reordering], 1, 2):
            add_feature()
        self.errands += [self._receive, self._write_off, self._recount, self._ask_level, self._ask_total]

    def _add_look_ups(self) -> None:
        goods, places = self.goods, self.places
        self._search = self.draft.add_listing(
            f"{self.verbs['find']}_{goods.table}",
            f"List the stocked {goods.nouns} whose name contains a text.",
            goods,
            takes={"name": "text"},
            where=f"contains(row.{self._variant} + ' ' + row.name, name)",
            shows=["name", self._variant, "status"],
            page_size=8,
        )
        self._list = self.draft.add_listing(
            f"{self.verbs['list']}_stock_levels",
            f"List how many units of {goods.one} each {places.noun} has.",
            self.levels,
            goods,
            shows=[(places.name, places.lookup("name")), "on_hand"],
        )

    def _shifting(self, key: str, units: str) -> list[Any]:
        logged = (
            Insert(table="movements", values={"stock_level_id": key, "units": units, "made_on": "today()"})
            if self._log
            else None
        )
        return [self.levels.update(key, on_hand=f"row.on_hand + {units}"), logged]

    def _add_changes(self) -> None:
        self._is_lot = guard(f"1 <= units <= {_LARGEST_LOT}", f"The units go from 1 to {_LARGEST_LOT}.")
        self.draft.add_tool(
            "receive_stock",
            "Add delivered units to a stock level.",
            self.levels,
            takes={"units": "integer"},
            guards=[self._is_lot],
            effects=self._shifting("stock_level_id", "units"),
            gives={"on_hand": "stock_level.on_hand + units"},
        )
        self.draft.add_tool(
            "write_off_stock",
            "Take lost or damaged units off a stock level.",
            self.levels,
            takes={"units": "integer"},
            guards=[guard("1 <= units <= stock_level.on_hand", "The units go from 1 to what is on hand.")],
            effects=self._shifting("stock_level_id", "-units"),
            gives={"on_hand": "stock_level.on_hand - units"},
        )

    def _add_moving(self) -> None:
        key = self.goods.key
        is_same_good = (
            f"from_stock_level.{key} == to_stock_level.{key} and from_stock_level_id != to_stock_level_id"
        )
        self.draft.add_tool(
            "move_stock",
            f"Move units of {self.goods.one} from one {self.places.noun} to another.",
            ("from_", self.levels),
            ("to_", self.levels),
            takes={"units": "integer"},
            guards=[
                guard(is_same_good, f"Give two stock levels of the same {self.goods.noun}."),
                guard("1 <= units <= from_stock_level.on_hand", "The units go from 1 to what is on hand."),
            ],
            effects=[
                *self._shifting("from_stock_level_id", "-units"),
                *self._shifting("to_stock_level_id", "units"),
            ],
        )
        self.errands.append(self._move)

    def _add_reordering(self) -> None:
        goods, places = self.goods, self.places
        self._inventory = self.draft.add_listing(
            f"{self.verbs['list']}_{places.name}_inventory",
            f"List all that {places.one} holds.",
            self.levels,
            takes={places.name: tuple(row["name"] for row in places.rows)},
            where=f"{places.lookup('name')} == {places.name}",
            shows=[*((name, goods.lookup(name)) for name in ("name", self._variant, "status")), "on_hand"],
            page_size=self.rng.randint(7, 10),
        )
        self._reorders = self.draft.add_table(
            "reorder", [], {"stock_level_id": self.levels, "units": "integer", "placed_on": "date"}
        )
        self._is_current = self.rule("discontinued", f"A discontinued {goods.noun} may not be reordered.")
        status = goods.lookup("status", f"stock_level.{goods.key}")
        self.draft.add_tool(
            "reorder_stock",
            "Order more units from the supplier for a stock level.",
            self.levels,
            takes={"units": "integer"},
            guards=[self._is_lot, self._is_current.guard(f"{status} != 'discontinued'")],
            effects=[
                self._reorders.insert(stock_level_id="stock_level_id", units="units", placed_on="today()")
            ],
        )
        self.offer_reader(self._reorders, self.levels)
        self.errands += [self._reorder, self._reorder_as_needed, self._reorder_low, self._ask_low]

    def _name_good(self) -> Named:
        row = self.one([row for row in self.goods.rows if row["status"] == "current"])
        found = Step(self._search, {"name": row["name"]}).where(**{self._variant: row[self._variant]})
        return self.named(self.goods, row, found, f"the {row[self._variant]} {row['name']}")

    def _name_levels(self, good: Named) -> list[Named]:
        places, listing = self.places, Step(self._list, {self.goods.key: good.id})
        return [
            described(self.levels, row, listing.where(**{places.name: name}), f"the {name} {places.noun}")
            for row in self.some(self.levels.of(self.goods.key, good.row), 2, 2)
            for name in [row[places.key]["name"]]
        ]

    def _name_level(self) -> tuple[Named, Named]:
        good = self._name_good()
        return good, self._name_levels(good)[0]

    def _shifted(self, level: Named, units: int) -> list[Change]:
        need(units and level.row["on_hand"] + units >= 0)
        logged = (
            [self._log.added(stock_level_id=level.row, units=units, made_on=self.draft.day())]
            if self._log
            else []
        )
        return [self.levels.changed(level.row, on_hand=level.row["on_hand"] + units), *logged]

    def _adjusting(self, wording: str, units: int) -> Errand:
        good, level = self._name_level()
        step = Step(f"{wording}_stock", {"stock_level_id": level.id, "units": abs(units)})
        slots = {"it": good, "there": level, "units": abs(units)}
        return Errand(wording, slots, [step], self._shifted(level, units), at_first={"units": abs(units) + 2})

    def _receive(self, caller: Caller) -> Errand:
        return self._adjusting("receive", self.rng.randint(2, 12) * self.rng.choice([2, 5, 6]))

    def _write_off(self, caller: Caller) -> Errand:
        return self._adjusting("write_off", -self.rng.randint(2, 9))

    def _recount(self, caller: Caller) -> Errand:
        (good, level), missing = self._name_level(), self.rng.randint(1, 7)
        counted = level.row["on_hand"] - missing
        need(counted > 1)
        step = Step(
            "write_off_stock",
            {"stock_level_id": level.id, "units": Difference(level.found["on_hand"], counted)},
        )
        return Errand(
            "recount", {"it": good, "there": level, "units": counted}, [step], self._shifted(level, -missing)
        )

    def _move(self, caller: Caller) -> Errand:
        good, units = self._name_good(), self.rng.randint(2, 20)
        source, target = self._name_levels(good)
        step = Step(
            "move_stock", {"from_stock_level_id": source.id, "to_stock_level_id": target.id, "units": units}
        )
        slots = {"it": good, "source": source, "target": target, "units": units}
        changes = [*self._shifted(source, -units), *self._shifted(target, units)]
        return Errand("move", slots, [step], changes, at_first={"units": units + 3})

    def _reordered(self, level: Row, units: int) -> Change:
        return self._reorders.added(stock_level_id=level, units=units, placed_on=self.draft.day())

    def _reorder(self, caller: Caller) -> Errand:
        (good, level), units = self._name_level(), self.rng.randint(2, 10) * 10
        step = Step("reorder_stock", {"stock_level_id": level.id, "units": units})
        is_over = Condition(good.found["status"], "==", "discontinued")
        check = self._is_current.check(is_over, self.goods.changed(good.row, status="discontinued"))
        slots, changes = {"it": good, "there": level, "units": units}, [self._reordered(level.row, units)]
        return Errand("reorder", slots, [step], changes, check=check, at_first={"units": units + 20})

    def _reorder_as_needed(self, caller: Caller) -> Errand:
        good, level = self._name_level()
        limit = (level.row["on_hand"] // 10 + self.rng.randint(0, 1)) * 10
        many, few = self.rng.randint(6, 12) * 10, self.rng.randint(1, 4) * 5
        need(limit)
        is_low = Condition(level.found["on_hand"], "<", limit)
        steps = [
            Step("reorder_stock", {"stock_level_id": level.id, "units": units}, when)
            for units, when in ((many, is_low), (few, ~is_low))
        ]
        slots = {"it": good, "there": level, "limit": limit, "many": many, "few": few}
        change = self._reordered(level.row, many if level.row["on_hand"] < limit else few)
        return Errand("reorder_as_needed", slots, steps, [change])

    def _low(self) -> tuple[list[Row], Found, dict[str, object]]:
        place, limit = self.rng.choice(self.places.rows), self.rng.choice([10, 15, 20, 25, 30])
        rows = [row for row in self.levels.of(self.places.key, place) if row["on_hand"] < limit]
        found = Step(self._inventory, {self.places.name: place["name"]}).where(on_hand=Compare("<", limit))
        need(len(rows) > 1)
        return rows, found, {"there": f"the {place['name']} {self.places.noun}", "limit": limit}

    def _reorder_low(self, caller: Caller) -> Errand:
        (rows, found, slots), units = self._low(), self.rng.randint(4, 10) * 10
        changes = [self._reordered(row, units) for row in rows if row[self.goods.key]["status"] == "current"]
        need(len(changes) > 1)
        current = found.where(status=Compare("!=", "discontinued"))
        step = Step("reorder_stock", {"stock_level_id": current.each("stock_level_id"), "units": units})
        return Errand(
            "reorder_low", slots | {"units": units}, [step], changes, at_first={"units": units + 20}
        )

    def _ask_low(self, caller: Caller) -> Errand:
        rows, found, slots = self._low()
        return Errand(
            "ask_low", slots, [answer_with(found.count())], answer=Answer(type="integer", value=len(rows))
        )

    def _ask_level(self, caller: Caller) -> Errand:
        good, level = self._name_level()
        answer = Answer(type="integer", value=level.row["on_hand"])
        return Errand(
            "ask_level", {"it": good, "there": level}, [answer_with(level.found["on_hand"])], answer=answer
        )

    def _ask_total(self, caller: Caller) -> Errand:
        good = self._name_good()
        total = Step(self._list, {self.goods.key: good.id}).where().sum("on_hand")
        answer = Answer(
            type="integer", value=sum(row["on_hand"] for row in self.levels.of(self.goods.key, good.row))
        )
        return Errand("ask_total", {"it": good}, [answer_with(total)], answer=answer)
