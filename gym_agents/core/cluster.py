"""Worker processes on a Ray cluster that is already running."""

import inspect
import logging
import os
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import cloudpickle
import gymnasium
import ray

from gym_agents.core.errors import InfrastructureError, InputError, describe_error
from gym_agents.core.executor import POLL_SECONDS, TRIES, WorkerLost
from gym_agents.core.registry import NAMESPACE, register, target_of
from gym_agents.core.version import VERSION

Job = TypeVar("Job")
Result = TypeVar("Result")

_START_SECONDS = 15
_JOBS_AHEAD = 4


@dataclass(slots=True, eq=False)
class Worker:
    actor: Any
    starting: Any
    """The pending reply to its first call; `None` once it is ready."""
    is_spare: bool
    """Takes one job at a time, of those that other workers died under."""
    load: int = 0
    is_lost: bool = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run a function or a coroutine function there, and wait for it."""
        try:
            reply = ray.get(self.actor.call.remote(_answer, cloudpickle.dumps((function, arguments))))
        except ray.exceptions.RayError as error:
            self.is_lost = True
            raise WorkerLost(
                f"{TRIES} Ray workers died on it, the last with {type(error).__name__}."
            ) from None
        result = cloudpickle.loads(reply)
        if isinstance(result, Exception):
            raise result
        return result


class Cluster:
    """A worker for each of the cluster's CPUs, up to `most`. A dead one is replaced. Thread-safe."""

    def __init__(self, most: int) -> None:
        _connect()
        self.size = max(1, min(most, int(ray.cluster_resources().get("CPU", 0))))
        self._actor_class, self._registered = _actor_class(), _registered()
        self._workers: list[Worker] = []
        self._lock, self._failed_starts, self._is_closed = threading.Lock(), 0, False

    def start(self) -> None:
        """Wait a while for all the workers, and for as long as it takes for one."""
        self._workers = [self._new_worker(is_spare=False) for _ in range(self.size)]
        starting = [worker.starting for worker in self._workers]
        if not ray.wait(starting, num_returns=self.size, timeout=_START_SECONDS)[0]:
            print("Waiting for a worker to start. Has the Ray cluster a free CPU?", file=sys.stderr)
        self.give_back(self._wait_for_worker(sys.maxsize))

    def take(self, *, limit: int = sys.maxsize, spare: bool = False) -> Worker | None:
        """Give the least busy of the ready workers, if it has fewer than `limit` jobs."""
        with self._lock:
            if self._is_closed:
                raise InfrastructureError("The Ray workers were stopped.")
            if spare and not any(worker.is_spare for worker in self._workers):
                self._workers.append(self._new_worker(is_spare=True))
            worker = min(self._ready(spare), key=lambda each: each.load, default=None)
            if worker is None or worker.load >= (1 if spare else limit):
                return None
            worker.load += 1
            return worker

    def give_back(self, worker: Worker) -> None:
        with self._lock:
            worker.load -= 1

    def should_leave(self, worker: Worker) -> bool:
        """Say whether the next job is better off elsewhere, as on a worker that has only just started."""
        with self._lock:
            return worker.is_lost or any(other.load + 1 < worker.load for other in self._ready(spare=False))

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Yield results in the jobs' order. A worker has one job at a time."""
        threads, waiting = ThreadPoolExecutor(self.size), deque[Future[Result]]()
        try:
            for job in jobs:
                waiting.append(threads.submit(self._run, function, job))
                if len(waiting) > self.size * _JOBS_AHEAD:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        """The connection stays: after `ray.shutdown`, a thread's late call would start a new cluster."""
        with self._lock:
            self._is_closed = True
            for worker in self._workers:
                ray.kill(worker.actor)

    def _run(self, function: Callable[[Job], Result], job: Job) -> Result:
        for _ in range(TRIES):
            worker = self._wait_for_worker(1)
            try:
                return cast(Result, worker.call(function, job))
            except WorkerLost as error:
                cause = str(error)
            finally:
                self.give_back(worker)
        raise InfrastructureError(f"Job {job} was given up: {cause} The same call resumes.")

    def _wait_for_worker(self, limit: int) -> Worker:
        while (worker := self.take(limit=limit)) is None:
            time.sleep(POLL_SECONDS)
        return worker

    def _new_worker(self, is_spare: bool) -> Worker:
        # The spare claims no CPU, since the others may hold them all.
        actor = self._actor_class.options(
            num_cpus=0 if is_spare else 1, max_concurrency=100_000, scheduling_strategy="SPREAD"
        ).remote()
        return Worker(actor, actor.start.remote(os.path.realpath("."), VERSION, self._registered), is_spare)

    def _ready(self, spare: bool) -> list[Worker]:
        for index, worker in enumerate(self._workers):
            if worker.starting is not None and ray.wait([worker.starting], timeout=0)[0]:
                self._greet(worker)
            if worker.is_lost:
                print("A Ray worker died. Its work begins again on another.", file=sys.stderr)
                ray.kill(worker.actor)
                self._workers[index] = self._new_worker(worker.is_spare)
        return [each for each in self._workers if each.starting is None and each.is_spare == spare]

    def _greet(self, worker: Worker) -> None:
        try:
            complaint = ray.get(worker.starting)
        except ray.exceptions.RayError as error:
            self._failed_starts += 1
            if self._failed_starts >= TRIES * self.size:
                raise InfrastructureError(f"Ray's workers do not start. {error}") from None
            worker.is_lost = True
            return
        if complaint:
            raise InputError(f"{complaint}. Install gym-agents {VERSION} on every node.")
        worker.starting, self._failed_starts = None, 0


def _connect() -> None:
    if ray.is_initialized():
        return
    address = os.environ.get("RAY_ADDRESS") or "auto"
    advice = "Start one with `ray start --head`, or set RAY_ADDRESS to its head's HOST:PORT."
    try:
        # Ray would start a cluster for the address "local", and try a dead one for minutes.
        if address != "auto":
            host, _, port = address.rpartition("://")[2].rpartition(":")
            if not host or not port.isdecimal():
                raise ValueError(f"{address!r} is not HOST:PORT")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except ray.exceptions.AuthenticationError as error:
        raise InputError(f"The Ray cluster refused this process. {error}") from None
    except (OSError, ValueError, OverflowError, RuntimeError, ImportError) as error:
        cause = "none runs here" if "any running Ray" in str(error) else f"{address}: {error}"
        raise InputError(f"There is no Ray cluster to join ({cause}). {advice}") from None
    # Ray would still print a worker's death on stdout, at any later time. No public setting stops it.
    ray._private.worker._worker_logs_enabled = False


def _actor_class() -> Any:
    class GymAgentsWorker:
        """Defined here so that it travels by value, and so can report that a node lacks this package."""

        def start(self, folder: str, version: str, registered: dict[str, bytes]) -> str | None:
            with suppress(OSError):
                os.chdir(folder)
            try:
                from gym_agents.core.cluster import adopt
                from gym_agents.core.version import VERSION
            except ImportError as error:
                return f"The Ray worker on {socket.gethostname()} cannot import gym-agents: {error}"
            if version != VERSION:
                return f"The Ray worker on {socket.gethostname()} has gym-agents {VERSION}"
            adopt(registered)
            return None

        async def call(self, answer: Callable[[bytes], Any], request: bytes) -> Any:
            return await answer(request)

    return ray.remote(GymAgentsWorker)


async def _answer(request: bytes) -> bytes:
    """An error is worded where its traceback is, so that an episode records what one process would."""
    try:
        function, arguments = cloudpickle.loads(request)
        result = function(*arguments)
        return bytes(cloudpickle.dumps(await result if inspect.isawaitable(result) else result))
    except Exception as error:
        kind = InputError if isinstance(error, InputError) else InfrastructureError
        return bytes(cloudpickle.dumps(kind(describe_error(error))))


def _registered() -> dict[str, bytes]:
    """Pack what each id stands for. A class from a script or a notebook travels whole."""
    packed = {}
    for env in (key.partition("/")[2] for key in gymnasium.registry if key.startswith(f"{NAMESPACE}/")):
        try:
            packed[env] = cloudpickle.dumps(target_of(env))
        except Exception as error:
            packed[env] = cloudpickle.dumps(InputError(str(error)))
    return packed


unsent: dict[str, str] = {}
"""On a worker: why an id of the driver's could not be registered. That matters only if it is played."""


def adopt(registered: dict[str, bytes]) -> None:
    for env, packed in registered.items():
        try:
            if isinstance(target := cloudpickle.loads(packed), Exception):
                raise target
            register(env, target)
        except Exception as error:
            unsent[env] = str(error)
