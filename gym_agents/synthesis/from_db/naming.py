"""Turns a database's names into the plain identifiers and nouns that tools and requests use."""

import keyword
import re
import unicodedata
from collections.abc import Iterable, Sequence

_MAX_LENGTH = 28
_IRREGULAR = {
    "people": "person",
    "children": "child",
    "statuses": "status",
    "movies": "movie",
    "buses": "bus",
    "series": "series",
    "species": "species",
    "news": "news",
    "oorder": "order",
}


def identifiers(names: Iterable[str], fallback: str) -> dict[str, str]:
    """Map names such as `Order Details` and `CustomerID` to distinct ones such as `order_details`."""
    chosen: dict[str, str] = {}
    for name in names:
        plain = unicodedata.normalize("NFKD", spoken(name).casefold()).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"[a-z0-9]+", plain.lower()))[:_MAX_LENGTH].rstrip("_") or fallback
        if stem[0].isdigit() or stem.startswith("sqlite_"):
            stem = f"{fallback}_{stem}"
        if not is_free_name(stem):
            stem = f"{stem}_{fallback}"
        candidate, number = stem, 1
        while candidate in chosen.values():
            number += 1
            candidate = f"{stem}_{number}"
        chosen[name] = candidate
    return chosen


def is_recognisable(identifier: str, words: str) -> bool:
    """Say whether an identifier still spells a name. `price_2` does not spell `price (€)`."""
    bare = "".join(
        each for each in unicodedata.normalize("NFKD", words.casefold()) if not unicodedata.combining(each)
    )
    spelt = re.sub(r"^(field|table)_|_(field|table)$", "", identifier)
    return re.findall(r"[^\W_]+", bare) in (identifier.split("_"), spelt.split("_"))


def shortened(name: str) -> str:
    """Fit a name that was put together from several into the 64 characters that a world allows."""
    return name[:64].rstrip("_")


def is_free_name(name: str) -> bool:
    """Say whether expressions and derived tools have no use of their own for a name."""
    return not keyword.iskeyword(name) and name not in ("row", "page", "found")


def singular(name: str) -> str:
    stem, last = re.split(r"(?=[a-z]*$)", name, maxsplit=1)
    if last in _IRREGULAR:
        return stem + _IRREGULAR[last]
    for ending, replacement in (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh")):
        if name.endswith(ending):
            return name.removesuffix(ending) + replacement
    return name[:-1] if re.search(r"\w[^\W_sui]s$", name) else name


def spoken(name: str) -> str:
    """Spell a database's own name as words, losing nothing that tells it from another."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return " ".join(spaced.replace("_", " ").lower().split())


def without_prefix(names: Sequence[str]) -> dict[str, str]:
    """Map each column to its name without a short tag that all of them have, as `C_` in `C_BALANCE`."""
    tags = {found[0] if (found := re.match(r"[A-Za-z]{1,3}_(?=[A-Za-z])", name)) else "" for name in names}
    tag = tags.pop() if len(tags) == 1 and len(names) > 2 else ""
    return {name: name.removeprefix(tag) for name in names}


def nouns_of(tables: Iterable[str]) -> dict[str, str]:
    """Name one row of each table, keeping tables such as `user` and `users` apart."""
    nouns: dict[str, str] = {}
    for name in tables:
        noun = singular(name)
        while noun in nouns.values():
            noun = f"{noun}_row"
        nouns[name] = noun
    return nouns
