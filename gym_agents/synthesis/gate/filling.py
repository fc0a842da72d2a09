"""Takes a generator's proposals through the gate until a world has its tasks."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from gym_agents.core.hashing import TEST_SHARE
from gym_agents.synthesis.gate.proof import Gate, split_of
from gym_agents.synthesis.proposal import Proposal, Rejection
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

Offer = Proposal | Sequence[Proposal] | None
"""One task; twins, which are kept together or not at all; or a draw that came to nothing."""

_OFFERS_PER_TASK = 40


@dataclass(frozen=True, slots=True)
class Gated:
    """A world with its proved tasks, and a count of the proposals that failed, by reason."""

    world: World
    rejected: Counter[str]


def both_splits(count: int) -> dict[str, int]:
    """Put a fifth of the tasks in the test split."""
    held_out = max(round(count * TEST_SHARE), int(count > 1))
    return {"train": count - held_out, "test": held_out}


def fill_world(
    gate: Gate, offers: Iterable[Offer], wanted: Mapping[str, int], kinds: Collection[str] | None = None
) -> Gated:
    """Give the gate's world up to the `wanted` number of distinct tasks of each split, of these `kinds`.

    Raises `Rejection` if the world itself is unsound.
    """
    room, count = Counter(wanted), sum(wanted.values())
    tasks: list[WorldTask] = []
    rejected: Counter[str] = Counter()
    seen = set()
    for _, offer in zip(range((count + 10) * _OFFERS_PER_TASK), offers, strict=False):
        twins = [offer] if isinstance(offer, Proposal) else list(offer or ())
        if not twins or room[split_of(twins[0])] < len(twins) or (kinds and twins[0].type not in kinds):
            continue
        # Two wordings of one job are one task.
        job = repr((twins[0].plan, sorted(repr(each.changes) for each in twins)))
        if job in seen:
            continue
        seen.add(job)
        try:
            proved = [gate.prove(each, f"task-{len(tasks) + place:04}") for place, each in enumerate(twins)]
        except Rejection as rejection:
            rejected[rejection.reason] += 1
            continue
        tasks += with_one_difficulty(proved)
        room[proved[0].split] -= len(proved)
        if len(tasks) == count:
            break
    gate.shake(tasks)
    gate.world.tasks = tuple(tasks)
    return Gated(gate.world, rejected)


def with_one_difficulty(twins: Sequence[WorldTask]) -> list[WorldTask]:
    """The difficulty is in `info`, where it must not tell twins apart."""
    difficulty = max(task.difficulty for task in twins)
    return [task.model_copy(update={"difficulty": difficulty}) for task in twins]
