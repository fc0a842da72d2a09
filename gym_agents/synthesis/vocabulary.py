"""The words that dress patterns as one business or another. They are kept in `vocabulary.yaml`."""

import functools
from importlib import resources

from gym_agents.core.schema import Strict, parse_yaml, validate


class Move(Strict):
    """A step in a life cycle: a verb, the status that it leads to, and ways to ask for it."""

    verb: str
    status: str
    phrasings: tuple[str, ...]


class LifeCycleWords(Strict):
    noun: str
    about: str
    """The column that tells one person's rows apart."""
    topics: tuple[str, ...]
    moves: tuple[Move, ...]
    amount: str
    """A small whole number that can be changed while the row is open."""


class KindsWords(Strict):
    """A noun, the names that its rows have, and what tells rows of one name apart."""

    noun: str
    names: tuple[str, ...]
    variants: tuple[str, ...] = ()


class Domain(Strict):
    name: str
    business: str
    person: str
    life_cycle: LifeCycleWords
    ledger: KindsWords
    booking: KindsWords
    stock: KindsWords


class Vocabulary(Strict):
    first_names: tuple[str, ...]
    last_names: tuple[str, ...]
    moves: tuple[Move, ...]
    """Defined once here, so that domains can refer to them."""
    domains: tuple[Domain, ...]


@functools.cache
def load_vocabulary() -> Vocabulary:
    path = resources.files("gym_agents.synthesis") / "vocabulary.yaml"
    return validate(Vocabulary, parse_yaml(path.read_text("utf-8"), path), path)
