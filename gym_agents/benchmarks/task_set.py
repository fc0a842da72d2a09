"""The hash of a set of tasks, taken from the tasks themselves, so that it says whether results compare."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import islice
from typing import Any

from gym_agents.core.base import EnvBase
from gym_agents.core.hashing import digest
from gym_agents.core.match import Match
from gym_agents.core.notes import warn_once
from gym_agents.core.registry import (
    NAMESPACE,
    QUESTIONS,
    failures_explained,
    is_question_file,
    make_for_split,
)

TASKS_SET_UP = 200
"""More would cost a long run much and tell little: a changed generator shows in these."""
_SET_UP_TWICE = 8


def task_hash(env: str, options: Mapping[str, Any], split: str, tasks: int) -> str | None:
    """Hash the environment's id, its data files' contents, and the first `tasks` tasks of a split.

    No path enters it, so files may move. There is none where a seed does not set the same task twice.
    """
    name = QUESTIONS if is_question_file(env) else env.rpartition(":")[2].removeprefix(f"{NAMESPACE}/")
    with failures_explained(env), closing(Match.of(make_for_split(env, options, split))) as match:
        found = hashlib.blake2b(
            digest([name, tasks, match.declared("fingerprint", "")]).encode(), digest_size=8
        )
        keys = list(_keys(match, tasks))
        found.update("".join(keys).encode())
        if list(islice(_keys(match, tasks), _SET_UP_TWICE)) != keys[:_SET_UP_TWICE]:
            warn_once(f"{env} sets other tasks each time, whatever the seed, so they have no hash.")
            return None
        # What a plain environment hides is not in its keys.
        if isinstance(match.env.unwrapped, EnvBase) and 0 < 2 * len(set(keys)) <= len(keys):
            warn_once(
                f"{env} repeats its tasks: the first {len(keys)} of the {split} split hold {len(set(keys))} "
                "different ones. Intervals count each as new, so they say little of unseen tasks."
            )
    return found.hexdigest()


def _keys(match: Match, tasks: int) -> Iterator[str]:
    """Where a reset is costly or does not repeat, a task is only drawn, if that tells what it is."""
    env = match.env.unwrapped
    ours = env if isinstance(env, EnvBase) else None
    is_light = match.declared("repeatable", True) and not match.declared("default_concurrency")
    for seed in range(min(tasks, TASKS_SET_UP)):
        if is_light:
            match.reset(seed)
            yield digest([ours and ours.task_key(), _opening(match)])
        elif ours and ours._borrows_tasks and (set_up := match.declared("opening")):
            # A site over another environment's tasks sets them up without its browser.
            ours._begin_task(seed)
            set_up()
            yield ours.task_key()
        elif ours and ours._borrows_tasks:
            match.reset(seed)
            yield ours.task_key()
        elif ours:
            ours._begin_task(seed)
            yield digest([ours.task_key(), ours.instructions, ours.tools])
    # A set that was read from files has their fingerprint, which covers the rest.
    if ours and ours._tasks and not ours.fingerprint:
        yield from (digest(ours._tasks[seed]) for seed in range(TASKS_SET_UP, min(tasks, len(ours._tasks))))


def _opening(match: Match) -> list[Any]:
    """Give all that the seats are shown first. A data file's line ends may be in it."""
    infos = [match.infos.get(seat, {}) for seat in match.seats]
    texts = [match.observations.get(seat, "") for seat in match.seats]
    texts += [info.get("instructions", "") for info in infos]
    return [[str(text).replace("\r\n", "\n") for text in texts], [info.get("tools") for info in infos]]
