"""The bits of English that generated requests need."""

import datetime
import re
from collections.abc import Sequence

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_VOWEL_SOUND = re.compile(
    r"(?!(?i:uni|us[eu]|uti|eu|one\b|u[rk][aei]))((?i:[aeiou]|hour|hono)|[FHLMNRSX][A-Z-]|8)"
)


def plural(noun: str) -> str:
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{noun}es"
    return f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2:-1] not in "aeiou" else f"{noun}s"


def with_article(noun: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(noun) else 'a'} {noun}"


def joined(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def dollars(cents: int) -> str:
    return f"${cents / 100:,.2f}".removesuffix(".00")


def spoken_date(day: str) -> str:
    """Word an ISO date without its year, as in `March 14`."""
    date = datetime.date.fromisoformat(day)
    return f"{MONTHS[date.month - 1]} {date.day}"
