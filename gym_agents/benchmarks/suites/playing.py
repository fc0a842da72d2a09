"""Benchmarks an agent on a suite. Each entry is an ordinary run."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from gym_agents.benchmarks.evaluation import Benchmark, require_counts
from gym_agents.benchmarks.lineup import Lineup, Naming, Player
from gym_agents.benchmarks.report import Result, write_report
from gym_agents.benchmarks.suites.file import Entry, Suite, load_suite
from gym_agents.benchmarks.suites.folder import SUITE_MANIFEST, SUITE_RUN_FORMAT, entry_folder
from gym_agents.benchmarks.suites.summary import SuiteSummary
from gym_agents.core.episode import OTHERS
from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.core.executor import executing
from gym_agents.core.files import write_json
from gym_agents.core.outputs import begun_with, claim_folder
from gym_agents.core.registry import factory_of
from gym_agents.core.seating import role_of
from gym_agents.models.protocol import Sampling
from gym_agents.rollout.run_folder import leftovers_of

_LOST_IN_A_ROW = 3
"""After this many entries with no scored episode, something is down, and no further one is begun."""


def evaluate_suite(
    suite: str | os.PathLike[str],
    agent: Player | Mapping[str, Player],
    out: str | os.PathLike[str],
    *,
    options: Mapping[str, Any] | None = None,
    tasks: int | None = None,
    attempts: int = 1,
    concurrency: int | None = None,
    seed: int = 0,
    temperature: float | None = None,
    max_tokens: int | None = None,
    base_url: str | Mapping[str, str] | None = None,
    agent_options: Mapping[str, Any] | None = None,
    experience: Mapping[str, Any] | None = None,
    device: str = "auto",
    executor: str = "local",
    progress: bool = False,
) -> SuiteSummary:
    """Play a built-in suite, or a suite's file. The settings, and resuming, are as in `evaluate`.

    `options` go over every entry's own, and `tasks` is the most that an entry plays. All is checked before
    anything is played. An entry that needs what this machine lacks is listed in `unavailable`.
    """
    require_counts(tasks, attempts, concurrency)
    loaded, folder = load_suite(suite), Path(out).expanduser()
    settings: dict[str, Any] = {"kind": "suite", "suite": loaded.name, "entries": list(loaded.entries)}
    settings |= {"options": options or {}, "tasks": tasks, "attempts": attempts, "seed": seed}
    is_resumed = begun_with(folder, SUITE_MANIFEST, SUITE_RUN_FORMAT, settings, leftovers_of)
    make = partial(Benchmark.of, attempts=attempts, seed=seed, concurrency=concurrency, experience=experience)
    plan = _Plan(loaded, options or {}, tasks, make)
    # One naming for all entries, so that a model is loaded once.
    naming = Naming(Sampling(temperature, max_tokens), attempts, device, agent_options or {})
    lineups = _lineups(plan.benchmarks, agent, naming, base_url)
    for name, lineup in lineups.items():
        plan.benchmarks[name].has_begun(lineup, entry_folder(folder, name))
        if not is_resumed:
            lineup.build()
    workers = max(each.workers for each in plan.benchmarks.values())
    claim = claim_folder(folder, SUITE_MANIFEST, SUITE_RUN_FORMAT, settings, leftovers_of)
    with executing(executor, workers), claim:
        summaries, lost = {}, 0
        for name, benchmark in plan.benchmarks.items():
            if lost == _LOST_IN_A_ROW:
                plan.unavailable[name] = f"Not begun, since {lost} entries in a row lost every episode."
                continue
            summaries[name] = benchmark.run(lineups[name], entry_folder(folder, name), progress, name)
            lost = 0 if summaries[name].episodes else lost + 1
        hashes = {name: each.task_hash for name, each in plan.benchmarks.items()}
        summary = SuiteSummary.of(loaded.name, summaries, hashes, plan.unavailable, plan.unfrozen)
        write_json(folder / "summary.json", {"format": SUITE_RUN_FORMAT, **asdict(summary)})
        results = [Result(name, each, entry_folder(folder, name)) for name, each in summaries.items()]
        title = f"Suite {loaded.name}, {next(iter(lineups.values())).label}"
        title += f" (not played: {', '.join(plan.unavailable)})" if plan.unavailable else ""
        write_report(folder / "report.html", title, settings | {"unavailable": plan.unavailable}, results)
    return summary


class _Plan:
    """The benchmark of each entry that can be played here, with its tasks checked."""

    def __init__(
        self, suite: Suite, options: Mapping[str, Any], most: int | None, make: Callable[..., Benchmark]
    ) -> None:
        self._make = make
        self.benchmarks: dict[str, Benchmark] = {}
        self.unavailable: dict[str, str] = {}
        self.unfrozen: list[str] = []
        for name, entry in suite.entries.items():
            given = {**(entry.options or {}), **options}
            try:
                self.benchmarks[name] = self._checked(name, entry, make(entry.env, given, entry.tasks), most)
            except (InputError, InfrastructureError) as error:
                if isinstance(error, InputError) and str(error) not in _lacks(entry.env, given):
                    raise InputError(f"Suite {suite.name}, entry {name}: {error}") from None
                self.unavailable[name] = str(error)
        if not self.benchmarks:
            reasons = " ".join(dict.fromkeys(self.unavailable.values()))
            raise InputError(f"No entry of the suite {suite.name} can be played here. {reasons}")

    def _checked(self, name: str, entry: Entry, whole: Benchmark, most: int | None) -> Benchmark:
        benchmark = replace(whole, tasks=min(whole.tasks, most or whole.tasks))
        found = benchmark.hash_tasks()
        is_cut = benchmark.tasks < whole.tasks
        if entry.hash is None or is_cut or (found != entry.hash and self._is_intact(entry)):
            self.unfrozen.append(name)
        elif found != entry.hash:
            raise InputError(
                f"Its tasks have changed: their hash is {found}, and was frozen as {entry.hash}. "
                "Results would not compare with earlier ones. "
                "If that is meant, run `gym-agents freeze` on the suite's file."
            )
        return replace(benchmark, task_hash=found)

    def _is_intact(self, entry: Entry) -> bool:
        """Say whether only the run's own options, such as another split, make its tasks differ."""
        try:
            return self._make(entry.env, entry.options, entry.tasks).hash_tasks() == entry.hash
        except InputError:
            return False


def _lacks(env: str, options: Mapping[str, Any]) -> list[str]:
    """Word what this machine lacks for an environment, which tells a missing program from a wrong option."""
    from gym_agents.envs.web.browser.finding import require_browser
    from gym_agents.sandbox.opening import require_sandbox

    try:
        factory = factory_of(env)
    except InputError:
        return []
    sandbox = "docker" if options.get("sandbox") == "docker" else "bubblewrap"
    own = [factory.require_installed] if hasattr(factory, "require_installed") else []
    messages = []
    for require in (*own, require_browser, partial(require_sandbox, sandbox)):
        try:
            require()
        except InputError as error:
            messages.append(str(error))
    return messages


def _lineups(
    benchmarks: Mapping[str, Benchmark],
    agent: Player | Mapping[str, Player],
    naming: Naming,
    base_url: str | Mapping[str, str] | None,
) -> dict[str, Lineup]:
    """What is given for a seat goes to the entries that have it. A seat that none has is refused."""
    known = {key for each in benchmarks.values() for key in _keys(each.found.seats)}

    def for_seats(given: Any, seats: Sequence[str]) -> Any:
        if not isinstance(given, Mapping):
            return given
        return {key: value for key, value in given.items() if key in _keys(seats) or key not in known}

    lineups = {}
    for name, each in benchmarks.items():
        seats = each.found.seats
        own = replace(naming, options=for_seats(naming.options, seats))
        lineups[name] = Lineup.of(
            each.env, each.found, for_seats(agent, seats), own, for_seats(base_url, seats)
        )
    return lineups


def _keys(seats: Sequence[str]) -> set[str]:
    return {OTHERS, *seats, *(role_of(seat) for seat in seats)}
