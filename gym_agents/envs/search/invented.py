"""Invents a small encyclopedia and one question about it. Every task has its own, so none can be learnt."""

import functools
import itertools
import random
from dataclasses import dataclass, field
from importlib import resources
from typing import Any

import yaml

from gym_agents.core.hashing import is_in_split
from gym_agents.envs.search.corpus import Paragraph
from gym_agents.envs.search.index import SmallIndex
from gym_agents.envs.search.questions import Question

MAX_HOPS = 4

_FAMILIES = 14
_RESULTS_WITHOUT_THE_ANSWER = 5


@dataclass(frozen=True, slots=True)
class Entity:
    name: str
    kind: str
    facts: dict[str, str] = field(default_factory=dict)
    """Each has one value, which only this entity's paragraph states."""


class Inventor:
    """A word belongs to one split, so the splits share no entity and hence no fact."""

    def __init__(self, split: str) -> None:
        self._kinds: dict[str, Any] = _wording()["kinds"]
        self._words = _words(split)

    def invent(self, rng: random.Random, hops: int) -> tuple[Question, SmallIndex]:
        entities = self._entities(rng)
        index = SmallIndex(
            Paragraph(str(number), entity.name, self._describe(rng, entity))
            for number, entity in enumerate(entities.values())
        )
        while True:
            question = self._ask(rng, entities, hops)
            if question and (hops == 1 or not _is_given_away(question, index)):
                return question, index

    def _entities(self, rng: random.Random) -> dict[str, Entity]:
        words = rng.sample(self._words, _FAMILIES + sum(kind["count"] for kind in self._kinds.values()))
        # People share family names, so that part of a name does not tell who is meant.
        families = [words.pop() for _ in range(_FAMILIES)]
        names = {
            name: [
                rng.choice(kind["names"]).format(word=words.pop(), family=rng.choice(families))
                for _ in range(kind["count"])
            ]
            for name, kind in self._kinds.items()
        }
        entities = {name: Entity(name, kind) for kind in names for name in names[kind]}
        for entity in entities.values():
            for relation, fact in self._kinds[entity.kind]["facts"].items():
                value, to = entity.name, fact["to"]
                while value == entity.name:
                    value = rng.choice(names[to]) if isinstance(to, str) else str(rng.randint(*to))
                entity.facts[relation] = value
        return entities

    def _describe(self, rng: random.Random, entity: Entity) -> str:
        kind = self._kinds[entity.kind]
        sentences = [
            rng.choice(kind["facts"][relation]["says"]).format(entity.name, value=value)
            for relation, value in entity.facts.items()
        ]
        rng.shuffle(sentences)
        return " ".join([rng.choice(kind["opening"]).format(entity.name), *sentences])

    def _ask(self, rng: random.Random, entities: dict[str, Entity], hops: int) -> Question | None:
        chain = [rng.choice(list(entities.values()))]
        subject = self._kinds[chain[0].kind]["called"].format(chain[0].name)
        relations: list[str] = []
        while True:
            relation, value = rng.choice(list(chain[-1].facts.items()))
            fact = self._kinds[chain[-1].kind]["facts"][relation]
            if relation in relations:
                return None
            relations.append(relation)
            if len(chain) == hops:
                break
            if value not in entities:
                return None
            # A clause inside a clause is hard to read, so only the innermost phrase may be one.
            subject = (fact.get("clause", fact["of"]) if len(chain) == 1 else fact["of"]).format(subject)
            chain.append(entities[value])
        if _has_shortcut(chain, value):
            return None
        text, titles = rng.choice(fact["asks"]).format(subject), tuple(entity.name for entity in chain)
        return Question(text, _spellings(value), f"{hops}-hop", hops, titles)


def _spellings(answer: str) -> tuple[str, ...]:
    """A river, college or company is also known without the word for what it is."""
    short, _, last = answer.rpartition(" ")
    return (answer, short) if last in ("River", "College", "Media", "House", "Group") else (answer,)


def _has_shortcut(chain: list[Entity], answer: str) -> bool:
    """Of all the names on the way, each paragraph may hold only the next one, and only once."""
    names = [*(entity.name for entity in chain), answer]
    mentions = sum(value in names for entity in chain for value in entity.facts.values())
    return len(set(names)) < len(names) or mentions > len(chain)


def _is_given_away(question: Question, index: SmallIndex) -> bool:
    found = index.search(question.text, _RESULTS_WITHOUT_THE_ANSWER)
    return any(question.answers[0] in paragraph.text for paragraph in found)


@functools.cache
def _wording() -> Any:
    return yaml.safe_load((resources.files(__package__) / "invented.yaml").read_text(encoding="utf-8"))


@functools.cache
def _words(split: str) -> list[str]:
    words = dict.fromkeys(map("".join, itertools.product(*_wording()["syllables"])))
    return [word for word in words if is_in_split(split, word)]
