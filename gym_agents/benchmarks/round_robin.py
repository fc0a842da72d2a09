"""A round robin: each pair of agents plays the same tasks from both sides. A seating is an ordinary run."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gym_agents.agents.own.source import describe_object
from gym_agents.benchmarks.evaluation import Benchmark
from gym_agents.benchmarks.lineup import Lineup, Naming, Player, keyed_urls, require_playable
from gym_agents.benchmarks.standings import Scores, Standings, seatings_of
from gym_agents.core.episode import OTHERS
from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.files import write_json
from gym_agents.core.outputs import begun_with, claim_folder
from gym_agents.models.protocol import Sampling
from gym_agents.rollout.run_folder import leftovers_of, read_episodes
from gym_agents.rollout.survey import Survey

TOURNAMENT_FORMAT = 1
MANIFEST = "tournament.json"


def tournament(
    env: str,
    agents: Sequence[Player] | Mapping[str, Player] | None,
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
    device: str = "auto",
    progress: bool = False,
) -> Standings:
    """Rate `agents`, a list or a mapping by label; with none, the game's own scripts.

    `base_url` and `agent_options` may go by label too. All else, and resuming, is as in `evaluate`.
    """
    benchmark = Benchmark.of(env, options, tasks, attempts, seed, concurrency)
    found, folder = benchmark.found, Path(out).expanduser()
    if len(found.leads) < 2:
        raise InputError(f"A tournament needs a game with two or more scored seats, and {env} has one.")
    players = _labelled(agents or _shared_scripts(found))
    urls = keyed_urls(base_url)
    for label in urls.keys() - {OTHERS, *players}:
        raise InputError(unknown_name("agent", label, players))
    for player, seat in itertools.product(players.values(), found.leads):
        require_playable(env, found, player, seat)
    naming = Naming(Sampling(temperature, max_tokens), attempts, device, agent_options or {})
    naming.refuse_unused(players, urls)
    own = naming.share_options(players)
    named = [naming.named(players[label], urls.get(label, urls.get(OTHERS)), own[label]) for label in players]
    entrants = [{"label": label, **each.settings} for label, each in zip(players, named, strict=True)]
    settings = benchmark.settings | {"agents": entrants}
    if not begun_with(folder, MANIFEST, TOURNAMENT_FORMAT, settings, leftovers_of):
        for each in named:
            each.build()
    with claim_folder(folder, MANIFEST, TOURNAMENT_FORMAT, settings, leftovers_of):
        labels = list(players)
        scores = Scores(labels, found.leads)
        pairs = itertools.combinations(range(len(players)), 2)
        for seating in (each for pair in pairs for each in seatings_of(pair, len(found.leads))):
            run = folder / "runs" / "-".join(map(str, seating))
            lineup = Lineup({seat: named[index] for seat, index in zip(found.leads, seating, strict=True)})
            summary = benchmark.run(lineup, run, progress, " v ".join(labels[index] for index in seating))
            scores.add(seating, read_episodes(run))
            # Something is down, and every further seating would wait on it too.
            if not summary.episodes:
                break
        standings = scores.standings()
        write_json(folder / "standings.json", {"format": TOURNAMENT_FORMAT, **asdict(standings)})
    return standings


def _shared_scripts(found: Survey) -> list[str]:
    offered = [found.scripts.get(seat, ()) for seat in found.leads]
    return [f"script:{name}" for name in offered[0] if all(name in names for names in offered)]


def _labelled(agents: Sequence[Player] | Mapping[str, Player]) -> dict[str, Player]:
    if isinstance(agents, str) or len(agents) < 2:
        raise InputError("A tournament needs two or more agents.")
    if isinstance(agents, Mapping):
        return dict(agents)
    players = {each if isinstance(each, str) else describe_object(each)["name"]: each for each in agents}
    if len(players) < len(agents):
        raise InputError("Two agents have the same name. Give each a label.")
    return players
