"""Plays one episode's replies through the rollout loop, and finds where the record first differs."""

import json
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gym_agents.agents.protocol import Aside, Reply, View
from gym_agents.benchmarks.rescoring.claims import Mismatch, as_stored, mismatches
from gym_agents.core.episode import Ending, Episode, Task, Turn
from gym_agents.core.errors import ReplayError
from gym_agents.core.match import Match
from gym_agents.rollout.job import Job
from gym_agents.rollout.loop import Rollout
from gym_agents.rollout.station import Station

_OPPONENT = "opponent_replies"
_PLAYER = "record"


@dataclass(frozen=True, slots=True)
class Terms:
    """What a run's settings say about how an episode was played."""

    scripted: Collection[str]
    """The seats that were to follow their scripts."""
    may_stop_early: bool


@dataclass(frozen=True, slots=True)
class Replayed:
    mismatch: Mismatch | None
    compared_text: bool
    """False where the environment does not promise to repeat its observations."""


@dataclass(slots=True)
class _Record:
    """An agent that says what was recorded."""

    moves: dict[str, list[Turn]] = field(default_factory=dict)
    scripted: Collection[str] = ()
    scripts: dict[tuple[int, str], str] = field(default_factory=dict)
    """What the scripts would have said, by step and seat."""

    async def act(self, view: View) -> Reply:
        *asides, move = self.moves[view.seat]
        if view.seat in self.scripted:
            self.scripts[move.step, view.seat] = await view.script()
        calls = [Aside(aside.observation, Reply(aside.reply)) for aside in asides]
        return Reply(move.reply, asides=calls)

    async def close(self) -> None:
        """There is nothing to release."""


class Replayer:
    """Keeps one environment from episode to episode."""

    def __init__(self) -> None:
        self._station = Station()
        self._opponent_replies: deque[str] = deque()

    async def replay(self, episode: Episode, task: Task, terms: Terms) -> Replayed:
        """`task` is the episode's own, with its paths as they are here."""
        match = await self._station.match_for(self._with_opponent(episode, task))
        players = dict.fromkeys(match.seats, _PLAYER)
        rollout = Rollout(
            Job(task, episode.group, episode.attempt, players=players), match, self._station.host
        )
        await rollout.start()
        repeats = _repeats(match)
        record = _Record(scripted=terms.scripted if repeats else ())
        parting = await _play(rollout, episode.turns, record)
        again = rollout.episode()
        if not rollout.ended:
            made = await self._station.host.run(match.artifacts)
            seats = {name: replace(seat, artifacts=made.get(name, {})) for name, seat in again.seats.items()}
            again = replace(again, seats=seats)
        was_cut = episode.ending is Ending.TRUNCATED and terms.may_stop_early
        if rollout.ended:
            ending = again.ending.value
        elif was_cut or episode.ending is Ending.OVERFLOW:
            ending = episode.ending.value
        else:
            ending = "not over"
        found = [
            *_before_play(episode, again, repeats),
            *_in_turns(episode, again, record, repeats, whole=parting is None),
            *([parting] if parting else ()),
            *mismatches("ending", episode.ending.value, ending),
            *_after_play(episode, again, repeats),
        ]
        return Replayed(found[0] if found else None, repeats)

    async def close(self) -> None:
        await self._station.close()

    def _with_opponent(self, episode: Episode, task: Task) -> Task:
        if not had_opponent_function(task):
            return task
        artifacts = [seat.artifacts for seat in episode.seats.values()]
        self._opponent_replies = deque(json.loads(artifacts[0].get(_OPPONENT, "[]")))
        return replace(task, options={**task.options, "opponent": self._opponent})

    def _opponent(self, observation: str, info: object) -> str:
        if not self._opponent_replies:
            raise ReplayError("The opponent is to move, and the record has no further reply of it.")
        return self._opponent_replies.popleft()


def had_opponent_function(task: Task) -> bool:
    """Such an opponent is stored as its description, and its replies as an artifact."""
    return str(task.options.get("opponent", "")).startswith(("<", "functools."))


def _repeats(match: Match) -> bool:
    return bool(match.declared("repeatable", True) and match.declared("repeats_observations", True))


async def _play(rollout: Rollout, turns: Sequence[Turn], record: _Record) -> Mismatch | None:
    """Go on for as long as the record's moves are those that the environment awaits."""
    steps: dict[int, dict[str, list[Turn]]] = defaultdict(lambda: defaultdict(list))
    for turn in turns:
        steps[turn.step][turn.seat].append(turn)
    for record.moves in steps.values():
        movers = sorted(seat for seat, own in record.moves.items() if own[-1].action is not None)
        awaited = [] if rollout.ended else sorted(rollout.match.movers)
        if movers != awaited or not movers:
            expected = f"a move of {', '.join(awaited)}" if awaited else "the episode is over"
            recorded = f"a move of {', '.join(movers)}" if movers else "no move"
            return Mismatch(f"turns[{len(rollout.turns)}]", recorded, expected)
        await rollout.advance({_PLAYER: record})
    return None


def _differing(prefix: str, recorded: Any, found: Any, names: Sequence[str]) -> Iterator[Mismatch]:
    for name in names:
        ours, theirs = getattr(recorded, name), getattr(found, name)
        if ours != theirs:
            yield from mismatches(prefix + name, ours, as_stored(theirs))


def _before_play(episode: Episode, again: Episode, repeats: bool) -> Iterator[Mismatch]:
    yield from _differing("", episode, again, ("task_id", "task_type", "difficulty"))
    yield from mismatches("seats", sorted(episode.seats), sorted(again.seats))
    names = ("supporting", "instructions", "tools") if repeats else ("supporting",)
    for name in filter(again.seats.__contains__, episode.seats):
        yield from _differing(f"seats.{name}.", episode.seats[name], again.seats[name], names)


def _in_turns(
    episode: Episode, again: Episode, record: _Record, repeats: bool, *, whole: bool
) -> Iterator[Mismatch]:
    """A later move may release a reward, so rewards are compared only if every move was played."""
    seen = ("observation", "state_key") if repeats else ()
    done = ("action", *(("valid",) if repeats else ()), *(("rewards",) if whole else ()))
    for index, (turn, replayed) in enumerate(zip(episode.turns, again.turns, strict=False)):
        prefix = f"turns[{index}]."
        yield from _differing(prefix, turn, replayed, ("seat", "step", *seen))
        if turn.action is not None and (script := record.scripts.get((turn.step, turn.seat))) is not None:
            yield from mismatches(f"{prefix}reply (of a script)", turn.reply, script)
        yield from _differing(prefix, turn, replayed, done)
    if whole:
        yield from mismatches("the number of turns", len(episode.turns), len(again.turns))


def _after_play(episode: Episode, again: Episode, repeats: bool) -> Iterator[Mismatch]:
    names = ("rewards", "success", *(("final_observation", "measures", "artifacts") if repeats else ()))
    for name in filter(again.seats.__contains__, episode.seats):
        yield from _differing(f"seats.{name}.", episode.seats[name], again.seats[name], names)
