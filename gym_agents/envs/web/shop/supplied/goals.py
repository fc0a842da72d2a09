"""Goals as WebShop makes them: a sentence from a file, some options, and a cap on the price."""

import json
import random
from typing import NamedTuple

from gym_agents.envs.web.shop.product import Goal, Product

_STEP = 1000
_HIGHEST_CAP = 99_000


class Instruction(NamedTuple):
    asin: str
    text: str
    attributes: tuple[str, ...]
    options: tuple[str, ...] | None
    """Those that the text names. With `None`, a value of each option is drawn and added to it."""

    @classmethod
    def restored(cls, stored: str) -> "Instruction":
        asin, text, attributes, options = json.loads(stored)
        return cls(asin, text, tuple(attributes), None if options is None else tuple(options))


def goal_of(rng: random.Random, instruction: Instruction, product: Product) -> Goal:
    text, options = instruction.text.strip(". "), instruction.options
    if options is None:
        drawn = {name: rng.choice(values) for name, values in sorted(product.options)}
        options = tuple(drawn.values())
        if drawn:
            text += " with " + ", and ".join(f"{name}: {value}" for name, value in drawn.items())
    # The cap is the higher of two of the next four multiples of ten dollars.
    caps = range((product.cents // _STEP + 1) * _STEP, _HIGHEST_CAP + 1, _STEP)[:4]
    cap = max(rng.sample(caps, 2)) if len(caps) > 1 else None
    budget = "" if cap is None else f", and price lower than {cap / 100:.2f} dollars"
    return Goal(text + budget, product.asin, instruction.attributes, options, cap, text)
