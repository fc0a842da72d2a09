"""What the customer wants and has told so far, and the script that replies from that."""

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from gym_agents.core.hashing import derive_rng
from gym_agents.envs.toolworld.dialogue.moves import Prompt, Response
from gym_agents.envs.toolworld.dialogue.personas import Persona
from gym_agents.envs.toolworld.dialogue.questions import asks, asks_for_more, facts_asked
from gym_agents.worlds.script import Script

_GREETS = re.compile(r"(hi|hello|hey|dear|good \w+)\b", re.IGNORECASE)
_CORRECTIONS = (
    "Wait, I've changed my mind.",
    "Actually, no. I've thought again.",
    "Sorry, I need to change that.",
)
_NOT_YET = ("Not yet, you don't have all the details.", "No, hold on, I haven't told you everything.")
_HESITATION = (
    "Don't do it yet, I want to check my papers first. All right, I have them. Ask me to confirm again."
)
_HOW_TO_CONFIRM = "If you are going to change something, send me the confirmation first."


@dataclass(frozen=True, slots=True)
class Customer:
    """Facts are known by their place in the script."""

    script: Script
    persona: Persona
    seed: int
    wavering: frozenset[int]
    """The facts of which it still wants the `at_first` form."""
    to_correct: frozenset[int] = frozenset()
    """The facts about which it has just changed its mind, and must say so."""
    told: frozenset[int] = frozenset()
    """The facts that it has said word for word."""
    replies: int = 0
    evaded: int = 0
    """How many questions in a row got no new fact."""
    has_seen_calls: bool = False
    improvises: bool = False
    """It has left the script, as a model does, so it may have told any fact in its own words."""

    @classmethod
    def meet(cls, script: Script, persona: Persona, rng: random.Random) -> Self:
        changeable = [index for index, fact in enumerate(script.facts) if fact.at_first]
        wavering = rng.sample(changeable, min(len(changeable), persona.changes))
        return cls(script, persona, rng.getrandbits(63), frozenset(wavering))

    @property
    def untold(self) -> list[int]:
        return [index for index in range(len(self.script.facts)) if index not in self.told]

    @property
    def may_accept(self) -> bool:
        """A yes counts only once the wish is final, whoever is in the seat."""
        return not (self.wavering or self.to_correct)

    def wish(self, index: int) -> str:
        fact = self.script.facts[index]
        return (fact.at_first if fact.at_first and index in self.wavering else fact.text).strip()

    def reconsidered(self) -> Self:
        """Change its mind about the first wishes that the agent may have heard."""
        changed = self.wavering if self.improvises else self.wavering & self.told
        return replace(self, wavering=self.wavering - changed, to_correct=changed, told=self.told - changed)

    def corrections(self) -> str:
        facts = self.script.facts
        return " ".join(
            f"Earlier I said: {facts[index].at_first} Forget that. {self.wish(index)}"
            for index in sorted(self.to_correct)
        )

    def after(self, prompt: Prompt, response: Response) -> Self:
        told = self.told | {index for index in self.untold if self.wish(index) in response.text}
        is_evasion = prompt.kind == "talk" and asks(prompt.text)
        return replace(
            self,
            told=told,
            to_correct=frozenset(),
            replies=self.replies + 1,
            evaded=self.evaded + is_evasion if told == self.told else 0,
            has_seen_calls=self.has_seen_calls or bool(prompt.calls),
            improvises=self.improvises or response != self.respond(prompt),
        )

    def respond(self, prompt: Prompt) -> Response:
        """Reply as the script does. It never judges the calls, so its yes tells nothing of the solution."""
        rng = derive_rng(self.seed, self.replies)
        if prompt.kind == "opening":
            greeting = "" if _GREETS.match(self.script.opening) else rng.choice(self.persona.greetings)
            return Response(f"{greeting} {self.script.opening}".strip())
        if self.to_correct:
            text = f"{rng.choice(_CORRECTIONS)} {self.corrections()}"
            return Response(text, False if prompt.kind == "confirmation" else None)
        if prompt.kind != "confirmation":
            return Response(self._answer(prompt.text, rng))
        if self.untold:
            return Response(f"{rng.choice(_NOT_YET)} {self._say(self.untold[:1])}", False)
        if self.persona.hesitates and prompt.calls and not self.has_seen_calls:
            return Response(_HESITATION, False)
        return Response(accepts=True)

    def _answer(self, message: str, rng: random.Random) -> str:
        persona, untold = self.persona, self.untold
        asked = self._asked_for(message)
        wanted = [index for index in asked if index in untold][: persona.most_answers]
        if wanted:
            extra = [index for index in untold if index not in wanted][: persona.volunteers]
            return self._say(wanted) + (f" {rng.choice(persona.adding)} {self._say(extra)}" if extra else "")
        again = self._say(asked[: persona.most_answers])
        if not asks(message):
            return again or rng.choice(persona.waiting)
        if not untold:
            # "Anything else?" mostly comes after the work, when this would make the agent do it twice.
            hint = "" if asks_for_more(message) else _HOW_TO_CONFIRM
            return f"{again} {rng.choice(persona.finished)} {hint}".strip()
        # A question that the cues miss must not hold the agent up for good.
        if asks_for_more(message) or self.evaded >= max(persona.evasions, bool(again)):
            return f"{again} {rng.choice(persona.adding)} {self._say(untold[:1])}".strip()
        return again or rng.choice(persona.puzzled)

    def _asked_for(self, message: str) -> list[int]:
        """It goes by its present wishes, so that a question cannot sound out a later one."""
        facts = enumerate(self.script.facts)
        wishes = [fact.model_copy(update={"text": self.wish(index)}) for index, fact in facts]
        return facts_asked(message, wishes, self.told)

    def _say(self, indices: Iterable[int]) -> str:
        return " ".join(map(self.wish, indices))
