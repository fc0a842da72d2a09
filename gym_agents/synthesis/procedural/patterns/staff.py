"""The table of those who work at the business, which several patterns refer to."""

from typing import Any

from gym_agents.synthesis.plans import Step
from gym_agents.synthesis.procedural.business import Business, described
from gym_agents.synthesis.procedural.entity import Entity, Row
from gym_agents.synthesis.procedural.errands import Named


class Staff:
    def __init__(self, entity: Entity, find_tool: str) -> None:
        self.entity, self._find_tool = entity, find_tool

    def named(self, row: Row) -> Named:
        return described(self.entity, row, Step(self._find_tool, {"name": row["name"]}).where(), row["name"])


def staff_of(business: Business) -> Staff:
    if "staff" not in business.patterns:
        add_staff(business, [{} for _ in range(business.headcount // 2)], {}, [])
    staff: Staff = business.patterns["staff"]
    return staff


def add_staff(business: Business, rows: list[Row], columns: dict[str, Any], shows: list[Any]) -> Staff:
    """Give the rows names and roles, and add their table with some further `columns`."""
    draft = business.draft
    for row in rows:
        row.update(name=business.new_name(), role=draft.rng.choice(business.domain.roles))
    entity = draft.add_table(
        business.domain.worker, rows, {"name": "text", "role": "text", **columns}, noted=True
    )
    find_tool = draft.add_listing(
        f"{business.verbs['find']}_{entity.table}",
        f"List the {entity.nouns} whose name contains a text.",
        entity,
        takes={"name": "text"},
        where="contains(row.name, name)",
        shows=["name", "role", *shows],
        page_size=10,
    )
    staff = business.patterns["staff"] = Staff(entity, find_tool)
    return staff
