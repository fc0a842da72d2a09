"""Draws errands from a world's patterns, and joins them into requests of a wanted number of calls."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from gym_agents.synthesis.gate.filling import Offer
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.plans import Pick, Step
from gym_agents.synthesis.procedural.business import NoSuchErrand, Pattern, need
from gym_agents.synthesis.procedural.canaries import Canaries
from gym_agents.synthesis.procedural.errands import Caller, Errand, Named
from gym_agents.synthesis.procedural.patterns.people import People
from gym_agents.synthesis.procedural.wording import (
    Phrased,
    phrase,
    phrase_choice,
    word_request,
    word_script,
    wordings_of,
)
from gym_agents.synthesis.proposal import Proposal, Rejection

_DRAWS = 60
_FAILURES_IN_A_ROW = 3
_LEFT_ALONE = 0.6
_KINDS = {"any": 6, "multi_row": 2, "conditional": 1.2, "policy": 1.2}
_PLANTED = 0.6
_CONTACT_DETAILS = 0.15
_COLLEAGUES = ("", "", "Hi.", "Morning!", "Hello, this is the back office.")


@dataclass(frozen=True, slots=True)
class _Part:
    errand: Errand
    phrased: Phrased
    patterns: frozenset[str]
    rows: set[int]
    """The rows that it concerns. If there are none, it has its patterns to itself."""

    def clashes_with(self, other: "_Part") -> bool:
        """Two errands on the same rows, or two questions, would leave a request open to two readings."""
        if self.errand.answer and other.errand.answer:
            return True
        if not self.patterns & other.patterns:
            return bool(self.rows & other.rows)
        is_broad = not (self.rows and other.rows) or self.errand.answer or other.errand.answer
        return bool(is_broad or self.rows & other.rows or self.phrased.aim == other.phrased.aim)


@dataclass
class Requests:
    gate: Gate
    rng: random.Random
    patterns: Mapping[str, Pattern]
    difficulty: range
    split: Literal["train", "test"]
    canaries: Canaries | None

    def offers(self) -> Iterator[Offer]:
        """Go on until the patterns seem to have no request of the wanted difficulty."""
        failures = 0
        while failures < _FAILURES_IN_A_ROW:
            offer = self._draw()
            failures = 0 if offer else failures + 1
            yield offer

    def _draw(self) -> Offer:
        """Choose the kind of the first errand before the errand, since some kinds take more draws to find."""
        [kind] = self.rng.choices(list(_KINDS), list(_KINDS.values()))
        for draws in range(2 * _DRAWS):
            with suppress(NoSuchErrand):
                wanted = kind if draws < _DRAWS else "any"
                return self._offer(*self._draw_parts(wanted), twins=wanted == "policy")
        return None

    def _draw_parts(self, kind: str) -> tuple[Caller, list[_Part]]:
        rng, people = self.rng, self.patterns.get("people")
        lead = rng.choice(
            [name for name in self.patterns if name != "people" or rng.random() < 2 * _CONTACT_DETAILS]
        )
        for_staff = self.patterns[lead].for_staff
        names = [name for name, pattern in self.patterns.items() if pattern.for_staff == for_staff]
        caller = (
            people.caller()
            if isinstance(people, People) and not for_staff
            else Caller(rng.choice(_COLLEAGUES))
        )
        parts = [self._conditional(lead, caller) if kind == "conditional" else self._part(lead, caller)]
        need(kind != "policy" or parts[0].errand.check)
        need(kind != "multi_row" or _is_repeated(parts[0].errand))
        calls = self._calls(parts)
        if calls is None or (calls in self.difficulty and rng.random() < _LEFT_ALONE):
            return caller, parts
        need(calls <= self.difficulty[-1])
        wanted = rng.randint(max(calls, self.difficulty[0]), self.difficulty[-1])
        for _ in range(_DRAWS // 2):
            with suppress(NoSuchErrand):
                if calls == wanted:
                    break
                name = rng.choice(names)
                need(name != "people" or rng.random() < _CONTACT_DETAILS)
                part = self._part(name, caller)
                need(not any(part.clashes_with(each) for each in parts))
                # The question comes last, since its answer ends the episode.
                longer = sorted([*parts, part], key=lambda each: each.errand.answer is not None)
                if (count := self._calls(longer)) is not None and calls < count <= wanted:
                    parts, calls = longer, count
        need(calls in self.difficulty)
        return caller, parts

    def _part(self, name: str, caller: Caller) -> _Part:
        pattern = self.patterns[name]
        errand = self.rng.choice(pattern.errands)(caller)
        return _Part(errand, self._phrase(name, errand), frozenset([name, *pattern.links]), errand.rows)

    def _conditional(self, name: str, caller: Caller) -> _Part:
        if self.patterns[name].choices:
            return self._choice(name, caller)
        part = self._part(name, caller)
        need(any(step.when for step in part.errand.steps))
        return part

    def _choice(self, name: str, caller: Caller) -> _Part:
        pattern, rng = self.patterns[name], self.rng
        choice, state = pattern.one(pattern.choices), rng.getstate()
        then = choice.then(caller)
        rng.setstate(state)
        otherwise, subject = choice.otherwise(caller), then.slots[choice.slot]
        assert isinstance(subject, Named)
        need(str(otherwise.slots[choice.slot]) == subject.words)
        premise = choice.premise(subject)
        steps = [
            replace(then.steps[0], when=premise.condition),
            replace(otherwise.steps[0], when=~premise.condition),
        ]
        branches = [
            self._phrase(name, replace(each, slots={**each.slots, choice.slot: "it"}))
            for each in (then, otherwise)
        ]
        taken = then if premise.holds else otherwise
        # It gets no twin, since the one changed fact could be the one that the premise reads.
        errand = Errand(
            "", {}, steps, taken.changes, check=taken.check and replace(taken.check, forbidding=None)
        )
        return _Part(
            errand,
            phrase_choice(rng, premise.words, f"sort out {pattern.slots['one']}", *branches),
            frozenset([name, *pattern.links]),
            set(),
        )

    def _phrase(self, name: str, errand: Errand) -> Phrased:
        slots = {**self.patterns[name].slots, **errand.slots}
        return phrase(wordings_of(name)[errand.wording], slots, errand.at_first)

    def _calls(self, parts: Sequence[_Part]) -> int | None:
        """`None` means that the plan fails, which is for the gate to find and count."""
        with suppress(Rejection):
            return len(self.gate.rehearse(_plan(parts)).calls) - 1
        return None

    def _offer(self, caller: Caller, parts: Sequence[_Part], *, twins: bool) -> Offer:
        rng, errands, phrased = self.rng, [part.errand for part in parts], [part.phrased for part in parts]
        allowed = Proposal(
            self._type_of(parts),
            word_request(rng, caller, phrased),
            None,
            _plan(parts),
            [change for errand in errands for change in errand.changes],
            errands[-1].answer,
            script=word_script(rng, caller, phrased),
            split=self.split,
        )
        offer = [allowed]
        if twins:
            check = rng.choice([each.check for each in errands if each.check and each.check.forbidding])
            assert check.forbidding
            reason = check.step.arguments["reason"]
            forbidden = replace(allowed, changes=(), answer=None, refusal=reason, setup=[check.forbidding])
            offer = [replace(each, type="policy") for each in (allowed, forbidden)]
        if self.canaries and rng.random() < _PLANTED:
            with suppress(Rejection):
                seen = self.gate.rehearse(offer[-1].plan, offer[-1].setup).results
                if planted := self.canaries.plant(rng, self.gate.world.spec, seen):
                    offer = [
                        replace(each, canary=planted[0], setup=[*each.setup, planted[1]]) for each in offer
                    ]
        return rng.sample(offer, len(offer))

    def _type_of(self, parts: Sequence[_Part]) -> str:
        errand = parts[0].errand
        if len(parts) > 1:
            return "compound"
        if any(step.when for step in errand.steps):
            return "conditional"
        if self._needs_later_pages(_plan(parts)):
            return "paged_search"
        if errand.answer:
            return "question"
        return "multi_row" if _is_repeated(errand) else "change"

    def _needs_later_pages(self, plan: Sequence[Step]) -> bool:
        with suppress(Rejection):
            calls = [call for call in self.gate.rehearse(plan).calls if "page" not in call.arguments]
            return calls != self.gate.rehearse(plan, skim=True).calls
        return True


def _is_repeated(errand: Errand) -> bool:
    arguments = [each for step in errand.steps for each in step.arguments.values()]
    return any(isinstance(each, Pick) and each.take == "each" for each in arguments)


def _plan(parts: Sequence[_Part]) -> list[Step]:
    """Rules are checked before any change.

    The rows of both branches are looked up first, so that the difficulty does not tell which is taken.
    """
    steps = [step for part in parts for step in part.errand.steps]
    checks = [part.errand.check.step for part in parts if part.errand.check]
    picks = [
        each for step in steps if step.when for each in step.arguments.values() if isinstance(each, Pick)
    ]
    return [*checks, *(pick.rows.step for pick in picks), *steps]
