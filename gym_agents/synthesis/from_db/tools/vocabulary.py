"""What people call tables, columns and references, and which columns they would not ask about."""

import re
import unicodedata

from gym_agents.synthesis.english import plural
from gym_agents.worlds.spec import ValueType

_ABBREVIATIONS = {
    "qty": "quantity",
    "cnt": "count",
    "lim": "limit",
    "amt": "amount",
    "pct": "rate",
    "dept": "department",
    "min": "minimum",
    "max": "maximum",
    "desc": "description",
    "addr": "address",
    "ytd": "year-to-date",
    "zip": "zip code",
    "num": "number",
    "mgr": "manager",
    "dob": "date of birth",
    "emp": "employee",
}
_WHOLE = {
    "first": "first name",
    "last": "last name",
    "ytd": "year-to-date total",
    "zip code": "zip code",
    "milliseconds": "length in milliseconds",
    "seconds": "length in seconds",
    "bytes": "size in bytes",
    "email": "email address",
    "phone": "phone number",
    "fax": "fax number",
    "tax": "tax rate",
    "state province": "state or province",
    "create date": "creation date",
    "home phone": "home phone number",
}
_UNCOUNTED = {
    "staff": "member",
    "inventory": "item",
    "stock": "record",
    "history": "record",
    "data": "record",
}
_PREPOSITIONS = {
    "in": "department category region country city genre district team group language",
    "on": "album plan",
    "at": "location branch site",
    "by": "artist author",
    "from": "supplier vendor",
    "with": "job role type",
}
_AUDIT = re.compile(r"^(last )?(updated?|modified|changed)( at| on| date| time)?$|^row id$|version$")
_TECHNICAL = re.compile(
    r"\b(id|data|info|path|hash|middle|notes|uuid|guid)$|\d$|^all\b|\b(?!is|in|on|of|to|by|at)[a-z]{1,2}\b"
)
_COUNTED = re.compile(r"^(units|copies|seats|pages|items|days|hours|points|visits|rooms|guests|nights)\b")


def noun_for(words: str) -> str:
    """Name one row, as in `inventory item` for a table `inventory`."""
    last = words.rpartition(" ")[2]
    return f"{words} {_UNCOUNTED[last]}" if last in _UNCOUNTED else words


def plural_of(noun: str) -> str:
    if not unicodedata.normalize("NFKD", noun[-1:])[:1].isascii():
        return noun
    return f"{noun[:-6]}people" if re.search(r"\bperson$", noun) else plural(noun)


def spelt_out(words: str) -> str:
    return " ".join(_ABBREVIATIONS.get(word, word) for word in words.split())


def column_words(words: str, kind: ValueType) -> str:
    if kind == "boolean":
        return f'"{words.removesuffix(" flag")}" flag'
    if words in _WHOLE:
        return _WHOLE[words]
    if kind in ("integer", "real") and _COUNTED.match(words):
        return f"number of {words}"
    words = re.sub(r"(?<! in) cents$", " in cents", re.sub(r" (d|dt)$", " date", words))
    if re.fullmatch(r"\w+ed (at|on)", words):
        return f"{words[:-3]} date"
    return spelt_out(words)


def role_for(column: str, parent: str, *, is_only_link: bool) -> str:
    """Say what a parent is to its child: `support rep` for `support rep id`, or else the parent's noun."""
    stem = re.sub(r" ?\b(id|no|number|code|key|ref)$", "", column)
    stem = spelt_out(stem)
    if stem == "reports to":
        return "manager"
    if re.search(r"\b(by|via|to|for|from|in|at)$", stem):
        return parent if is_only_link else f'"{stem}" {parent}'
    if len(stem) < 3 and stem.isascii():
        return parent if is_only_link else f'"{column}" {parent}'
    if stem.replace(" ", "") in (parent, parent.partition(" ")[0], f"{parent}id"):
        return parent
    if directed := re.fullmatch("(from|to) (.*)", stem):
        return f"{'source' if directed[1] == 'from' else 'destination'} {directed[2]}"
    if stem == "parent":
        return f"parent {parent}"
    return re.sub(r"^(manager|owner|supervisor) .*", r"\1", stem)


def is_human(noun: str) -> bool:
    return bool(re.search(r"\b(user|person|employee|member|patient|student|teacher|guest|author)$", noun))


def is_audit(words: str) -> bool:
    """Say whether a column is kept by the database's own bookkeeping, as `last update` is."""
    return bool(_AUDIT.search(words))


def is_technical(words: str) -> bool:
    return bool(_TECHNICAL.search(re.sub(r" d$", " date", words)))


def preposition(child: str, parent: str) -> str:
    """Join rows to their parent, as in `the employees in the department "Sales"`."""
    if re.search(r"\b(stock|inventory)\b", child):
        return "at" if re.search(r"\b(warehouse|store|location|branch|site)$", parent) else "for"
    last = parent.rpartition(" ")[2]
    return next((word for word, parents in _PREPOSITIONS.items() if last in parents.split()), "of")
