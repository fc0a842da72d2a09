"""What a page shows: a tree of elements, and that tree as text of bounded size."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

_LINE = 400
"""Longer text is broken over several lines, so that a part can end anywhere."""
_OPTIONS_SHOWN = 60


@dataclass(frozen=True, slots=True)
class Element:
    role: str
    """An ARIA role; `text` for plain text; `clickable` for what only a script or its cursor makes so."""
    name: str = ""
    number: int | None = None
    """Set if it can be acted on. It stays the same until another page is loaded."""
    value: str | None = None
    states: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    hint: str = ""
    """For an element with no name: its id, classes and colour."""
    children: tuple["Element", ...] = ()

    @classmethod
    def from_page(cls, node: dict[str, Any]) -> "Element":
        fields: dict[str, Any] = node | {name: tuple(node.get(name, ())) for name in ("states", "options")}
        fields["children"] = tuple(map(cls.from_page, node.get("children", ())))
        return cls(**fields)

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def words(self) -> str:
        """The names of this element and of all within it."""
        return " ".join(each.name for each in self.walk() if each.name)


@dataclass(frozen=True)
class PageView:
    url: str
    """On the home origin, only the path and what follows it."""
    title: str
    tree: tuple[Element, ...]
    notes: tuple[str, ...] = ()
    """What else the last action led to, such as a dialog or a blocked address."""
    status: int = 200
    report: Any = None
    """What the task's own script gave from `gymAgents.report()`. It is never shown."""
    part: int = 0
    max_characters: int = 8000

    @cached_property
    def elements(self) -> list[Element]:
        """Every element of the whole page, in reading order."""
        return [each for top in self.tree for each in top.walk()]

    def find(self, role: str | None = None, name: str | None = None) -> list[Element]:
        """List the numbered elements that have this role and this name."""
        numbered = (each for each in self.elements if each.number is not None)
        return [each for each in numbered if role in (None, each.role) and name in (None, each.name)]

    @cached_property
    def parts(self) -> list[str]:
        """The tree as text, cut between lines into parts of at most `max_characters`."""
        parts: list[list[str]] = [[]]
        room = self.max_characters
        for whole in _lines(self.tree, 0):
            line = _cut(whole, self.max_characters)
            if len(line) > room:
                parts.append([])
                room = self.max_characters
            parts[-1].append(line)
            room -= len(line) + 1
        return ["\n".join(lines) for lines in parts]

    @property
    def text(self) -> str:
        """The notes, the address and the current part of the tree."""
        count = len(self.parts)
        part = min(self.part, count - 1)
        heading = f"Page {_quoted(_cut(self.title, 200))} at {_cut(self.url, 300)}"
        if self.status >= 400:
            heading += f" (status {self.status})"
        lines = [*self.notes, heading, self.parts[part] or "(The page is empty.)"]
        if count > 1:
            lines.append(f"(Part {part + 1} of {count}. Scroll to see the rest.)")
        return "\n".join(lines)


def _lines(elements: Sequence[Element], depth: int) -> Iterator[str]:
    indent = " " * min(depth, 20)
    for element in elements:
        if element.role == "text" and element.number is None:
            yield from (indent + _quoted(piece) for piece in _pieces(element.name))
        elif element.role == "row" and (row := _row(element)):
            yield indent + row
        else:
            yield indent + _label(element)
            yield from _lines(element.children, depth + 1)


def _row(row: Element) -> str | None:
    """A table's row goes on one line if its cells are flat and short."""
    cells = []
    for cell in row.children:
        is_plain = cell.role == "cell" and cell.number is None and not cell.states
        contents = cell.children if is_plain else (cell,)
        if any(each.children for each in contents):
            return None
        cells.append(_quoted(cell.name) if is_plain and cell.name else " ".join(map(_label, contents)))
    line = f"{_label(row)} {' | '.join(cells)}".rstrip()
    return line if len(line) <= 2 * _LINE else None


def _label(element: Element) -> str:
    words = [] if element.number is None else [f"[{element.number}]"]
    if element.role != "text":
        words.append(element.role)
    if element.name:
        words.append(_quoted(element.name))
    if element.hint:
        words.append(f"hint={_quoted(element.hint)}")
    if element.value:
        words.append(f"value={_quoted(element.value)}")
    words += element.states
    if element.options:
        more = len(element.options) - _OPTIONS_SHOWN
        shown = ", ".join(map(_quoted, element.options[:_OPTIONS_SHOWN]))
        words.append(f"options=[{shown}{f', and {more} more' if more > 0 else ''}]")
    return " ".join(words)


def _pieces(text: str) -> Iterator[str]:
    while len(text) > _LINE:
        end = text.rfind(" ", _LINE // 2, _LINE) + 1 or _LINE
        yield text[:end].rstrip()
        text = text[end:]
    yield text


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _quoted(text: str) -> str:
    """A page's words are always quoted, so that they cannot pass for an element or a note."""
    return json.dumps(text, ensure_ascii=False).encode("utf-8", "replace").decode()
