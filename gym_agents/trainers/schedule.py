"""Which tasks each training step plays, and who plays them. All of it follows from the recipe."""

import functools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from gym_agents.agents.naming import script_of
from gym_agents.agents.prompt import Prompt
from gym_agents.benchmarks.lineup import require_playable
from gym_agents.core.episode import OTHERS, Task
from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.hashing import derive_rng, derive_seed, digest
from gym_agents.core.registry import source_fingerprint
from gym_agents.rollout.job import Job
from gym_agents.rollout.players import as_past, learns
from gym_agents.rollout.survey import Survey, survey
from gym_agents.trainers import seating
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.settings import SelfPlay, Source
from gym_agents.trainers.stages import Imitation, Reinforcement, Sampled, Stage


@dataclass(frozen=True, slots=True)
class Venue:
    """One environment of a stage, with its players."""

    source: Source
    found: Survey
    players: Mapping[str, str]

    @property
    def casting(self) -> dict[str, str]:
        return {seat: script for seat, player in self.players.items() if (script := script_of(player))}


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    """Counted from 1, through all stages."""
    stage_name: str
    stage: Stage
    index: int
    """Counted from 0, within the stage."""
    draws: tuple[tuple[Venue, int], ...]
    """For each task: where it is from, and how many were drawn from there before."""

    @property
    def ends_stage(self) -> bool:
        return self.index == self.stage.steps - 1

    @property
    def snapshots(self) -> range:
        """In self-play, the steps after which this step's past opponents were saved."""
        pool = self.stage.self_play if isinstance(self.stage, Reinforcement) else None
        if pool is None:
            return range(0)
        return range(self.number - self.index - 1, self.number, pool.every)[-pool.size :]

    @property
    def decay(self) -> float:
        """The share of the stage's learning rate that this step uses."""
        return 1 - self.index / self.stage.steps if self.stage.schedule == "linear" else 1


@dataclass(frozen=True, slots=True)
class Schedule:
    """A recipe that has been checked against its environments."""

    recipe: Recipe
    venues: Mapping[str, tuple[Venue, ...]]
    """By stage."""

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        surveys: dict[str, Survey] = {}

        def surveyed(source: Source, options: Mapping[str, Any]) -> Survey:
            key = digest((source.env, options, source.split))
            if key not in surveys:
                surveys[key] = survey(source.env, options, source.split)
            return surveys[key]

        venues = {}
        for name, stage in recipe.stages.items():
            given, own = recipe.seats_of(stage), []
            limit = {"max_turns": stage.horizon.turns[0]} if stage.horizon else {}
            for source in recipe.sources(stage):
                if source.split == "test":
                    raise InputError("env_options.split is test, which is held out. Train on train or all.")
                found = surveyed(source, source.options | limit)
                own.append(
                    Venue(source, found, seating.players_for(given, found.seats, found.supporting_seats))
                )
            _require_known_seats(given, [seat for venue in own for seat in venue.found.seats])
            for venue in own:
                _require_fit(stage, venue, recipe.prompt)
            venues[name] = tuple(own)
        return cls(recipe, venues)

    @property
    def fingerprint(self) -> str:
        """Changes with the files that tasks, or a user's functions, come from."""
        parts = [venue.found.fingerprint for venues in self.venues.values() for venue in venues]
        parts.append(source_fingerprint(getattr(self.recipe.prompt.context, "name", "")))
        for stage in self.recipe.stages.values():
            if isinstance(stage, Reinforcement):
                functions = (
                    stage.advantage["name"],
                    str(getattr(stage.rollout, "turn", "")),
                    *stage.rewards.functions,
                )
                parts += map(source_fingerprint, functions)
            if isinstance(stage, Sampled):
                parts.append(source_fingerprint(getattr(stage.curriculum, "coach", "")))
        return "".join(dict.fromkeys(parts))

    def players(self, stage_name: str) -> list[str]:
        return sorted({player for venue in self.venues[stage_name] for player in venue.players.values()})

    def steps(self) -> Iterator[Step]:
        """A mix is dealt so that each environment is always within about a task of its share."""
        number, drawn = 0, Counter[str]()
        for name, stage in self.recipe.stages.items():
            venues, dealt = self.venues[name], [0] * len(self.venues[name])
            keys = [digest((venue.source.env, venue.source.env_options)) for venue in venues]
            total = sum(venue.source.weight for venue in venues)
            for index in range(stage.steps):
                draws = []
                for _ in range(stage.tasks):
                    due = [(sum(dealt) + 1) * venue.source.weight / total for venue in venues]
                    chosen = max(range(len(venues)), key=lambda each: due[each] - dealt[each])
                    draws.append((venues[chosen], drawn[keys[chosen]]))
                    dealt[chosen] += 1
                    drawn[keys[chosen]] += 1
                number += 1
                yield Step(number, name, stage, index, tuple(draws))

    def jobs(self, step: Step) -> list[Job]:
        """Give the first job of each of the step's groups. A finite set is shuffled anew for each pass."""
        run_seed, stage, jobs = self.recipe.seed, step.stage, []
        limit = {"max_turns": stage.horizon.limit(step.index)} if stage.horizon else {}
        for offset, (venue, draw) in enumerate(step.draws):
            if count := venue.found.num_tasks:
                seed = shuffled(count, run_seed, draw // count)[draw % count]
            else:
                seed = derive_seed("train", run_seed, draw) % 2**31
            source = venue.source
            task = Task(source.env, source.options | limit, source.split, seed, venue.casting)
            job = Job(task, f"step-{step.number}/{offset}", seed=run_seed, players=venue.players)
            pool = stage.self_play if isinstance(stage, Reinforcement) else None
            jobs.append(_against_the_past(job, step, pool) if pool else job)
        return jobs


@functools.lru_cache(16)
def shuffled(count: int, seed: int, epoch: int) -> list[int]:
    return derive_rng("order", seed, epoch).sample(range(count), count)


def _against_the_past(job: Job, step: Step, pool: SelfPlay) -> Job:
    """A whole group meets one opponent, so that its attempts can be compared."""
    rng = derive_rng("pool", job.seed, job.group)
    if rng.random() < pool.current:
        return job
    learners = [seat for seat, player in job.players.items() if learns(player)]
    learner, snapshot = rng.choice(learners), rng.choice(step.snapshots)
    past = {seat: as_past(job.players[seat], snapshot) for seat in learners if seat != learner}
    return replace(job, players={**job.players, **past})


def _require_known_seats(given: Mapping[str, str], seats: list[str]) -> None:
    for key, player in given.items():
        seating.require_player(player)
        if key != OTHERS and not any(seating.names_seat(key, seat) for seat in seats):
            raise InputError(f"seats: {unknown_name('seat', key, set(seats))}")


def _require_fit(stage: Stage, venue: Venue, prompt: Prompt) -> None:
    env, found = venue.source.env, venue.found
    for seat, player in venue.players.items():
        require_playable(env, found, player, seat)
    learners = sum(map(learns, venue.players.values()))
    if not learners:
        raise InputError(f"seats: no seat of {env} is trained. Give one `train`.")
    plan = stage.rollout.name if isinstance(stage, Reinforcement) else "group"
    if (plan == "choice" or (isinstance(stage, Imitation) and not stage.run)) and not found.has_oracle:
        raise InputError(f"The method {stage.method} needs an oracle, and {env} has none.")
    if isinstance(stage, Sampled) and prompt.help and prompt.help.to == "oracle" and not found.has_oracle:
        raise InputError(f"prompt.help asks the oracle, and {env} has none.")
    if isinstance(stage, Sampled) and (stage.group_size > 1 or plan != "group") and not found.repeatable:
        raise InputError(
            f"The method {stage.method} compares attempts at one task, and {env} does not promise to repeat "
            "one. Use ppo, rebn or reinforce_pp, which take one attempt a task."
        )
    if isinstance(stage, Reinforcement) and stage.self_play and learners < 2:
        raise InputError(f"self_play needs two trained seats, and {env} has one.")
