"""Turns a database's names into the plain identifiers and nouns that tools and requests use."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

_MAX_LENGTH = 28


def identifiers(names: Iterable[str], fallback: str) -> dict[str, str]:
    """Map names such as `Order Details` and `CustomerID` to distinct ones such as `order_details`."""
    chosen: dict[str, str] = {}
    for name in names:
        plain = unicodedata.normalize("NFKD", spoken(name)).encode("ascii", "ignore").decode()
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


def is_free_name(name: str) -> bool:
    """Say whether expressions and derived tools have no use of their own for a name."""
    return not keyword.iskeyword(name) and name not in ("row", "page", "found")


def singular(name: str) -> str:
    for ending, replacement in (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh")):
        if name.endswith(ending):
            return name.removesuffix(ending) + replacement
    return name[:-1] if re.search(r"\w[^\W_sui]s$", name) else name


def spoken(name: str) -> str:
    """Spell a database's own name as words, losing nothing that tells it from another."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return " ".join(spaced.replace("_", " ").lower().split())
