"""Makes up a catalogue, in ranges whose members differ by an attribute, their options and their price."""

import random
import string
from collections.abc import Iterator, Sequence

from gym_agents.core.hashing import derive_rng, digest_files
from gym_agents.envs.web.shop.cache import open_catalog
from gym_agents.envs.web.shop.catalog import Catalog, CatalogWriter
from gym_agents.envs.web.shop.generated import goods
from gym_agents.envs.web.shop.generated.goods import Kind, Option
from gym_agents.envs.web.shop.product import Product
from gym_agents.envs.web.shop.words import nouns_of

_ATTRIBUTES = 4
_IN_A_RANGE = 4


def generated_catalog(size: int) -> Catalog:
    """A smaller catalogue is the beginning of a larger one."""

    def fill(writer: CatalogWriter) -> None:
        products = _products(derive_rng("shop"))
        while writer.size < size:
            writer.add(next(products))

    return open_catalog([size, digest_files([goods.SOURCE])], fill)


def _products(rng: random.Random) -> Iterator[Product]:
    while True:
        for kind in goods.kinds().values():
            brand, line = rng.choice(goods.wording()["brands"]), rng.choice(goods.wording()["lines"])
            usual = rng.sample(list(kind.attributes), _ATTRIBUTES)
            for _ in range(_IN_A_RANGE):
                kept = rng.sample(usual, _ATTRIBUTES - 1)
                added = rng.choice([each for each in kind.attributes if each not in kept])
                yield _product(rng, kind, brand, line, [*kept, added])


def _product(rng: random.Random, kind: Kind, brand: str, line: str, attributes: Sequence[str]) -> Product:
    """The title names two attributes, the features three, and only the description the fourth."""
    wording = goods.wording()
    first, second, third, fourth = rng.sample(attributes, _ATTRIBUTES)
    lacking = rng.sample([each for each in kind.attributes if each not in attributes], 3)
    denials = [kind.attributes[each].denial for each in lacking]
    opening = rng.choice(wording["openings"]).format(brand=brand, line=line, kind=kind.noun, use=kind.use)
    description = [opening, kind.attributes[fourth].claim, denials[0], rng.choice(wording["closings"])]
    stars = rng.choices([5, 4, 3, 2], [5, 4, 2, 1], k=rng.randint(2, 3))
    return Product(
        asin="B0" + "".join(rng.choices(string.ascii_uppercase + string.digits, k=8)),
        title=f"{brand} {line} {_titled(kind.noun)}, {_titled(first)}, {_titled(second)}",
        cents=100 * round(kind.dollars * 2 ** rng.uniform(-0.8, 0.8)) - rng.choice((1, 1, 5, 51)),
        description=" ".join(description),
        features=(*(kind.attributes[each].claim for each in (first, second, third)), *denials[1:]),
        options=tuple((option.name, _offered(rng, option)) for option in kind.options),
        attributes=tuple(sorted(attributes)),
        nouns=nouns_of(kind.noun),
        query=kind.noun,
        path=(kind.department, _titled(kind.noun)),
        picture=kind.picture,
        reviews=tuple(dict.fromkeys((each, rng.choice(wording["reviews"][each])) for each in stars)),
    )


def _offered(rng: random.Random, option: Option) -> tuple[str, ...]:
    count = rng.randint(len(option.values) // 2, min(len(option.values) - 1, 7))
    return tuple(option.values[place] for place in sorted(rng.sample(range(len(option.values)), count)))


def _titled(words: str) -> str:
    return goods.with_acronyms(words.title())
