"""verl's agent loop: plays one task's group, and hands over its rows and then its episodes."""

import asyncio
import json
import math
import os
from statistics import fmean
from typing import Any

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError, describe_error
from gym_agents.rollout.job import Job
from gym_agents.rollout.station import Station
from gym_agents.trainers.handover import last_stage
from gym_agents.trainers.plans import EXPERT
from gym_agents.trainers.playing import play_group
from gym_agents.trainers.recipe import load_recipe
from gym_agents.trainers.verl.dataset import job_of
from gym_agents.trainers.verl.lessons import prompt_length, rows_by_name
from gym_agents.trainers.verl.model import ROUTE, Cast, VerlModel


class _Worker:
    """What lasts between the groups of one worker, since verl makes a new loop for each."""

    def __init__(self, client: Any, config: Any, recipe_path: str, directory: str) -> None:
        # A recipe's paths are relative to where `train` was run.
        os.chdir(directory)
        recipe = load_recipe(recipe_path)
        self.stage = last_stage(recipe)[1]
        self._cast = Cast(VerlModel(client, recipe, config), recipe)
        workers = config.actor_rollout_ref.rollout.agent.num_workers
        self._room = asyncio.Semaphore(math.ceil(recipe.concurrency / workers))

    async def play(self, job: Job) -> Episode:
        ROUTE.set(job.id)
        agents = {
            each: self._cast.agent(each, self.stage.temperature) for each in (EXPERT, *job.players.values())
        }
        async with self._room:
            station = Station()
            try:
                return await station.play(job, agents)
            finally:
                await station.close()


_workers: dict[Any, _Worker] = {}


class GroupLoop(AgentLoopBase):  # type: ignore[misc]
    """Its last output is a report, not a row. verl would only log an exception, so that is reported too."""

    def __init__(self, *args: Any, recipe: str, directory: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._paths = recipe, directory

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> list[Any]:
        version = row["global_steps"] - 1
        try:
            if self.server_manager not in _workers:
                _workers[self.server_manager] = _Worker(self.server_manager, self.config, *self._paths)
            worker = _workers[self.server_manager]
            played = await play_group(job_of(row), worker.stage, worker.play)
            learnt = [episode for episode in played.usable if not episode.changed_seat]
            outputs = [each for episode in learnt for each in _rows(episode, version)]
            episodes = json.dumps([episode.to_json() for episode in played.episodes], default=str)
        except Exception as error:
            return [
                _report(version, 0.0, failure=describe_error(error), is_input=isinstance(error, InputError))
            ]
        reward = fmean(episode.reward for episode in learnt) if learnt else 0.0
        return [*outputs, _report(version, reward, episodes=episodes)]


def _rows(episode: Episode, version: int) -> list[Any]:
    outputs = []
    for name, row in rows_by_name(episode).items():
        start = prompt_length(row)
        outputs.append(
            AgentLoopOutput(
                prompt_ids=row.ids[:start],
                response_ids=row.ids[start:],
                response_mask=list(map(int, row.mask[start:])),
                response_logprobs=row.logprobs[start:],
                reward_score=episode.seats[row.seat].reward,
                num_turns=len(set(row.turns)),
                metrics={},
                extra_fields=_extras(version, row=name),
            )
        )
    return outputs


def _report(version: int, reward: float, **content: Any) -> Any:
    """verl copies the last output's reward over the others', for its own figures. No advantage reads it."""
    return AgentLoopOutput(
        prompt_ids=[0],
        response_ids=[0],
        response_mask=[0],
        response_logprobs=[0.0],
        reward_score=reward,
        num_turns=0,
        metrics={},
        extra_fields=_extras(version, **content),
    )


def _extras(version: int, **content: Any) -> dict[str, Any]:
    return {"min_global_steps": version, "max_global_steps": version, "reward_extra_info": {}, **content}
