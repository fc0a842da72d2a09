"""The choice behind `--executor`: this process, or a Ray cluster. It is no part of a run's identity."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from gym_agents.core.errors import (
    InfrastructureError,
    require_choice,
    require_extra,
)

if TYPE_CHECKING:
    from gym_agents.core.cluster import Cluster

EXECUTORS = ("local", "ray")
TRIES = 3
"""How many workers may die under one job."""
POLL_SECONDS = 0.05

current_cluster: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)


class WorkerLost(InfrastructureError):
    """A worker died, so its jobs must begin again on another."""


def require_executor(executor: str) -> None:
    require_choice("executor", executor, EXECUTORS)
    if executor == "ray":
        require_extra("ray", "ray")


@contextmanager
def executing(executor: str, workers: int) -> Iterator["Cluster | None"]:
    """Choose where the episodes begun in this block are played. With `ray`, hold up to `workers` workers."""
    require_executor(executor)
    with ExitStack() as stack:
        cluster = None
        if executor == "ray":
            from gym_agents.core.cluster import Cluster

            cluster = stack.enter_context(closing(Cluster(workers)))
            cluster.start()
        stack.callback(current_cluster.reset, current_cluster.set(cluster))
        yield cluster
