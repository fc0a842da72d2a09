"""How the episodes of one task come about.

A plan is a generator. It yields jobs, is sent those of their episodes that can be learnt from, and in the end
returns the episodes to learn from. Its chances come from the group's name, so a resumed run plans alike.
"""

import itertools
import random
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import TypeVar

from gym_agents.core.episode import SOLO_SEAT, Episode
from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.hashing import derive_rng
from gym_agents.core.importing import blamed, load
from gym_agents.experience.trials import play_trials
from gym_agents.rollout.counterfactual import start_of_step
from gym_agents.rollout.job import Change, Job
from gym_agents.rollout.players import learners_of, learns
from gym_agents.trainers import settings
from gym_agents.trainers.choice import choice_task, same_action
from gym_agents.trainers.stages import Reinforcement, Sampled, Stage

Planning = Generator[list[Job], list[Episode], list[Episode]]
Item = TypeVar("Item")

EXPERT = "oracle"
_RETRY_TURNS = ("random", "first_invalid")


def plan(job: Job, stage: Stage) -> Planning:
    """Plan the group whose first job is `job`."""
    size = stage.group_size if isinstance(stage, Sampled) else 1
    how = stage.rollout if isinstance(stage, Reinforcement) else settings.Independent()
    rng, attempts = derive_rng("plan", job.seed, job.group), itertools.count(size)
    if isinstance(how, settings.Choice):
        return (yield from _choices(job, how, size, rng))
    firsts = [replace(job, attempt=attempt) for attempt in range(size)]
    if isinstance(stage, Reinforcement) and stage.trials:
        trials = yield from play_trials(firsts, stage.trials.episodes, learners_of)
        return [trial.joined() for trial in trials]
    roots = yield firsts
    match how:
        case settings.Tree():
            return (yield from _trees(job, roots, how, attempts, rng))
        case settings.JointTree():
            for step in range(1, how.depth):
                forks = [
                    (each, turn) for each in roots for turn in _starts(each) if each.turns[turn].step == step
                ]
                roots += yield [_fork(job, attempts, *fork) for fork in forks for _ in range(size - 1)]
        case settings.Retry():
            failed = [(each, _retry_turn(each, how.turn, rng)) for each in roots if not _succeeded(each)]
            forks = [(each, start_of_step(each, turn)) for each, turn in failed if turn is not None]
            roots += yield [_fork(job, attempts, *fork) for fork in forks for _ in range(how.attempts)]
        case settings.Counterfactual():
            moves = [(each, turn) for each in roots for turn in _some(_own_moves(each), how.turns, rng)]
            roots += yield [_redraw(job, attempts, *move) for move in moves for _ in range(how.samples)]
        case settings.Muted():
            seats = [seat for seat, player in job.players.items() if learns(player)]
            muted = [(each, Change(seat, muted=True)) for each in roots for seat in seats]
            roots += yield [_fork(job, attempts, each, 0, change) for each, change in muted]
    return roots


def require_plan(stage: Stage) -> None:
    turn = stage.rollout.turn if isinstance(stage, Reinforcement) and stage.rollout.name == "retry" else 0
    if isinstance(turn, str) and turn not in _RETRY_TURNS:
        if ":" not in turn:
            raise InputError(unknown_name("rollout.turn", turn, [*_RETRY_TURNS, "file.py:function"]))
        load(turn)


def _trees(
    job: Job, roots: list[Episode], how: settings.Tree, attempts: Iterator[int], rng: random.Random
) -> Planning:
    """Tree-GRPO: fork each tree at nodes drawn evenly from its root and its inner turns."""
    trees = [[root] for root in roots]
    for _ in range(how.rounds):
        jobs = []
        for tree in trees:
            inner = [
                (each, turn) for each in tree for turn in _starts(each) if turn > (each.branch_turn or 0)
            ]
            nodes = rng.choices([(tree[0], 0), *inner], k=how.branches)
            jobs += [_fork(job, attempts, *node) for node in nodes]
        for grown in (yield jobs):
            next(tree for tree in trees if any(each.id == grown.parent for each in tree)).append(grown)
    return [leaf for tree in trees for leaf in _pruned(tree, _some(tree, how.keep, rng))]


def _pruned(tree: list[Episode], kept: list[Episode]) -> Iterator[Episode]:
    """Tie each kept leaf to its nearest kept ancestor, or else to the root, at the turn where they part."""
    staying = {each.id for each in (tree[0], *kept)}
    gone = {each.id: each for each in tree if each.id not in staying}
    for leaf in kept:
        while parent := gone.get(leaf.parent or ""):
            branch = min(leaf.branch_turn or 0, parent.branch_turn or 0)
            leaf = replace(leaf, parent=parent.parent, branch_turn=branch)
        yield leaf


def _choices(job: Job, how: settings.Choice, size: int, rng: random.Random) -> Planning:
    """Play the oracle, ask the policy for its own move at some turns, and have it choose between the two."""
    experts = {seat: EXPERT if learns(player) else player for seat, player in job.players.items()}
    attempts, jobs = itertools.count(1), []
    for shown in (yield [replace(job, players=experts)]):
        moves = [turn for turn, each in enumerate(shown.turns) if learns(job.players.get(each.seat, ""))]
        asked = {turn: _redraw(job, attempts, shown, turn) for turn in _some(moves, how.turns, rng)}
        drawn = yield [replace(each, max_steps=shown.turns[turn].step + 1) for turn, each in asked.items()]
        answers = {each.id: each for each in drawn}
        for turn, expert in ((turn, shown.turns[turn]) for turn in asked if asked[turn].id in answers):
            own = [each.action for each in answers[asked[turn].id].turns if each.seat == expert.seat][-1]
            if own and not same_action(own, expert.action or ""):
                task, players = choice_task(shown, turn, own, rng.randrange(2**31)), job.players[expert.seat]
                first = Job(task, f"{job.group}/{turn}", seed=job.seed, players={SOLO_SEAT: players})
                jobs += [replace(first, attempt=attempt) for attempt in range(size)]
    return (yield jobs)


def _fork(job: Job, attempts: Iterator[int], parent: Episode, turn: int, change: Change | None = None) -> Job:
    return replace(job, attempt=next(attempts), parent=parent, branch_turn=turn, change=change)


def _redraw(job: Job, attempts: Iterator[int], parent: Episode, turn: int) -> Job:
    return _fork(job, attempts, parent, start_of_step(parent, turn), Change(parent.turns[turn].seat))


def _starts(episode: Episode) -> list[int]:
    steps = [turn.step for turn in episode.turns]
    return [index for index, step in enumerate(steps) if index == 0 or steps[index - 1] != step]


def _own_moves(episode: Episode) -> list[int]:
    turns = enumerate(episode.turns)
    return [
        index for index, turn in turns if turn.action is not None and learns(episode.seats[turn.seat].player)
    ]


def _succeeded(episode: Episode) -> bool:
    return all(seat.success for seat in episode.seats.values() if learns(seat.player))


def _some(items: list[Item], count: int | None, rng: random.Random) -> list[Item]:
    if count is None or count >= len(items):
        return items
    return [items[index] for index in sorted(rng.sample(range(len(items)), count))]


def _retry_turn(episode: Episode, choice: int | str, rng: random.Random) -> int | None:
    """A number counts the learner's own moves, and from the end if it is negative."""
    moves = _own_moves(episode)
    if not moves:
        return None
    if isinstance(choice, int):
        return moves[max(min(choice, len(moves) - 1), -len(moves))]
    if choice in _RETRY_TURNS:
        invalid = [turn for turn in moves if not episode.turns[turn].valid]
        return invalid[0] if invalid and choice == "first_invalid" else rng.choice(moves)
    with blamed(choice):
        turn: int | None = load(choice)(episode)
    if turn is not None and not (isinstance(turn, int) and 0 <= turn < len(episode.turns)):
        raise InputError(f"{choice} must give None or one of {len(episode.turns)} turns, not {turn!r}.")
    return turn
