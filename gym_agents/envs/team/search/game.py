"""`TeamSearch-v0`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from gym_agents.core.errors import InvalidAction, require_choice, require_count
from gym_agents.core.game import GameOutcome, TextGame
from gym_agents.core.hashing import derive_rng, is_in_split
from gym_agents.core.seating import find_seat
from gym_agents.envs.team.search import oracle
from gym_agents.envs.team.search.trail import MAX_PLACES, MAX_SCOUTS, PASS, Trail, draw_trail
from gym_agents.envs.team.talk import quoted, spoken


@dataclass(frozen=True, slots=True)
class Level:
    scouts: int
    places: int
    max_characters: int | None
    """`None` means that a message is one of the task's words."""


LEVELS = {"easy": Level(2, 3, None), "medium": Level(3, 5, 200), "hard": Level(5, 8, 40)}


class TeamSearch(TextGame):
    """Every step but the last is talk, and in the last all answer.

    The schedule is fixed, and nobody is told who spoke badly: either would be a way to signal without
    messages. An episode's own attributes are replaced and never changed in place, so forks share them.
    """

    simultaneous = True
    blocking = False
    forks_by_copy = True
    task_type = "team_search"
    task: Trail

    def __init__(
        self,
        *,
        difficulty: Literal["easy", "medium", "hard"] = "medium",
        scouts: int | None = None,
        places: int | None = None,
        messages: bool = True,
        **options: Any,
    ) -> None:
        require_choice("difficulty", difficulty, LEVELS)
        level = LEVELS[difficulty]
        scouts = level.scouts if scouts is None else scouts
        self._places = level.places if places is None else places
        require_count("scouts", scouts, 2, MAX_SCOUTS)
        require_count("places", self._places, 2, MAX_PLACES)
        self.seats = tuple(f"scout_{number}" for number in range(scouts))
        self.difficulty, self.max_turns = difficulty, scouts + 1
        super().__init__(**options)
        self._max_characters, self._delivers = level.max_characters, messages
        self.random_ceiling = 1 / self._places
        message = f"up to {level.max_characters} characters" if level.max_characters else "one word"
        self.instructions = (
            f"Links lead from the key to a place. Each of {scouts} scouts sees some. "
            f"Talk for {self.max_turns - 1} rounds: say {message}, or {PASS}. Then all must name the place."
        )

    def draw(self, seed: int) -> Trail:
        return draw_trail(
            derive_rng("task", self.split, seed),
            len(self.seats),
            self._places,
            lambda layers: is_in_split(self.split, layers),
            shuffled=self.difficulty != "easy",
        )

    def start(self) -> None:
        self._rounds: tuple[Mapping[str, str], ...] = ()
        self._answers: Mapping[str, str] | None = None

    def view(self, seat: str) -> str:
        if self._answers is not None:
            return "The search is over."
        if self._rounds:
            lines = [quoted(speaker, text) for speaker, text in self._heard(seat, self._rounds[-1]).items()]
        else:
            lines = [", ".join(f"{source} -> {target}" for source, target in self._links(seat).items())]
        prompt = "Say:" if self._is_talk else f"Place ({', '.join(self.task.places)}):"
        return "\n".join([*lines, prompt])

    def choices(self, seat: str) -> list[str] | None:
        if not self._is_talk:
            return list(self.task.places)
        if self._max_characters:
            return None
        return [*(word for layer in self.task.layers[1:] for word in layer), PASS]

    def visible_state(self, seat: str) -> object:
        heard = sorted({each for said in self._rounds for each in self._heard(seat, said).items()})
        return repr([self._links(seat), self.task.places, heard, self._is_talk, self._answers is None])

    def act(self, actions: Mapping[str, str]) -> GameOutcome:
        read, invalid = {}, {}
        for seat, action in actions.items():
            text = spoken(action)
            try:
                read[seat] = self._message(seat, text) if self._is_talk else self._place(text)
            except InvalidAction as error:
                invalid[seat] = str(error)
        if self._is_talk:
            self._rounds += ({seat: text for seat, text in read.items() if text},)
            return GameOutcome(invalid=invalid)
        self._answers = read
        is_found = not invalid and set(read.values()) == {self.task.answer}
        return GameOutcome(done=not invalid, success=self.seats if is_found else (), invalid=invalid)

    def oracle(self, seat: str) -> str:
        seat = find_seat(seat, self.seats)
        heard = [text for said in self._rounds for text in self._heard(seat, said).values()]
        decide = oracle.next_message if self._is_talk else oracle.best_place
        return decide(self.task.layers, self._links(seat), heard)

    def noop(self, seat: str) -> str:
        return PASS if self._is_talk else ""

    def measures(self, seat: str) -> dict[str, float]:
        answers = list((self._answers or {}).values())
        return {
            "messages": sum(seat in said for said in self._rounds),
            "agreed": len(answers) == len(self.seats) and len(set(answers)) == 1,
        }

    def fork(self) -> Self:
        return self.shallow_fork()

    @property
    def _is_talk(self) -> bool:
        return len(self._rounds) < self.max_turns - 1

    def _links(self, seat: str) -> dict[str, str]:
        return self.task.links(self.seats.index(seat))

    def _heard(self, seat: str, said: Mapping[str, str]) -> dict[str, str]:
        return {speaker: text for speaker, text in said.items() if speaker != seat and self._delivers}

    def _message(self, seat: str, text: str) -> str:
        """Give what is sent, which is empty for a pass."""
        if self._max_characters and len(text) > self._max_characters:
            raise InvalidAction(f"Not sent: a message may have {self._max_characters} characters.")
        word = text.lower().strip(" .!\"'`*")
        if word in ("", PASS):
            return ""
        if self._max_characters:
            return text
        if word not in (self.choices(seat) or ()):
            raise InvalidAction(f"Not sent: say one word that a link leads to, or {PASS}.")
        return word

    def _place(self, action: str) -> str:
        named = set(oracle.words_of(action)).intersection(self.task.places)
        if len(named) != 1:
            raise InvalidAction(f"Name exactly one of: {', '.join(self.task.places)}.")
        return named.pop()
