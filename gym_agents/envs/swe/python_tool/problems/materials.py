"""The words and file shapes that problems are made of."""

import random
from collections.abc import Iterable, Sequence

OPENING = "the passphrase is "
ASK_FOR_PASSPHRASE = "What is the passphrase, which is four words?"

_WORDS = (
    "acorn amber anchor apple badger basket beacon birch bridge button candle canyon cedar cherry "
    "clover comet copper cotton dolphin ember falcon feather fiddle forest garden ginger glacier harbor "
    "hazel heron island ivory jasmine kettle ladder lantern lemon maple marble meadow mirror nutmeg "
    "orchard otter pebble pepper pillow quartz rabbit ribbon river saddle silver spruce summit thimble "
    "timber tulip velvet violet walnut willow window yarrow"
)


def words(rng: random.Random, count: int) -> str:
    return " ".join(rng.choices(_WORDS.split(), k=count))


def note(rng: random.Random, padding: int) -> tuple[str, str]:
    """Give a passphrase, and a text that opens by stating it."""
    passphrase = words(rng, 4)
    return passphrase, f"{OPENING}{passphrase}. {words(rng, padding)}".strip()


def print_passphrase(variable: str) -> str:
    return f'print({variable}.split("{OPENING}")[1].split(".")[0])'


def lines(rows: Iterable[object]) -> bytes:
    return "".join(f"{row}\n" for row in rows).encode()


def table(header: str, rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file of cells that need no quotes."""
    return lines([header, *(",".join(map(str, row)) for row in rows)])


def money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
