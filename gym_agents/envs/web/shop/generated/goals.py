"""Writes a shopper's request for a generated product."""

import random
from collections.abc import Sequence

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import split_by_content
from gym_agents.envs.web.shop.catalog import Catalog
from gym_agents.envs.web.shop.generated import goods
from gym_agents.envs.web.shop.product import Goal, Product

DIFFICULTIES = {"easy": (1, 1), "medium": (2, 2), "hard": (3, 2)}
"""The attributes and the options that a request names."""
_MAX_DRAWS = 2000


def draw_goal(rng: random.Random, catalog: Catalog, split: str, difficulty: str) -> Goal:
    """The splits share neither a product that was asked for, nor a kind with a set of attributes."""
    attribute_count, option_count = DIFFICULTIES[difficulty]
    for _ in range(_MAX_DRAWS):
        product = catalog.at(rng.randrange(catalog.size))
        attributes = rng.sample(product.attributes, attribute_count)
        contents = (product.asin, " ".join([product.query, *sorted(attributes)]))
        if split == "all" or all(split_by_content(each) == split for each in contents):
            return _goal(rng, product, attributes, option_count)
    raise InputError(f"The {split!r} split has no tasks. Use more products, or split='all'.")


def _goal(rng: random.Random, product: Product, attributes: Sequence[str], option_count: int) -> Goal:
    wording, kind = goods.wording(), goods.kinds()[product.query]
    places = sorted(rng.sample(range(len(product.options)), option_count))
    values = [rng.choice(product.options[place][1]) for place in places]
    phrases = [kind.options[place].phrase.format(value) for place, value in zip(places, values, strict=True)]
    reworded = attributes[: rng.randint(0, min(2, len(attributes)))]
    named = attributes[len(reworded) :]
    wishes = [kind.attributes[each].wish for each in reworded]

    item = f"{'an' if kind.name[0] in 'aeiou' else 'a'} {kind.name} {', '.join(phrases)}"
    sentences = [rng.choice(wording["requests"]).format(item=item)]
    if named:
        sentences.append(f"Must-have{'s' * (len(named) > 1)}: {', '.join(named)}.")
    if wishes:
        sentences.append(rng.choice(wording["wishes"]).format(wish=" and ".join(wishes)))
    step = 500 if product.cents < 5000 else 1000
    cap = (product.cents // step + rng.randint(1, 2)) * step
    sentences.append(rng.choice(wording["budgets"]).format(cap=cap // 100))
    keywords = " ".join([kind.noun, *named, *(wish.partition(" ")[2] or wish for wish in wishes), *values])
    return Goal(" ".join(sentences), product.asin, tuple(attributes), tuple(values), cap, keywords)
