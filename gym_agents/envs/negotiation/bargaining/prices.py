"""Prices, which are whole cents: how a move's price is read, and how one is shown."""

import re

from gym_agents.envs.negotiation.moves import refusal

MAX_CENTS = 10**14

_CURRENCIES = {
    "$": re.compile(r"(?:us ?)?\$|(?<![a-z])(?:usd|dollars?)"),
    "€": re.compile(r"€|(?<![a-z])eur(?:os?)?"),
    "£": re.compile(r"£|(?<![a-z])(?:gbp|pounds?)"),
    "¥": re.compile(r"¥|(?<![a-z])(?:jpy|yen)"),
}
_AMOUNT = re.compile(r"([0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.([0-9]+))?")
_EXPONENT = re.compile(r"[0-9.]+e[-+]?[0-9]+")


def read_price(text: str, currency: str) -> int:
    """Read `1299` or `$1,299.99`, in lower case. A spelling that could mean two things is refused."""
    number = text.removeprefix(currency)
    if number.isascii() and number.isdigit() and 0 < (cents := int(number) * 100) < MAX_CENTS:
        return cents
    # A sign between digits leaves a space, so that `1$2` is not read as 12.
    number = _CURRENCIES[currency].sub(" ", text).strip()
    found = _AMOUNT.fullmatch(number)
    if found is None or not number:
        if number.startswith(("-", "\N{MINUS SIGN}")):
            raise refusal(text, "is negative. A price must be above 0.")
        if any(sign != currency and pattern.search(number) for sign, pattern in _CURRENCIES.items()):
            raise refusal(text, f"is in another currency. Prices here are in {currency}.")
        if _EXPONENT.fullmatch(number):
            raise refusal(text, "has an exponent. Write the price in plain digits.")
        raise refusal(text, "is not a price. Write one number, such as 1299.99, and talk on the next line.")
    whole, fraction = found[1].replace(",", ""), found[2] or ""
    if len(fraction) > 2:
        raise refusal(text, "has more than two decimals.")
    cents = int(whole + fraction.ljust(2, "0"))
    if not 0 < cents < MAX_CENTS:
        raise refusal(text, "is too large a price." if cents else "is zero. A price must be above 0.")
    return cents


def write_price(cents: int, currency: str) -> str:
    whole, rest = divmod(cents, 100)
    return f"{currency}{whole}.{rest:02}" if rest else f"{currency}{whole}"
