"""A parent's children, all of them or those that pass a test."""

from dataclasses import dataclass, replace

from gym_agents.synthesis.english import with_article
from gym_agents.synthesis.from_db.source import Row
from gym_agents.synthesis.from_db.tasks.drawing import (
    Drawing,
    is_quantity,
    is_stateable,
    require,
    said,
    said_number,
)
from gym_agents.synthesis.from_db.tasks.mention import Mention, RowId, row_id
from gym_agents.synthesis.from_db.tasks.pointing import belonging, children_step, mention
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.plans import Compare, Found
from gym_agents.worlds.values import to_shown


@dataclass(frozen=True, slots=True)
class Family:
    link: Link
    parent: Mention
    rows: list[Row]
    found: Found
    tested: str = ""
    test: str = ""
    """The column that narrows the rows, and how, as in `above 20`."""

    @property
    def phrase(self) -> str:
        """Name all the children, whatever the test."""
        return f"the {self.link.child.nouns} {belonging(self.link, self.parent)}"

    @property
    def kind(self) -> str:
        """Name them without saying whose they are."""
        link = self.link
        return f"the {link.child.nouns} {link.preposition if link.is_plain else 'with'} one {link.role}"

    @property
    def having(self) -> str:
        """Word the test to follow `has`, as in `a total above 20` or `more than 5 copies`."""
        words = self.link.child.words[self.tested]
        if words.startswith("number of "):
            amount = self.test.replace("above", "more than").replace("below", "fewer than")
            return f"{amount} {words.removeprefix('number of ')}"
        return f"the {words} {self.test}" if self.test[0] == '"' else f"{with_article(words)} {self.test}"

    @property
    def about(self) -> list[RowId]:
        return [*self.parent.about, *(row_id(self.link.child, row) for row in self.rows)]


def any_family(drawing: Drawing) -> Family:
    link = drawing.owner("list")
    # Nobody says "the employees whose manager is the manager of the department".
    hops = 0 if link.parent.label and not link.is_plain else 1
    parent = mention(drawing, link.parent, link.parent.by_key[drawing.choice(link.groups)], hops)
    return family_of(drawing, link, parent)


def family_of(drawing: Drawing, link: Link, parent: Mention) -> Family:
    require(len(rows := link.groups.get(link.parent.key_of(parent.row), [])) > 1)
    return Family(link, parent, rows, children_step(drawing, link, parent).where())


def narrowed(drawing: Drawing, family: Family) -> Family:
    """Keep the children that pass a test of a column which their list shows. Some pass, and some do not."""
    child = family.link.child
    column = drawing.choice(each for each in child.shown if each.type != "boolean")
    require(all(row[column.name] is not None for row in family.rows))
    values = [to_shown(row[column.name], column.type) for row in family.rows]
    value, is_above = drawing.choice(values), drawing.rng.random() < 0.6
    if is_quantity(column):
        limit = drawing.threshold(column, family.rows)
        clue, test = (
            Compare(">" if is_above else "<", limit),
            f"{'above' if is_above else 'below'} {said_number(limit)}",
        )
        passes = [each != limit and (float(str(each)) > limit) == is_above for each in values]
    elif column.type == "date":
        clue, test = (
            Compare(">" if is_above else "<", value),
            f"{'after' if is_above else 'before'} {said(column, value)}",
        )
        passes = [each != value and (str(each) > str(value)) == is_above for each in values]
    else:
        require(is_stateable(value) and column.type == "text" and column not in child.dates)
        clue, test = Compare("==", value), said(column, value)
        passes = [str(each).strip().casefold() == str(value).casefold() for each in values]
    rows = [row for row, passed in zip(family.rows, passes, strict=True) if passed]
    require(1 < len(rows) < len(family.rows))
    found = family.found.where(**{child.fields[column.name]: clue})
    return replace(family, rows=rows, found=found, tested=column.name, test=test)
