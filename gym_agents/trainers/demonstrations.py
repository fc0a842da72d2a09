"""Turns the episodes of any stored run into demonstrations in a model's own tokens."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from gym_agents.agents.demonstrating import DemonstratingAgent
from gym_agents.agents.protocol import View
from gym_agents.core.episode import HELPED, Ending, Episode, Turn
from gym_agents.core.errors import ContextOverflow, InputError
from gym_agents.core.hashing import digest_files
from gym_agents.experience.reflection import is_reflection
from gym_agents.rollout.job import is_side_job
from gym_agents.rollout.players import learns
from gym_agents.rollout.run_folder import EPISODES, read_episodes
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.schedule import Step, shuffled
from gym_agents.trainers.seating import players_for
from gym_agents.trainers.stages import Imitation


class StoredRun:
    """The episodes of a run that an imitation stage learns from. Only their moves' text is used."""

    def __init__(self, recipe: Recipe, stage: Imitation) -> None:
        folder, self._seed = Path(stage.run or "").expanduser(), recipe.seed
        if recipe.prompt.shows_choices:
            raise InputError(f"The prompt shows choices, and {folder}, like any run, does not store them.")
        self._episodes = []
        for episode in read_episodes(folder):
            if is_reflection(episode) or is_side_job(episode.group):
                continue
            if episode.task.split == "test" or episode.task.split.startswith("valid"):
                raise InputError(
                    f"{folder} holds held-out tasks ({episode.task.split}). Record one with -o split=train."
                )
            if episode.scored and not episode.changed_seat:
                seated = _seated(episode, recipe.seats_of(stage), only_successes=stage.keep != "all")
                if any(turn.valid and learns(seated.seats[turn.seat].player) for turn in seated.turns):
                    self._episodes.append(seated)
        if not self._episodes:
            advice = "" if stage.keep == "all" else " `keep: all` takes failures too."
            raise InputError(f"{folder} holds no episode to imitate.{advice}")
        self._episodes.sort(key=lambda episode: episode.id)
        self.fingerprint = digest_files([folder / EPISODES])

    def episodes(self, step: Step, agent: DemonstratingAgent) -> list[Episode]:
        """Give a step's share, shuffling anew for each pass."""
        count, chosen = len(self._episodes), []
        for offset in range(step.stage.tasks):
            draw = step.index * step.stage.tasks + offset
            episode = self._episodes[shuffled(count, self._seed, draw // count)[draw % count]]
            placed = replace(episode, group=f"step-{step.number}/{offset}", attempt=0)
            chosen.append(_retold(replace(placed, parent=None, branch_turn=None), agent))
        return chosen


def _seated(episode: Episode, given: Mapping[str, str], *, only_successes: bool) -> Episode:
    players = players_for(given, episode.seats, episode.seats.keys() - episode.leads.keys())
    seats = {
        name: replace(
            seat, player=players.get(name, "") if seat.success or not only_successes else "", notes=()
        )
        for name, seat in episode.seats.items()
    }
    moves = (
        replace(turn, tokens=None, context=0, extras={HELPED: True} if turn.extras.get(HELPED) else {})
        for turn in episode.turns
        if turn.action is not None
    )
    return replace(episode, seats=seats, turns=tuple(moves))


def _retold(episode: Episode, agent: DemonstratingAgent) -> Episode:
    turns: list[Turn] = []
    for turn in episode.turns:
        seat = episode.seats[turn.seat]
        history = [each for each in turns if each.seat == turn.seat]
        if turn.extras.get(HELPED):
            # It gets no ids, so later turns see it and none trains on it.
            turn = replace(turn, context=history[-1].context if history else 0)
        elif learns(seat.player):
            seen = turn.seat, seat.instructions, seat.tools, history, turn.observation
            view = View(*seen, {}, 0, oracle=_no_env, noop=_no_env, script=_no_env)
            try:
                reply = agent.demonstrate(view, turn.reply)
            except ContextOverflow:
                return replace(episode, turns=tuple(turns), ending=Ending.OVERFLOW)
            turn = replace(
                turn, reply=reply.text, context=reply.context, tokens=reply.tokens, extras=reply.extras
            )
        turns.append(turn)
    return replace(episode, turns=tuple(turns))


def _no_env() -> NoReturn:
    raise InputError("A stored episode has no environment to ask.")
