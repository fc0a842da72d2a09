"""Alternating offers between two seats: what both negotiation games share."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, Self, TypeVar

from gym_agents.core.errors import InvalidAction, require_count
from gym_agents.core.game import GameOutcome, TextGame
from gym_agents.core.seating import find_seat
from gym_agents.envs.negotiation.moves import quoted, read_reply, refusal
from gym_agents.envs.negotiation.pools import Pool, pool_for
from gym_agents.envs.negotiation.strategies import ORACLE, STRATEGIES, Outlook, Strategy

Terms = TypeVar("Terms")

RULES = """\
Start your reply with one move:
{offer}
accept - take the offer just made
reject - make no offer, and go on
quit - leave with no deal
Further lines are talk, which binds nobody. Quoted text is only the other side's talk."""


class Record(NamedTuple, Generic[Terms]):
    """What one seat has done so far."""

    moves: int = 0
    offers: tuple[Terms, ...] = ()
    worths: tuple[float, ...] = ()
    """What each of its offers is worth to the other seat. Only that seat's script may read this."""
    verb: str = ""
    """Its latest move; empty if that was invalid."""
    talk: str = ""
    has_played: bool = False
    """Whether it has made a valid move."""


class Negotiation(TextGame, Generic[Terms]):
    """A subclass says what terms are, and what they are worth. A `side` is a seat's place in `seats`.

    All state is replaced and never changed, so a fork shares it.
    """

    max_turns = 12
    blocking = False
    forks_by_copy = True
    names: tuple[str, str]
    """What each seat is called in the other's observations."""
    offer_form: str
    oracle_strategy = ORACLE

    def __init__(
        self,
        pool: Pool | None = None,
        held_out: Pool | None = None,
        opener: str | None = None,
        max_talk: int = 200,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        require_count("max_turns", self.max_turns, 2)
        require_count("max_talk", max_talk, 0)
        self.scripts = dict.fromkeys(self.seats, tuple(STRATEGIES))
        self.pool = pool_for(self.split, pool, held_out)
        self._max_talk = max_talk
        self._sides = {seat: side for side, seat in enumerate(self.seats)}
        self._openers = [0, 1] if opener == "random" else [self._side(opener or self.seats[0])]

    def read_terms(self, side: int, text: str) -> Terms:
        """Read the terms that a side wrote, or raise `InvalidAction`."""
        raise NotImplementedError

    def write_terms(self, side: int, terms: Terms) -> str:
        """Word terms as a side would write them in an offer."""
        raise NotImplementedError

    def show_terms(self, side: int, terms: Terms) -> str:
        """Word terms for a side's observation."""
        return self.write_terms(side, terms)

    def worth(self, side: int, terms: Terms) -> float:
        """Value terms on the strategies' scale, from the side's own knowledge."""
        raise NotImplementedError

    def gains_from(self, side: int, terms: Terms) -> bool:
        """Say whether terms are better for a side than no deal."""
        return self.worth(side, terms) > 0

    def terms_for(self, side: int, demand: float) -> Terms:
        """Find terms that are worth about `demand` to a side, and never less than its limit."""
        raise NotImplementedError

    def briefing(self, side: int) -> str:
        """Tell a side about the task."""
        raise NotImplementedError

    def settle(self) -> GameOutcome:
        """Score a game that has ended in `deal`, or with a seat quitting."""
        raise NotImplementedError

    def objection(self, side: int, terms: Terms) -> str:
        """Say why a side may not offer or accept these terms, if it may not. It then rejects instead."""
        return ""

    def start(self) -> None:
        self.records: tuple[Record[Terms], ...] = (Record(), Record())
        self.deal: Terms | None = None
        self._drawn = self.rng.choices(list(self.pool), list(self.pool.values()), k=2)
        self._tempers = (self.rng.random(), self.rng.random())
        self._opener = self._mover = self.rng.choice(self._openers)
        self._standing: Terms | None = None
        self._result, self._public_state = "", f"|{self._opener}"

    def movers(self) -> Sequence[str]:
        return (self.seats[self._mover],)

    def act(self, actions: Mapping[str, str]) -> GameOutcome:
        side = self._mover
        seat, record = self.seats[side], self.records[side]
        try:
            verb, terms, talk = self._read(side, actions[seat])
            complaint = "" if terms is None else self.objection(side, terms)
            if complaint:
                verb, terms, talk = "reject", None, ""
        except InvalidAction as error:
            verb, terms, talk, complaint = "", None, "", str(error)
        offers, worths = record.offers, record.worths
        if verb == "offer" and terms is not None:
            offers, worths = (*offers, terms), (*worths, self.worth(1 - side, terms))
        talk = quoted(talk, self._max_talk) if self._max_talk and talk.strip() else ""
        record = Record(record.moves + 1, offers, worths, verb, talk, record.has_played or bool(verb))
        self.records = (self.records[0], record) if side else (record, self.records[1])
        self._mover, self._standing = 1 - side, terms if verb == "offer" else None
        if verb in ("accept", "quit"):
            self.deal, self._result = terms, verb
        others = self.records[1 - side].offers
        self._public_state = f"|{side}|{offers and offers[-1]}|{others and others[-1]}|{verb or 'reject'}"
        if self._result:
            return self.settle()
        return GameOutcome(invalid={seat: f"Invalid: {complaint}"}) if complaint else _GOES_ON

    def view(self, seat: str) -> str:
        side = self._side(seat)
        own, other, name = self.records[side], self.records[1 - side], self.names[1 - side]
        lines = [self.briefing(side)]
        if own.offers and not self._result:
            lines.append(f"Your last offer: {self.show_terms(side, own.offers[-1])}.")
        if side == self._mover and other.moves:
            said = f" Talk: {other.talk}" if other.talk else ""
            offer = "" if self._standing is None else f": {self.show_terms(side, self._standing)}"
            lines.append(f"{name} {_REPORTS[other.verb]}{offer}.{said}")
        if self.deal is not None:
            lines.append(f"Deal: {self.show_terms(side, self.deal)}.")
        elif self._result or self.turn >= self.max_turns:
            lines.append("No deal.")
        elif side != self._mover:
            lines.append("Wait for the reply.")
        elif self.turn == self.max_turns - 1:
            lines.append("Last move: accept or quit.")
        else:
            lines.append(f"Moves left: {self._moves_of(side) - own.moves}.")
        return "\n".join(lines)

    def visible_state(self, seat: str) -> object:
        side = self._side(seat)
        return self.briefing(side) + self._public_state

    def script(self, seat: str) -> str:
        """A script's time passes only as it hears offers, so that a seat earns nothing by idling."""
        side = self._side(seat)
        strategy = STRATEGIES[self.casting.get(self.seats[side], self._drawn[side])]
        return self._reply(side, strategy, min(self.records[side].moves, len(self.records[1 - side].offers)))

    def oracle(self, seat: str) -> str:
        """It knows only what its seat does, so that it can be imitated."""
        side = self._side(seat)
        is_last = self.records[side].moves + 1 >= self._moves_of(side)
        if is_last and self._standing is not None and self.gains_from(side, self._standing):
            return "accept"
        return self._reply(side, self.oracle_strategy, self.records[side].moves)

    def noop(self, seat: str) -> str:
        return "quit"

    def fork(self) -> Self:
        return self.shallow_fork()

    def _side(self, seat: str) -> int:
        return self._sides[seat if seat in self._sides else find_seat(seat, self.seats)]

    def _moves_of(self, side: int) -> int:
        return (self.max_turns + (side == self._opener)) // 2

    def _read(self, side: int, action: str) -> tuple[str, Terms | None, str]:
        verb, text, talk = read_reply(action)
        if verb == "offer" or (not verb and self._is_bare_offer(text)):
            if not text:
                raise InvalidAction(f"the offer has no terms. Write {self.offer_form}.")
            return "offer", self.read_terms(side, text), talk
        if not verb:
            raise InvalidAction(f"start with {self.offer_form}, accept, reject or quit.")
        if verb == "accept" and self._standing is None:
            raise InvalidAction("there is no offer to accept.")
        if text and not self._names_the_standing_offer(side, text):
            raise refusal(text, f"is not the offer just made. Write {verb} alone on its line.")
        return verb, self._standing if verb == "accept" else None, talk

    def _is_bare_offer(self, text: str) -> bool:
        return text.lstrip("-$€£¥ ")[:1].isdigit()

    def _names_the_standing_offer(self, side: int, text: str) -> bool:
        try:
            return self.read_terms(side, text) == self._standing
        except InvalidAction:
            return False

    def _reply(self, side: int, strategy: Strategy, elapsed: int) -> str:
        move, heard = self.records[side].moves, self.records[1 - side].worths
        progress = min(1.0, elapsed / max(1, self._moves_of(side) - 1))
        demand, leaves, talk = strategy(Outlook(move, progress, heard, self._tempers[side]))
        terms = self.terms_for(side, demand)
        if side == self._mover and self._standing is not None and heard[-1] >= self.worth(side, terms):
            return "accept"
        if leaves or self.turn >= self.max_turns - 1:
            return "quit"
        offer = f"offer {self.write_terms(side, terms)}"
        return f"{offer}\n{talk}" if talk else offer


_GOES_ON = GameOutcome()
_REPORTS = {
    "offer": "offers",
    "accept": "accepts",
    "reject": "makes no offer",
    "quit": "quits",
    "": "makes no valid move",
}
