"""Chooses the mutations to try, so that the tasks spread over functions and kinds of bug."""

import itertools
import re
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from fnmatch import fnmatchcase
from typing import Any

from gym_agents.core.hashing import derive_rng
from gym_agents.repos.protection import Protection
from gym_agents.repos.tree import Tree
from gym_agents.synthesis.bugs.mutations import Mutation, mutations_of

_TRIES_PER_TASK = 4
_NOT_THE_PROJECT = re.compile(
    r"(docs?|examples?|bench(marks?)?|scripts)/|(.*/)?(_?version(eer)?\.py$|_?vendor/)"
)

Outcome = dict[str, Any]


def source_files(tree: Tree, include: Sequence[str]) -> list[str]:
    protection = Protection(tree)
    paths = [
        path for path in tree if path.endswith(".py") and tree[path].is_text and not protection.covers(path)
    ]
    if include:
        patterns = [*include, *(f"{each.rstrip('/')}/*" for each in include)]
        return [path for path in paths if any(fnmatchcase(path, pattern) for pattern in patterns)]
    return [path for path in paths if not _NOT_THE_PROJECT.match(path)]


def queues_of(tree: Tree, paths: Sequence[str], seed: int, per_function: int) -> list[list[Mutation]]:
    """Give each function's mutations in the order of trial, which takes its kinds in turn."""
    rng = derive_rng("bugs", seed)
    functions: dict[tuple[str, str], dict[str, list[Mutation]]] = {}
    for path in paths:
        mutations = list(dict.fromkeys(mutations_of(path, tree[path].content)))
        for each in rng.sample(mutations, len(mutations)):
            functions.setdefault((path, each.function), {}).setdefault(each.kind, []).append(each)
    queues = [
        list(filter(None, itertools.chain(*itertools.zip_longest(*kinds.values()))))
        for kinds in functions.values()
    ]
    return [queue[: _TRIES_PER_TASK * per_function] for queue in rng.sample(queues, len(queues))]


def tried(
    queues: list[list[Mutation]], attempt: Callable[[Mutation], Outcome], per_function: int, workers: int
) -> Generator[tuple[Mutation, Outcome], None, None]:
    """Try one mutation of each function a round. The order does not depend on the number of workers."""
    kept: Counter[tuple[str, str]] = Counter()
    seen: set[str] = set()
    for round_ in itertools.zip_longest(*queues):
        due = [each for each in round_ if each and kept[each.path, each.function] < per_function]
        for mutation, outcome in zip(due, _in_order(attempt, due, workers), strict=True):
            if outcome.get("problem_statement") in seen:
                outcome = {"rejected": "has the same issue as another"}
            if "rejected" not in outcome:
                kept[mutation.path, mutation.function] += 1
                seen.add(outcome["problem_statement"])
            yield mutation, outcome


def _in_order(
    attempt: Callable[[Mutation], Outcome], due: Iterable[Mutation], workers: int
) -> Iterator[Outcome]:
    pool = ThreadPoolExecutor(workers)
    running: deque[Future[Outcome]] = deque()
    try:
        for mutation in due:
            running.append(pool.submit(attempt, mutation))
            if len(running) >= 4 * workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(cancel_futures=True)
