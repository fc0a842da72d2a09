"""The child process: it keeps each episode's game and random state, and undoes refused actions."""

import copy
import functools
import importlib
import json
import os
import random
import re
import signal
import sys
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from gym_agents.core.errors import InputError
from gym_agents.envs.bridges.hosting.offline import NetworkRefused, refuse_network, skip_downloads
from gym_agents.envs.bridges.hosting.protocol import Refused, Report, Setup, Table


@dataclass(frozen=True, slots=True)
class Paused:
    """An episode between requests, with the state in which it left the global generators."""

    table: Table
    python_state: Any
    numpy_state: Any

    @classmethod
    def of(cls, table: Table) -> "Paused":
        return cls(table, random.getstate(), np.random.get_state())

    def resume(self) -> Table:
        """Give a copy to play on, so that this one remains to fall back on."""
        table = copy.deepcopy(self.table)
        random.setstate(self.python_state)
        np.random.set_state(self.numpy_state)
        return table


def serve(network: bool) -> None:
    """Answer requests until the caller goes away."""
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # A game that prints or prompts must not touch the pipes.
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, sys.stdin.fileno())
    os.dup2(nothing, sys.stdout.fileno())
    if not network:
        refuse_network()
        skip_downloads()
    episodes: dict[int, Paused] = {}
    for line in requests:
        request = json.loads(line)
        # In case the caller is gone by then. The signal ends this process even inside a game's C code.
        signal.alarm(request["seconds"])
        answer = _answer(request, episodes)
        signal.alarm(0)
        print(json.dumps(answer), file=answers, flush=True)


def _answer(request: dict[str, Any], episodes: dict[int, Paused]) -> dict[str, Any]:
    try:
        if request["do"] == "describe":
            return asdict(_describe(json.dumps(request["setup"])))
        if request["do"] == "begin":
            table = _begin(Setup(**request["setup"]), request["seed"])
            episodes[request["table"]] = Paused.of(table)
            return asdict(table.report())
        if request["do"] == "play":
            episodes[request["table"]], report = _play(episodes[request["table"]], request["action"])
            return asdict(report)
        episodes.pop(request["table"], None)
        return {}
    except InputError as error:
        return {"error": str(error), "is_input": True}
    except NetworkRefused:
        return {"error": "This game uses the network. Allow that with network=true.", "is_input": True}
    except Exception as error:
        return {"error": _explain(error), "is_input": request["do"] == "describe"}


@functools.cache
def _describe(setup: str) -> Report:
    return _begin(Setup(**json.loads(setup)), seed=0).report()


def _begin(setup: Setup, seed: int) -> Table:
    """Each episode gets a new game, since some keep state, such as a shuffled deck, across resets."""
    module = importlib.import_module(f"{__package__}.{setup.package}_table")
    random.seed(seed)
    np.random.seed(seed)
    table: Table = module.open_table(setup, seed)
    return table


def _play(before: Paused, action: str) -> tuple[Paused, Report]:
    table = before.resume()
    try:
        report = table.play(action)
    except Refused as refusal:
        complaint = str(refusal) or "That move is not allowed."
    except Exception as error:
        complaint = f"The game could not handle that action ({type(error).__name__})."
    else:
        return Paused.of(table), report
    return before, replace(before.table.report(), complaint=complaint)


def _explain(error: Exception) -> str:
    if isinstance(error, LookupError) and (data := re.search(r"nltk\.download\('(\w+)'\)", str(error))):
        return f"This game needs NLTK's {data[1]!r} data. Fetch it with: python -m nltk.downloader {data[1]}"
    if isinstance(error, SyntaxError):
        return f"The game's source does not compile on this Python; it may need a newer one: {error}"
    return f"The game failed: {type(error).__name__}: {' '.join(str(error).split())[:300]}"
