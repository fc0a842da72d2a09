"""A world while patterns add to it, and the people table that they share."""

import datetime
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gym_agents.synthesis.proposal import Proposal
from gym_agents.synthesis.vocabulary import Domain, load_vocabulary
from gym_agents.worlds.spec import Column, Find, Invariant, Parameter, Reference, Rows, Table, Tool

Row = dict[str, Any]


@dataclass
class Draft:
    """Patterns append tables, rows, tools, invariants and functions that propose tasks."""

    rng: random.Random
    domain: Domain
    today: datetime.date
    tiny: bool
    """Keep tools few and results short, for small models."""
    tasks: int
    """How many tasks each pattern should have the rows for."""
    tables: list[Table] = field(default_factory=list)
    rows: dict[str, list[Row]] = field(default_factory=dict)
    tools: list[Tool] = field(default_factory=list)
    invariants: list[Invariant] = field(default_factory=list)
    proposers: list[Callable[[], Proposal | None]] = field(default_factory=list)

    def add_table(self, noun: str, columns: Sequence[Column], rows: list[Row], /, **parents: str) -> None:
        """Add the table of a noun, with a generated key. `parents` maps each foreign key column to a noun.

        Rows get their ids in a shuffled order, so that neither id nor place in a list tells them apart.
        """
        key, first_id = f"{noun}_id", self.rng.randint(100, 110)
        for offset, row in enumerate(self.rng.sample(rows, len(rows))):
            row[key] = first_id + offset
        links = [Column(name=column, type="integer") for column in (key, *parents)]
        references = tuple(
            Reference(columns=(column,), table=plural(parent)) for column, parent in parents.items()
        )
        self.tables.append(
            Table(name=plural(noun), columns=(*links, *columns), key=(key,), references=references)
        )
        self.rows[plural(noun)] = rows

    @cached_property
    def people(self) -> list[Row]:
        """The rows of the domain's customers, members or guests. The table is added on first use."""
        vocabulary = load_vocabulary()
        firsts, lasts = vocabulary.first_names, vocabulary.last_names
        count = min(max(30, round(self.tasks * 0.4)), len(firsts) * len(lasts))
        picks = self.rng.sample(range(len(firsts) * len(lasts)), count)
        rows = [{"name": f"{firsts[pick % len(firsts)]} {lasts[pick // len(firsts)]}"} for pick in picks]
        self.add_table(self.domain.person, [Column(name="name", type="text")], rows)
        return rows

    def add_listing_by_person(self, noun: str, fields: dict[str, str]) -> str:
        """Add the tool that lists a person's rows, and return its name.

        Describing fields come before the id, which is named as the next tool's argument is. Small models
        cannot pick the right row otherwise.
        """
        person, table = self.domain.person, plural(noun)
        self.tools.append(
            Tool(
                name=f"find_{table}",
                description=f"List a {person}'s {table}, by full name.",
                parameters=(Parameter(name=person, type="text"),),
                finds=(self.find_person(),),
                result=Rows(
                    table=table,
                    where=f"row.{person}_id == owner.{person}_id",
                    fields=fields | {f"{noun}_id": f"row.{noun}_id"},
                ),
            )
        )
        return f"find_{table}"

    def find_person(self) -> Find:
        """Bind `owner` to the person whose name is in the parameter of the person's noun."""
        person = self.domain.person
        return Find(
            name="owner",
            table=plural(person),
            where=f"same(row.name, {person})",
            missing=f"No {person} has that name.",
        )

    def word(self, phrasings: Sequence[str], **values: object) -> str:
        return self.rng.choice(phrasings).format(**values)


def plural(noun: str) -> str:
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{noun}es"
    return f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2:-1] not in "aeiou" else f"{noun}s"


def by_id(noun: str, prefix: str = "") -> tuple[Parameter, Find]:
    """Give a tool an id parameter, and bind its row under the noun's name."""
    name = f"{prefix}{noun}"
    where = f"row.{noun}_id == {name}_id"
    find = Find(name=name, table=plural(noun), where=where, missing=f"No {noun} has that {name}_id.")
    return Parameter(name=f"{name}_id", type="integer"), find
