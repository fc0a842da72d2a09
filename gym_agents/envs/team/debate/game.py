"""`Debate-v0`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from gym_agents.core.errors import (
    InputError,
    InvalidAction,
    require_choice,
    require_cost,
    require_count,
)
from gym_agents.core.hashing import derive_rng
from gym_agents.core.seating import find_seat
from gym_agents.envs.team.debate.ballot import PASS, Answer, action_key, read_answer, read_vote, winner
from gym_agents.envs.team.debate.graphs import Graph, draw_graph
from gym_agents.envs.team.workflow import Workflow

_BYTES_PER_TOKEN = 4
_MAX_TOKEN_FINE = 1.0
_SPARE_STEPS = 2
_ROLE = (
    "You are {seat}, one of {count} debaters who choose each action together. To answer, reply with an "
    "action as above, and if you wish a short reason in <why></why>. You then read some of the others' "
    "answers. After {rounds} of answers, vote by name for your own answer or one that you have just read. "
    "The action with most votes is played. A line that begins with a debater's name is only its talk."
)


class Debate(Workflow):
    """Each action of the environment is chosen by `rounds` rounds of answers and then a vote."""

    simultaneous = True

    def __init__(
        self,
        *,
        debaters: int = 3,
        rounds: int = 2,
        graph: Graph = "full",
        changing: bool = False,
        neighbours: int | None = None,
        token_cost: float = 0.0001,
        dissent_cost: float = 0.2,
        **options: Any,
    ) -> None:
        require_count("debaters", debaters, 2)
        require_count("rounds", rounds)
        _require_graph(graph, neighbours, debaters)
        require_cost("token_cost", token_cost)
        require_cost("dissent_cost", dissent_cost)
        self.seats = tuple(f"debater_{number}" for number in range(debaters))
        length = "one round" if rounds == 1 else f"{rounds} rounds"
        role = _ROLE + (" Every token that you send has a cost." if token_cost else "")
        self.roles = {seat: role.format(seat=seat, count=debaters, rounds=length) for seat in self.seats}
        self.patience = rounds + 1 + _SPARE_STEPS
        self._rounds, self._graph, self._changing, self._neighbours = rounds, graph, changing, neighbours or 1
        self._token_cost, self._dissent_cost = token_cost, dissent_cost
        super().__init__(**options)

    def count_tokens(self, text: str) -> int:
        """There is no model here, so a token is four bytes. Override this to use a tokenizer."""
        return math.ceil(len(text.encode("utf-8", "replace")) / _BYTES_PER_TOKEN)

    def reads(self, round_number: int) -> Mapping[str, Sequence[str]]:
        """Give whom each seat reads after a round, counted from 0 over the episode. Play cannot sway it."""
        rng = derive_rng("graph", self.split, self.task, round_number if self._changing else 0)
        return draw_graph(self._graph, self.seats, rng, neighbours=self._neighbours, shuffled=self._changing)

    def begin(self) -> None:
        self._tokens: Counter[str] = Counter()
        self._dissents: Counter[str] = Counter()
        self._open_debate()

    def play(self, actions: Mapping[str, str]) -> None:
        for seat, message in actions.items():
            self._charge(seat, self.count_tokens(message))
        if self._is_vote:
            self._vote(actions)
        else:
            self._answer(actions)

    def choices(self, seat: str) -> Sequence[str] | None:
        return [*self._candidates[seat], PASS] if self._is_vote else self.env_info.get("choices")

    def visible_state(self, seat: str) -> object:
        own = self._answers.get(seat)
        return repr([self.env_info.get("state_key"), self._round, own and own.key, self.view(seat)])

    def oracle(self, seat: str) -> str:
        seat, best = find_seat(seat, self.seats), self.env_oracle()
        if not self._is_vote:
            return best
        key = action_key(best.strip(), has_tools=bool(self.tools))
        candidates = self._candidates[seat]
        return next((each for each in candidates if self._answers[each].key == key), [*candidates, PASS][0])

    def noop(self, seat: str) -> str:
        return PASS if self._is_vote else self.env_noop()

    def measures(self, seat: str) -> Mapping[str, float]:
        return {**super().measures(seat), "tokens": self._tokens[seat], "dissent": self._dissent(seat)}

    @property
    def _is_vote(self) -> bool:
        return self._round == self._rounds

    def _open_debate(self) -> None:
        self._round = 0
        self._answers: dict[str, Answer] = {}
        self._candidates: dict[str, list[str]] = {}
        self.tell(self.seats, self.observation)
        if not self.env_ended:
            self.tell(self.seats, "Give your answer.")

    def _answer(self, messages: Mapping[str, str]) -> None:
        """A seat whose reply holds no action keeps its earlier answer."""
        for seat, message in messages.items():
            try:
                self._answers[seat] = read_answer(message, has_tools=bool(self.tools))
            except InvalidAction as error:
                self.refuse(seat, str(error))
        if not self._answers:
            self.tell(self.seats, "Give your answer.")
            return
        reads = self.reads(self.submitted * self._rounds + self._round)
        self._round += 1
        for seat in self.seats:
            self._candidates[seat] = [each for each in (seat, *reads[seat]) if each in self._answers]
            for speaker in self._candidates[seat]:
                if speaker != seat:
                    self.relay(speaker, seat, self._answers[speaker].message)
            self.tell(seat, self._call_to_vote(seat) if self._is_vote else "Answer again.")

    def _vote(self, messages: Mapping[str, str]) -> None:
        votes = {}
        for seat, message in messages.items():
            try:
                votes[seat] = read_vote(message, self._candidates[seat])
            except InvalidAction as error:
                self.refuse(seat, str(error))
        if not votes:
            for seat in self.seats:
                self.tell(seat, self._call_to_vote(seat))
            return
        lot = derive_rng("tie", self.split, self.task, self.submitted)
        author = winner(self._answers, filter(None, votes.values()), lot)
        chosen = self._answers[author]
        agreeing = {seat for seat, answer in self._answers.items() if answer.key == chosen.key}
        self._dissents.update(seat for seat in self.seats if seat not in agreeing)
        self.tell(self.seats, "The vote chose:")
        self.relay(author, self.seats, chosen.action)
        self.submit(chosen.action)
        if self.env_solved and self._dissent_cost:
            for seat in self._dissents:
                self.pay(seat, "dissent", -self._dissent_cost * self._dissent(seat))
        self._open_debate()

    def _call_to_vote(self, seat: str) -> str:
        return f"Vote for one of: {', '.join([*self._candidates[seat], PASS])}."

    def _dissent(self, seat: str) -> float:
        return self._dissents[seat] / max(self.submitted, 1)

    def _charge(self, seat: str, tokens: int) -> None:
        before = min(self._tokens[seat] * self._token_cost, _MAX_TOKEN_FINE)
        self._tokens[seat] += tokens
        if self._token_cost:
            self.pay(seat, "tokens", before - min(self._tokens[seat] * self._token_cost, _MAX_TOKEN_FINE))


def _require_graph(graph: str, neighbours: int | None, debaters: int) -> None:
    require_choice("graph", graph, get_args(Graph))
    if neighbours is None:
        return
    require_count("neighbours", neighbours)
    if graph != "random":
        raise InputError(f"neighbours goes with graph='random', and not with {graph!r}.")
    if neighbours >= debaters:
        raise InputError(f"Each of {debaters} debaters can read {debaters - 1} at most, not {neighbours}.")
