"""What a page is made of. The template draws these, and the oracle reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar
from urllib.parse import urlencode

from gym_agents.envs.web.world_site.fields import Field
from gym_agents.envs.web.world_site.outline import Operation


@dataclass(frozen=True, slots=True)
class Link:
    kind: ClassVar[str] = "link"
    label: str
    path: str
    typed: Mapping[str, str] = field(default_factory=dict)
    note: str = ""

    @classmethod
    def to(cls, operation: Operation, typed: Mapping[str, str], label: str = "", note: str = "") -> "Link":
        return cls(label or operation.title, path_of(operation), typed, note)

    @classmethod
    def to_row(cls, table: str, key: str, label: str = "") -> "Link":
        return cls(label or key, f"/{table}", {"id": key})

    @property
    def address(self) -> str:
        return f"{self.path}?{urlencode(self.typed)}".removesuffix("?")


@dataclass(frozen=True, slots=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    style: str = ""


@dataclass(frozen=True, slots=True)
class Sheet:
    """One record, with a line for each field."""

    kind: ClassVar[str] = "sheet"
    lines: Sequence[tuple[str, "Part"]]


@dataclass(frozen=True, slots=True)
class Grid:
    kind: ClassVar[str] = "grid"
    headings: Sequence[str]
    rows: Sequence[Sequence["Part"]]


@dataclass(frozen=True, slots=True)
class Group:
    kind: ClassVar[str] = "group"
    parts: Sequence["Part"]
    style: str = ""
    heading: str = ""


@dataclass(frozen=True, slots=True)
class Form:
    kind: ClassVar[str] = "form"
    operation: Operation
    typed: Mapping[str, str] = field(default_factory=dict)

    @property
    def path(self) -> str:
        return path_of(self.operation)


Part = Link | Text | Sheet | Grid | Group | Form


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    parts: Sequence[Part]
    section: str = ""
    status: int = 200


@dataclass(frozen=True, slots=True)
class Input:
    """A form's field, or with none its button."""

    form: Form
    field: Field | None = None


Control = Link | Input


def path_of(operation: Operation) -> str:
    return f"/{operation.section}/{operation.name}"
