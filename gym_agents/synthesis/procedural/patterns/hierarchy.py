"""A tree of departments, and the staff in them."""

from typing import Any

from gym_agents.synthesis.english import capitalised
from gym_agents.synthesis.plans import Condition, Pick, Step, Worded, answer_with
from gym_agents.synthesis.procedural.business import Business, Pattern, described, guard, need
from gym_agents.synthesis.procedural.draft import Columns
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Check, Errand, Named
from gym_agents.synthesis.procedural.patterns.staff import add_staff
from gym_agents.synthesis.procedural.vocabulary import HierarchyWords
from gym_agents.worlds.changes import Change
from gym_agents.worlds.tasks import Answer


class Hierarchy(Pattern):
    for_staff = True

    def __init__(self, business: Business, words: HierarchyWords) -> None:
        super().__init__(business)
        draft, self._probation = self.draft, self.rng.choice([60, 90])
        self._tops: list[Row] = [{"name": name, "parent_id": None} for name in words.tree]
        self._leaves: list[Row] = [
            {"name": name, "parent_id": top} for top in self._tops for name in words.tree[top["name"]]
        ]
        units = self.units = draft.add_table(
            words.noun, self._tops + self._leaves, {"name": "prose", "parent_id": (None,)}, first_id=(10, 60)
        )
        rows = [
            {units.key: self.rng.choice(self._leaves), "started_on": draft.day(-self.rng.randint(20, 2500))}
            for _ in range(business.headcount)
        ]
        self._shows = [(units.name, units.lookup("name")), "started_on"]
        self._staff = add_staff(business, rows, {units.key: units, "started_on": "date"}, self._shows)
        staff = self.staff = self._staff.entity
        columns: Columns = {staff.key: staff, units.key: units, "moved_on": "date"}
        self._log = draft.add_table("reassignment", [], columns) if self.maybe() else None
        self.slots = {"noun": units.noun, "nouns": units.nouns, "one": units.one, "workers": staff.nouns}
        is_shallow = f"all({units.lookup('parent_id', 'u.parent_id')} is None for u in {units.table})"
        draft.always(f"The {units.nouns} form a tree of two levels.", is_shallow)
        message = (
            f"{capitalised(staff.one)} may not change {units.nouns} in their first {self._probation} days."
        )
        self._settled = self.rule("on_probation", message)
        self.offer_detail(staff)
        self._add_tools()
        for add_feature in self.some([self._add_roles, self._add_regrouping, self._add_founding], 1, 3):
            add_feature()
        self.errands += [self._move, self._join, self._merge, self._ask_size, self._ask_senior]

    def _add_tools(self) -> None:
        draft, units, staff = self.draft, self.units, self.staff
        self._list = draft.add_listing(
            f"{self.verbs['list']}_{units.table}",
            f"List all {units.nouns}, with the one that each is part of.",
            units,
            shows=["name", ("part_of", units.lookup("name", "row.parent_id"))],
        )
        self._members = draft.add_listing(
            f"{self.verbs['list']}_{units.name}_staff",
            f"List the {staff.nouns} who are directly in {units.one}.",
            staff,
            units,
            shows=["name", "role", "started_on"],
            page_size=self.rng.randint(3, 5),
        )
        given = {name: name for name in (staff.key, units.key)}
        self._move_tool = draft.add_tool(
            f"reassign_{staff.name}",
            f"Move {staff.one} to another {units.noun}.",
            staff,
            units,
            guards=[
                guard(f"{staff.name}.{units.key} != {units.key}", "They are already there."),
                self._settled.guard(f"add_days({staff.name}.started_on, {self._probation}) <= today()"),
            ],
            effects=[
                staff.update(**{units.key: units.key}),
                self._log.insert(**given, moved_on="today()") if self._log else None,
            ],
        )

    def _add_roles(self) -> None:
        self._role_tool = self.draft.add_tool(
            f"{self.verbs['set']}_role",
            f"Give {self.staff.one} another role.",
            self.staff,
            takes={"role": self.business.domain.roles},
            effects=[self.staff.update(role="role")],
        )
        self.errands.append(self._promote)

    def _is_top(self) -> Any:
        return guard(
            f"parent_{self.units.name}.parent_id is None",
            f"The parent must be a top-level {self.units.noun}.",
        )

    def _add_regrouping(self) -> None:
        units = self.units
        self._regroup_tool = self.draft.add_tool(
            f"move_{units.name}",
            f"Make {units.one} part of another top-level one.",
            units,
            ("parent_", units),
            guards=[
                self._is_top(),
                guard(f"{units.name}.parent_id is not None", f"A top-level {units.noun} cannot be moved."),
            ],
            effects=[units.update(parent_id=f"parent_{units.key}")],
        )
        self.errands.append(self._regroup)

    def _add_founding(self) -> None:
        units = self.units
        is_free = guard(f"not any(same(u.name, name) for u in {units.table})", "That name is taken.")
        self._found_tool = self.draft.add_tool(
            f"create_{units.name}",
            f"Start {units.one} as part of a top-level one.",
            ("parent_", units),
            takes={"name": "text"},
            guards=[self._is_top(), is_free],
            effects=[units.insert(name="name", parent_id=f"parent_{units.key}")],
            gives={units.key: f"new_{units.name}.{units.key}"},
        )
        self.errands.append(self._found)

    def _name_unit(self, rows: list[Row], listing: Step, other_than: Row | None = None) -> Named:
        row = self.one([row for row in rows if row is not other_than])
        return described(
            self.units, row, listing.where(name=row["name"]), f"the {row['name']} {self.units.noun}"
        )

    def _name_worker(self) -> Named:
        return self._staff.named(self.rng.choice(self.staff.rows))

    def _moved(self, worker: Row, unit: Row | Change) -> list[Change]:
        need(
            worker["started_on"] < self.draft.day(-self._probation - 2) and worker[self.units.key] is not unit
        )
        links = {self.staff.key: worker, self.units.key: unit}
        logged = [self._log.added(**links, moved_on=self.draft.day())] if self._log else []
        return [self.staff.changed(worker, **{self.units.key: unit}), *logged]

    def _moving(self, worker: Any, unit: Any) -> list[Step]:
        return [Step(self._move_tool, {self.staff.key: worker, self.units.key: unit})]

    def _check(self, worker: Named) -> Check | None:
        days = self._probation
        is_new = Condition(worker.found["started_on"], ">", Worded(self.draft.day(-days), f"{days} days"))
        return self._settled.check(
            is_new, self.staff.changed(worker.row, started_on=self.draft.day(-self.rng.randint(5, days - 5)))
        )

    def _move(self, caller: Caller) -> Errand:
        worker, listing = self._name_worker(), Step(self._list)
        unit, other = (self._name_unit(self._leaves, listing, worker.row[self.units.key]) for _ in range(2))
        steps, changes = self._moving(worker.id, unit.id), self._moved(worker.row, unit.row)
        return Errand(
            "move",
            {"who": worker, "unit": unit},
            steps,
            changes,
            check=self._check(worker),
            at_first={"unit": other},
        )

    def _join(self, caller: Caller) -> Errand:
        worker, other = self._name_worker(), self._name_worker()
        unit = Step(self._list).where(name=other.found[self.units.name])[self.units.key]
        steps, changes = self._moving(worker.id, unit), self._moved(worker.row, other.row[self.units.key])
        return Errand("join", {"who": worker, "other": other}, steps, changes, check=self._check(worker))

    def _merge(self, caller: Caller) -> Errand:
        source = self._name_unit(self._leaves, listing := Step(self._list))
        target, rows = (
            self._name_unit(self._leaves, listing, source.row),
            self.staff.of(self.units.key, source.row),
        )
        need(len(rows) > 1)
        members = Step(self._members, {self.units.key: source.id}).where().each(self.staff.key)
        changes = [change for row in rows for change in self._moved(row, target.row)]
        return Errand(
            "merge",
            {"source": source.words, "target": target.words},
            self._moving(members, target.id),
            changes,
        )

    def _promote(self, caller: Caller) -> Errand:
        worker = self._name_worker()
        role, other = self.rng.sample(
            [each for each in self.business.domain.roles if each != worker.row["role"]], 2
        )
        step, change = (
            Step(self._role_tool, {self.staff.key: worker.id, "role": role}),
            self.staff.changed(worker.row, role=role),
        )
        return Errand("promote", {"who": worker, "role": role}, [step], [change], at_first={"role": other})

    def _regroup(self, caller: Caller) -> Errand:
        unit = self._name_unit(self._leaves, listing := Step(self._list))
        parent = self._name_unit(self._tops, listing, unit.row["parent_id"])
        step = Step(self._regroup_tool, {self.units.key: unit.id, f"parent_{self.units.key}": parent.id})
        return Errand(
            "regroup",
            {"unit": unit, "parent": parent},
            [step],
            [self.units.changed(unit.row, parent_id=parent.row)],
        )

    def _found(self, caller: Caller) -> Errand:
        parent, worker = self._name_unit(self._tops, Step(self._list)), self._name_worker()
        name = self.rng.choice(
            ["Special Projects", "New Initiatives", "Process Improvement", "Pilot Programs"]
        )
        made = Step(self._found_tool, {f"parent_{self.units.key}": parent.id, "name": name})
        unit = self.units.added(name=name, parent_id=parent.row)
        steps, changes = self._moving(worker.id, made[self.units.key]), [unit, *self._moved(worker.row, unit)]
        return Errand(
            "found",
            {"name": name, "parent": parent, "who": worker},
            steps,
            changes,
            check=self._check(worker),
        )

    def _size(self) -> tuple[Named, Pick, int]:
        unit = self._name_unit(self._leaves, Step(self._list))
        size = len(self.staff.of(self.units.key, unit.row))
        need(size > 1)
        return unit, Step(self._members, {self.units.key: unit.id}).where().count(), size

    def _ask_size(self, caller: Caller) -> Errand:
        unit, count, size = self._size()
        return Errand(
            "ask_size", {"unit": unit}, [answer_with(count)], answer=Answer(type="integer", value=size)
        )

    def _ask_senior(self, caller: Caller) -> Errand:
        unit = self._name_unit(self._leaves, Step(self._list))
        rows = sorted(self.staff.of(self.units.key, unit.row), key=lambda row: row["started_on"])
        need(len(rows) > 2 and rows[0]["started_on"] < rows[1]["started_on"])
        found = Step(self._members, {self.units.key: unit.id}).where().lowest("started_on")
        return Errand(
            "ask_senior",
            {"unit": unit},
            [answer_with(found["name"])],
            answer=Answer(type="text", value=rows[0]["name"]),
        )
