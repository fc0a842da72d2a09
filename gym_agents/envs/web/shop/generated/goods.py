"""The kinds of goods in `goods.yaml`, and the sentences about them."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

SOURCE = Path(__file__).with_name("goods.yaml")

_ACRONYM = re.compile(r"\b(tv|gmo)\b", re.IGNORECASE)


class Attribute(NamedTuple):
    claim: str
    denial: str
    wish: str
    """It completes "It should ..."."""


class Option(NamedTuple):
    name: str
    phrase: str
    values: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    """As a shopper says it, such as `pair of sandals`."""
    department: str
    picture: str
    dollars: int
    use: str
    options: tuple[Option, ...]
    attributes: Mapping[str, Attribute]

    @property
    def noun(self) -> str:
        return self.name.removeprefix("pair of ")

    @property
    def is_pair(self) -> bool:
        return self.name != self.noun


def with_acronyms(text: str) -> str:
    return _ACRONYM.sub(lambda found: found[0].upper(), text)


@functools.cache
def wording() -> dict[str, Any]:
    text = SOURCE.read_text(encoding="utf-8")
    loaded: dict[str, Any] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return loaded


@functools.cache
def kinds() -> dict[str, Kind]:
    """Give each kind by its noun, which is its products' `query`."""
    options = {
        name: Option(name.split()[-1], phrase, tuple(values))
        for name, (phrase, values) in wording()["options"].items()
    }
    found = (
        Kind(
            name,
            aisle["department"],
            aisle["picture"],
            dollars,
            use,
            tuple(options[each] for each in (own[0] if own else aisle["options"])),
            {attribute: Attribute(*lines) for attribute, lines in aisle["attributes"].items()},
        )
        for aisle in wording()["aisles"]
        for name, (dollars, use, *own) in aisle["kinds"].items()
    )
    return {kind.noun: kind for kind in found}
