"""The pages of a world's site. A page learns of rows only by calling a tool that reads."""

from collections.abc import Mapping
from typing import Any

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.web.world_site.fields import spelled, titled
from gym_agents.envs.web.world_site.outline import CLOSING, Operation, Outline
from gym_agents.envs.web.world_site.parts import Form, Grid, Group, Link, Page, Part, Text
from gym_agents.envs.web.world_site.results import Result
from gym_agents.worlds.attempt import Attempt

RULES_HEADING = (
    "The site does not enforce the rules below, so look up the facts that they depend on. If a rule forbids "
    "any part of a request, change nothing and refuse it, with the rule's name, under Close request."
)


def section_title(section: str) -> str:
    return titled(section.replace("-", "_"))


class Pages:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self.outline = Outline.of(attempt.world)
        self._listed_by: dict[tuple[str, str], tuple[Operation, Mapping[str, str], str]] = {}
        """For each row that a list has shown, that list's call, and the field with the row's key."""

    def home(self) -> Page:
        cards = [
            Group([Link.to(each, {}) for each in operations], "card", section_title(section))
            for section, operations in self.outline.sections.items()
            if section != CLOSING
        ]
        return Page("Home", [Text(self._attempt.world.spec.description, "lead"), Group(cards, "cards")])

    def policy(self) -> Page:
        world = self._attempt.world
        parts: list[Part] = [
            Group([Text(line) for line in (world.spec.description, *world.spec.policy)], "card")
        ]
        if world.rules:
            rules = Grid(["Rule", "What it says"], [[Text(name), Text(text)] for name, text in world.rules])
            parts.append(Group([Text(RULES_HEADING), rules], "card", "Rules"))
        return Page("Policy", parts)

    def section(self, section: str) -> Page:
        parts: list[Part] = []
        links = []
        for each in self.outline.sections.get(section, ()):
            if section == CLOSING or (each.shown_fields and not each.posts and not each.keys):
                parts.append(Group([Text(each.description, "lead"), Form(each)], "card", each.title))
            else:
                links.append(Link.to(each, {}, note=each.description))
        return Page(
            section_title(section), [*parts, *([Group(links, "card menu")] if links else [])], section
        )

    def operation(self, operation: Operation, typed: Mapping[str, str]) -> Page:
        """Give a form. A tool that reads is also run, once it has all that it needs."""
        shown: list[Part] = []
        if not operation.posts and operation.is_complete(typed):
            result = self._run(operation, typed)
            shown = [result] if isinstance(result, Text) else [Group(result.parts(), "card")]
        return Page(operation.title, [*self._form(operation, typed), *shown], operation.section)

    def submit(self, operation: Operation, typed: Mapping[str, str]) -> Page:
        """Run a form's tool. This is the only page that may write."""
        result = self._run(operation, typed)
        if isinstance(result, Text):
            return Page(operation.title, [result, *self._form(operation, typed)], operation.section)
        is_message = isinstance(result.value, str)
        parts: list[Part] = [Text(result.value if is_message else "Done.", "done")]
        parts += [] if is_message else [Group(result.parts(), "card")]
        keys = [(field, key) for field in operation.keys if (key := typed.get(field.name, "").strip())]
        if rows := [Link.to_row(str(each.subject), key, f"{each.label} {key}") for each, key in keys]:
            parts.append(Group(rows, "card buttons", "Go on to"))
        return Page(operation.title, parts, operation.section)

    def row(self, table: str, key: str) -> Page:
        """Give what a tool shows of one row, and a link to each tool that takes its key."""
        details = self.outline.details_of(table)
        parts = self._details(details, key) if details else self._as_listed(table, key)
        for heading, posts in (("Related", False), ("Actions", True)):
            links = [
                Link.to(each, {field.name: key}, f"{each.title} ({field.label})" if len(fields) > 1 else "")
                for each in self.outline.operations.values()
                if each.posts == posts and each is not details
                for fields in [[field for field in each.keys if field.subject == table]]
                for field in fields
            ]
            parts += [Group(links, "card buttons", heading)] if links else []
        return Page(f"{titled(table)} \u203a {key}", parts, table)

    def _details(self, details: Operation, key: str) -> list[Part]:
        result = self._run(details, {details.fields[0].name: key})
        return [result] if isinstance(result, Text) else [Group(result.parts(), "card")]

    def _as_listed(self, table: str, key: str) -> list[Part]:
        """With no tool for one row, the list that last showed it is asked again."""
        if (table, key) not in self._listed_by:
            return []
        operation, typed, name = self._listed_by[table, key]
        if isinstance(result := self._run(operation, typed), Text):
            return []
        row = next((row for row in result.rows if spelled(row.get(name)) == key), None)
        return [] if row is None else [Group([result.sheet(row)], "card")]

    def _form(self, operation: Operation, typed: Mapping[str, str]) -> list[Part]:
        form = [Form(operation, typed)] if operation.posts or operation.shown_fields else []
        return [Group([Text(operation.description, "lead"), *form], "card")]

    def _run(self, operation: Operation, typed: Mapping[str, str]) -> Result | Text:
        try:
            value: Any = self._attempt.call(operation.call(typed))
        except InvalidAction as error:
            return Text(str(error), "error")
        result = Result(self.outline, operation, typed, value)
        if name := operation.row_key:
            for row in result.rows:
                self._listed_by[operation.section, spelled(row.get(name))] = (operation, typed, name)
        return result
