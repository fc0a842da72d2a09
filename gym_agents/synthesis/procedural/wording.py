"""Puts errands into words: as one written request, and as a script for a conversation."""

import functools
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources

from gym_agents.core.schema import Strict, parse_yaml, validate
from gym_agents.synthesis.english import capitalised, joined
from gym_agents.synthesis.procedural.errands import Caller
from gym_agents.worlds.script import Fact, Script

_ASKING = ("Please {}.", "Could you {}?", "I'd like you to {}.", "Can you please {}?", "I need you to {}.")
_ASKING_MORE = ("Also, please {}.", "Could you also {}?", "While you're at it, {}.", "And please {}.")
_LINKS = ("Also, {}", "One more thing: {}", "On another note, {}", "Separately, {}")
_CLOSINGS = ("", "", " Thanks!", " Thank you.", " Many thanks.")
_OPENINGS = ("Hi, I'd like to {}.", "Hello, I need to {}.", "Hi there. I'm hoping to {}.")
_COLLEAGUE_OPENING = "Hi, this is the back office. I need to {}."
_FILLER = re.compile(
    "a|about|and|are|asking|at|be|for|from|goes|have|how|in|is|it|of|on|should|the|to|up|want|was|were|what|"
    "which|will|you|your"
)
_BRANCHES = re.compile(r"\bif\b", re.IGNORECASE)
_KEEPS_CAPITAL = re.compile(r"I\b|\w+ [A-Z]\w+( is| has| will)\b")


class Wording(Strict):
    do: tuple[str, ...] = ()
    """Commands with no capital or full stop, which can be set into other sentences."""
    say: tuple[str, ...]
    """Whole sentences."""
    aim: str
    """Completes "I'd like to ...", and holds the details back."""
    facts: dict[str, str]
    """The details, each under what completes "Could you tell me ...?"."""


@dataclass(frozen=True, slots=True)
class Phrased:
    """One errand, with its slots filled in."""

    commands: Sequence[str]
    sentences: Sequence[str]
    aim: str
    facts: Sequence[Fact]


@functools.cache
def wordings_of(pattern: str) -> dict[str, Wording]:
    file = resources.files(__package__).joinpath("patterns", f"{pattern}.yaml")
    return {
        key: validate(Wording, data, file) for key, data in parse_yaml(file.read_text("utf-8"), file).items()
    }


def phrase(wording: Wording, slots: Mapping[str, object], at_first: Mapping[str, object]) -> Phrased:
    facts = []
    for question, sentence in wording.facts.items():
        cue, text = question.format_map(slots), sentence.format_map(slots)
        earlier = sentence.format_map({**slots, **at_first})
        words = dict.fromkeys(word for word in re.findall(r"\w+", cue) if not _FILLER.fullmatch(word))
        facts.append(Fact(text=text, cues=(cue, *words), at_first=None if earlier == text else earlier))
    commands, sentences = ([each.format_map(slots) for each in forms] for forms in (wording.do, wording.say))
    return Phrased(commands, sentences, wording.aim.format_map(slots), facts)


def phrase_choice(rng: random.Random, premise: str, aim: str, then: Phrased, otherwise: Phrased) -> Phrased:
    """Word two errands of which a premise picks one."""
    first, second = rng.choice(then.commands), rng.choice(otherwise.commands)
    sentences = [
        f"If {premise}, please {first}. Otherwise, {second}.",
        f"Please check whether {premise}. If so, {first}. If not, {second}.",
    ]
    cues = (
        "what you want checked, and what should follow",
        "check",
        "checked",
        "condition",
        "depends",
        "follow",
    )
    return Phrased((), sentences, aim, [Fact(text=sentences[1], cues=cues)])


def word_request(rng: random.Random, caller: Caller, errands: Sequence[Phrased]) -> str:
    if len(errands) > 2 and rng.random() < 0.4:
        lines = [
            f"- {capitalised(rng.choice(each.commands))}."
            if each.commands
            else f"- {rng.choice(each.sentences)}"
            for each in errands
        ]
        return "\n".join([f"{caller.introduction} I have a few things for you:".strip(), *lines])
    parts, frames, links = [caller.introduction], rng.sample(_ASKING_MORE, 4), rng.sample(_LINKS, 4)
    for place, each in enumerate(errands):
        # After "Otherwise, ...", a plain "and" would read as part of that branch.
        follows_a_choice = place > 0 and bool(_BRANCHES.search(parts[-1]))
        if each.commands and follows_a_choice:
            parts.append(f"Either way, please also {rng.choice(each.commands)}.")
        elif each.commands and rng.random() < 0.55:
            frame = frames[place % len(frames)] if place else rng.choice(_ASKING)
            parts.append(frame.format(rng.choice(each.commands)))
        else:
            sentence = rng.choice(each.sentences)
            running_on = sentence if _KEEPS_CAPITAL.match(sentence) else sentence[0].lower() + sentence[1:]
            link = "Separately, {}" if follows_a_choice else links[place % len(links)]
            parts.append(link.format(running_on) if place else sentence)
    return " ".join(parts).strip() + rng.choice(_CLOSINGS)


def word_script(rng: random.Random, caller: Caller, errands: Sequence[Phrased]) -> Script:
    frame = rng.choice(_OPENINGS) if caller.identity else _COLLEAGUE_OPENING
    opening = frame.format(joined([each.aim for each in errands]))
    identity = [caller.identity] if caller.identity else []
    return Script(opening=opening, facts=(*identity, *(fact for each in errands for fact in each.facts)))
