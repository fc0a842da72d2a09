"""When an agent's reply is the one value that answers a question, however a person might spell it."""

import datetime
import re
from contextlib import suppress

from gym_agents.worlds.spec import Value, ValueType
from gym_agents.worlds.values import MAX_TEXT_LENGTH, to_stored

_NUMBER_WITH_UNIT = re.compile(r"(\S*[0-9]) (?!(?:hundred|thousand|million|billion|cent|k\b))[a-z]+")
_PHONE = re.compile(r"\(?[0-9]{3}\)?[-. ]?[0-9]{3}[-. ]?[0-9]{4}")
_ISO_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_DATE_FORMS = ("%B %d %Y", "%d %B %Y", "%b %d %Y", "%d %b %Y")


def is_answer(given: object, expected: Value, kind: ValueType) -> bool:
    spellings = [given]
    if isinstance(given, str) and len(given) <= MAX_TEXT_LENGTH:
        spellings += _plainer(given.strip().removesuffix(".").strip("\"'").casefold(), expected, kind)
    # Text that spells a number may be answered with that number.
    return any(
        _are_equal(each, expected, "real" if kind == "text" and type(each) in (int, float) else kind)
        for each in spellings
    )


def _plainer(text: str, expected: Value, kind: ValueType) -> list[str]:
    """Take away what adds nothing: an article, a unit, a phone number's punctuation, a date's words."""
    if kind == "date" or _ISO_DATE.fullmatch(str(expected)):
        words = re.sub(r"(?<=[0-9])(st|nd|rd|th)\b|,", " ", text)
        # Requests leave the year out, so an answer may.
        for dated in (words, f"{words} {str(expected)[:4]}"):
            for form in _DATE_FORMS:
                with suppress(ValueError):
                    return [datetime.datetime.strptime(dated.strip(), form).date().isoformat()]
    elif kind != "text":
        return [(found[1] if (found := _NUMBER_WITH_UNIT.fullmatch(text)) else text).removeprefix("$")]
    elif _PHONE.fullmatch(text) and _PHONE.fullmatch(str(expected)):
        return [str(expected)] if re.sub(r"\D", "", text) == re.sub(r"\D", "", str(expected)) else []
    return [text, text.removeprefix("the ")]


def _are_equal(given: object, expected: Value, kind: ValueType) -> bool:
    try:
        return str(to_stored(expected, kind)).casefold() == str(to_stored(given, kind)).casefold()
    except ValueError:
        return False
