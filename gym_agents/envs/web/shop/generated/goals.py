"""Writes a shopper's request for a generated product."""

import random
import re
from collections.abc import Sequence

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import is_in_split
from gym_agents.envs.web.shop.catalog import Catalog
from gym_agents.envs.web.shop.generated import goods
from gym_agents.envs.web.shop.generated.goods import Kind
from gym_agents.envs.web.shop.product import Goal, Product

DIFFICULTIES = {"easy": (1, 1), "medium": (2, 2), "hard": (3, 2)}
"""The attributes and the options that a request names."""
_MAX_DRAWS = 2000
_EMPTY_VERB = re.compile("^(have been|have|be|contain) ")


def draw_goal(rng: random.Random, catalog: Catalog, split: str, difficulty: str) -> Goal:
    """The splits share neither a product that was asked for, nor a kind with a set of attributes."""
    attribute_count, option_count = DIFFICULTIES[difficulty]
    for _ in range(_MAX_DRAWS):
        product = catalog.at(rng.randrange(catalog.size))
        attributes = rng.sample(product.attributes, attribute_count)
        contents = (product.asin, " ".join([product.query, *sorted(attributes)]))
        if all(is_in_split(split, each) for each in contents):
            return _goal(rng, product, attributes, option_count)
    raise InputError(f"The {split!r} split has no tasks. Raise catalog_size, or use split='all'.")


def _goal(rng: random.Random, product: Product, attributes: Sequence[str], option_count: int) -> Goal:
    wording, kind = goods.wording(), goods.kinds()[product.query]
    places = sorted(rng.sample(range(len(product.options)), option_count))
    values = [rng.choice(product.options[place][1]) for place in places]
    phrases = [kind.options[place].phrase.format(value) for place, value in zip(places, values, strict=True)]
    reworded = attributes[: rng.randint(0, min(2, len(attributes)))]
    named = attributes[len(reworded) :]
    wishes = [kind.attributes[each].wish for each in reworded]
    step = 500 if product.cents < 5000 else 1000
    cap = (product.cents // step + rng.randint(1, 2)) * step

    sentences = [rng.choice(wording["requests"]).format(item=_item(kind, named, phrases))]
    forms = rng.sample(wording["wishes"]["pair" if kind.is_pair else "one"], len(wishes))
    for form, wish, also in zip(forms, wishes, ("", "also "), strict=False):
        sentences.append(form.format(wish=wish, also=also))
    sentences.append(rng.choice(wording["budgets"]).format(cap=cap // 100))
    keywords = " ".join([kind.noun, *named, *(_EMPTY_VERB.sub("", wish) for wish in wishes), *values])
    text = goods.with_acronyms(" ".join(sentences))
    return Goal(text, product.asin, tuple(attributes), tuple(values), cap, keywords)


def _item(kind: Kind, attributes: Sequence[str], option_phrases: Sequence[str]) -> str:
    """Give such as "a pair of waterproof sandals in navy and size 9, with arch support"."""
    parts = {each: part for each in attributes for part in goods.wording()["parts"] if part.endswith(each)}
    qualities = ", ".join(each for each in attributes if each not in parts)
    name = " ".join(filter(None, ["pair of" if kind.is_pair else "", qualities, kind.noun]))
    options = ", ".join(option_phrases).replace(", in ", " and ")
    # A width follows a comma, as in "a bookcase, 30 inches wide".
    item = f"{'an' if name[0] in 'aeiou' else 'a'} {name}{',' * options[0].isdigit()} {options}"
    if not parts:
        return item
    *others, last = parts.values()
    return f"{item}, with {', '.join(others)} and {last}" if others else f"{item}, with {last}"
