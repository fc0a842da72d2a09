"""What each built-in environment sets first, and how it answers a recorded player."""

import json
from contextlib import closing
from pathlib import Path

from gym_agents.benchmarks.task_set import task_hash
from gym_agents.core.hashing import digest
from gym_agents.core.match import Match
from gym_agents.core.registry import make_for_split
from tests.support.commands import ROOT
from tests.support.household_files import own_rules, write_game
from tests.support.retail import write_retail

RECORD = Path(__file__).with_name("tasks.json")
TASKS = 3


def options_of(env, folder):
    """Give the options that an environment cannot do without, and write the files that they name."""
    if env == "ALFWorld-v0":
        write_game(folder / "game.tw-pddl")
        return {"games": str(folder / "game.tw-pddl")}
    if env == "Questions-v0":
        (folder / "questions.csv").write_text(
            "question,answer\nWhat is half of 5?,2.5\nWho wrote Emma?,Austen\n"
        )
        return {"questions": str(folder / "questions.csv")}
    if env == "Tau2Retail-v0":
        return {"data": str(write_retail(folder))}
    return {
        "Browser-v0": {"tasks": str(ROOT / "envs/browser/tasks.yaml")},
        "Debate-v0": {"env": "FrozenLake-v0"},
        "GEM-v0": {"game": "game:GuessTheNumber-v0-easy"},
        "PlannerExecutor-v0": {"env": "FrozenLake-v0"},
        "ScienceWorld-v0": {"task": "find-non-living-thing"},
        "TextArena-v0": {"game": "KuhnPoker-v0"},
        "ToolWorld-v0": {"world": str(ROOT / "tests/samples/world-1")},
    }.get(env, {})


def observe(env, folder, moves=None):
    """Play the recorded `moves`, or else the oracle's. So a better oracle changes no record."""
    options = options_of(env, folder)
    supplied = env in ("ALFWorld-v0", "Browser-v0", "GEM-v0", "Questions-v0", "TextArena-v0", "ToolWorld-v0")
    splits = ["all"] if supplied else ["train", "test"]
    with own_rules():
        found = {split: task_hash(env, options, split, TASKS) for split in splits}
        with closing(Match.of(make_for_split(env, options, splits[0]))) as match:
            if match.declared("repeatable", True) and not match.declared("default_concurrency"):
                found |= _play(match, moves)
    return found


def _play(match, recorded):
    match.reset(0)
    moves, seen = [], []
    while match.ending is None and moves != recorded:
        moves.append(recorded[len(moves)] if recorded else _oracles_move(match))
        seen.append([match.step(moves[-1]), dict(match.observations), str(match.ending)])
    return {"episode": digest(seen), "moves": moves}


def _oracles_move(match):
    return {seat: match.oracle(seat) if match.has_oracle else "pass" for seat in match.movers}


def recorded_tasks():
    return json.loads(RECORD.read_text(encoding="utf-8"))
