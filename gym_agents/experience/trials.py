"""A trial: several episodes of one task, with a reflection after each failure. Shinn et al. (2023)."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gym_agents.core.episode import Episode, Turn
from gym_agents.experience.lessons import Writers
from gym_agents.experience.reflection import quoted, reflected, reflection_job
from gym_agents.rollout.job import Job, Play, with_notes

ENDED_WITH = "ended_with"
"""In a joined trial, in the extras of a seat's last move of an earlier episode: how that episode ended."""


@dataclass(slots=True)
class Trial:
    first: Job
    episodes: list[Episode] = field(default_factory=list)
    reflections: list[Mapping[str, Episode]] = field(default_factory=list)
    """After each episode but the last, by seat."""

    def next_job(self) -> Job:
        """Each episode is a fork of the one before it at turn 0, in a group of its own."""
        if not self.episodes:
            return self.first
        earlier = list(self.reflections)

        def notes(seat: str, _: str) -> list[str]:
            said = [reflected(each[seat]) for each in earlier if seat in each]
            return [
                f"After attempt {number}, you noted: {quoted(text)}" for number, text in enumerate(said, 1)
            ]

        group = f"{self.first.group}/try-{len(self.episodes) + 1}"
        return with_notes(replace(self.first, group=group, parent=self.episodes[-1]), notes)

    def outcome(self) -> Episode:
        """Give the last episode under the trial's own id."""
        first = self.first
        return replace(self.episodes[-1], group=first.group, parent=None, branch_turn=None)

    def joined(self) -> Episode:
        """Give all turns as one episode that only the last pays. Reflections are turns with no action."""
        turns: list[Turn] = []
        contexts, steps = Counter[str](), 0
        for part, is_paid in self._parts():
            for turn in part:
                moved = replace(turn, step=steps + turn.step, context=contexts[turn.seat] + turn.context)
                turns.append(moved if is_paid else replace(moved, rewards={}))
            contexts.update({turn.seat: max(_contexts(part, turn.seat)) + 1 for turn in part})
            steps += max((turn.step + 1 for turn in part if turn.action is not None), default=0)
        return replace(self.outcome(), turns=tuple(turns))

    def logged(self) -> Iterator[Episode]:
        """Give its episodes and reflections in the order in which their turns are joined."""
        for episode, reflections in zip(self.episodes, [*self.reflections, {}], strict=True):
            yield from (episode, *reflections.values())

    def _parts(self) -> Iterator[tuple[Sequence[Turn], bool]]:
        for episode, reflections in zip(self.episodes, self.reflections, strict=False):
            yield _closed(episode), False
            asides = [replace(each.turns[-1], seat=seat, action=None) for seat, each in reflections.items()]
            yield asides, False
        yield self.episodes[-1].turns, True


def play_trials(
    jobs: Sequence[Job], length: int, writers: Writers
) -> Generator[list[Job], list[Episode], list[Trial]]:
    """Yield waves of jobs, and be sent their episodes. A trial that misses one is left out whole."""
    going, finished = [Trial(job) for job in jobs], []
    while going:
        played = {each.id: each for each in (yield [trial.next_job() for trial in going])}
        asking = []
        for trial in going:
            if not (episode := played.get(trial.next_job().id)):
                continue
            trial.episodes.append(episode)
            seats = writers(episode)
            if len(trial.episodes) == length or all(episode.seats[seat].success for seat in seats):
                finished.append(trial)
            else:
                seed = trial.first.seed
                asked = {seat: reflection_job(episode, seat, seats[seat], seed, "trial") for seat in seats}
                asking.append((trial, asked))
        answers = {each.id: each for each in (yield [job for _, own in asking for job in own.values()])}
        going = []
        for trial, own in asking:
            if all(job.id in answers for job in own.values()):
                trial.reflections.append({seat: answers[job.id] for seat, job in own.items()})
                going.append(trial)
    return finished


def run_trials(jobs: Sequence[Job], length: int, writers: Writers, play: Play) -> list[Trial]:
    planning = play_trials(jobs, length, writers)
    wave = next(planning)
    while True:
        episodes = play(wave)
        try:
            wave = planning.send(episodes)
        except StopIteration as finished:
            return list(finished.value)


def _closed(episode: Episode) -> list[Turn]:
    turns = list(episode.turns)
    for seat, index in {turn.seat: index for index, turn in enumerate(turns)}.items():
        extras = {**turns[index].extras, ENDED_WITH: episode.seats[seat].final_observation}
        turns[index] = replace(turns[index], extras=extras)
    return turns


def _contexts(turns: Sequence[Turn], seat: str) -> Iterator[int]:
    return (turn.context for turn in turns if turn.seat == seat)
