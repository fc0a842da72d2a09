"""Lays out a tool's result: a list as a table, a record as a sheet, and each key as a link."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gym_agents.envs.web.world_site.fields import spelled, titled
from gym_agents.envs.web.world_site.outline import PAGE, Operation, Outline
from gym_agents.envs.web.world_site.parts import Grid, Group, Link, Part, Sheet, Text


@dataclass(frozen=True, slots=True)
class Result:
    outline: Outline
    operation: Operation
    typed: Mapping[str, str]
    value: Any

    @property
    def rows(self) -> list[dict[str, Any]]:
        listed = self.value["results"] if self._has_next_page else self.value
        return [row for row in listed if isinstance(row, dict)] if isinstance(listed, list) else []

    def parts(self) -> list[Part]:
        if not self.operation.is_paged:
            return [self._part(self.value) if self.value != [] else Text("Nothing was found.")]
        page = int(float(self.typed.get(PAGE, "").replace(",", "") or 1))
        given = self.operation.call(self.typed).arguments
        others = {name: text for name, text in self.typed.items() if name in given and name != PAGE}
        pager: list[Part] = []
        if page > 1:
            pager.append(Link.to(self.operation, others | {PAGE: str(page - 1)}, "Previous page"))
        if self._has_next_page:
            pager.append(Link.to(self.operation, others | {PAGE: str(page + 1)}, "Next page"))
        shown = self._part(self.rows) if self.rows else Text("Nothing was found.")
        return [shown, Group([Text(f"Page {page}"), *pager], "pager")] if pager else [shown]

    def sheet(self, record: Mapping[str, Any]) -> Sheet:
        return Sheet([(titled(name), self._part(value, name)) for name, value in record.items()])

    @property
    def _has_next_page(self) -> bool:
        return self.operation.is_paged and isinstance(self.value, dict)

    def _part(self, value: Any, name: str = "") -> Part:
        if isinstance(value, dict):
            return self.sheet(value)
        if isinstance(value, list):
            if value and all(isinstance(each, dict) for each in value):
                return self._grid(value)
            return Group([self._part(each, name) for each in value])
        if name in self.operation.money and isinstance(value, float):
            return Text(f"{value:.2f}")
        if name in self.operation.links and (key := spelled(value)).strip():
            return Link.to_row(self.operation.links[name], key)
        return Text(spelled(value), "tag" if name.endswith("status") and value else "")

    def _grid(self, rows: list[dict[str, Any]]) -> Grid:
        names = list(dict.fromkeys(name for row in rows for name in row))
        cells = [[self._part(row.get(name), name) for name in names] for row in rows]
        actions = [list(self._row_actions(row)) for row in rows]
        if not any(actions):
            return Grid([titled(name) for name in names], cells)
        joined = [[*row, Group(links, "inline")] for row, links in zip(cells, actions, strict=True)]
        return Grid([*map(titled, names), "Actions"], joined)

    def _row_actions(self, row: Mapping[str, Any]) -> Iterator[Link]:
        """A row with a key of several columns, such as an order's line, has no page to hold its links."""
        if self.operation.section in self.operation.links.values():
            return
        known = {**self.typed, **{name: spelled(value) for name, value in row.items()}}
        for other in self.outline.sections[self.operation.section]:
            names = [field.name for field in other.fields if field.required and field.name in known]
            is_of_the_row = len(names) > 1 and all(key.name in names for key in other.keys if key.required)
            if is_of_the_row and other is not self.operation:
                keys = [key.name for key in other.keys if key.name in names]
                yield Link.to(other, {name: known[name] for name in (keys if other.posts else names)})
