"""Checks of the interface: Farama's own, our `info` contract, and junk actions."""

import contextlib
import io
import itertools
import json
import math
import re
import warnings
from collections.abc import Callable
from typing import Any

import gymnasium
from gymnasium.utils.env_checker import check_env
from pettingzoo import ParallelEnv
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from gym_agents.benchmarks.checks.subject import (
    Failure,
    NotPromised,
    Play,
    Subject,
    mixed_policy,
    oracle_policy,
)
from gym_agents.core.base import EnvBase
from gym_agents.core.episode import Ending
from gym_agents.core.game import TextGame
from gym_agents.core.parallel import ParallelGame

_CYCLES = 50
_ALWAYS = ("task_id", "task_type", "difficulty", "state_key")
_AFTER_A_STEP = ("valid", "success", "rewards")
_JUNK = (
    "",
    " \n\t ",
    "?!",
    "\x00\x1b[2J",
    "\ud800 \U0001f916 \u202e \u0663 \u00b2",
    "\u00b2",
    "x" * 100_000,
    "9" * 5_000,
    "[" * 5_000,
    "NaN",
    "-1e999",
    "<think>never closed",
    "</action><action></action>",
    "{0.__class__} %s ${HOME}",
    "'; DROP TABLE x; --",
    '{"name": "no_such_tool", "arguments": {}}',
    '{"name": null, "arguments": [1]}',
    '{"name": "',
)
_JUNK_ARGUMENTS: tuple[object, ...] = (
    None,
    "",
    -(10**30),
    1e308,
    [[]],
    {"": {}},
    "\x00\ud800",
    "'; DROP TABLE x; --",
)


def check_farama(subject: Subject) -> str:
    """Warnings count as failures, but for PettingZoo's one about text not being a Box."""
    with contextlib.ExitStack() as stack:
        caught = stack.enter_context(warnings.catch_warnings(record=True))
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        warnings.simplefilter("always", UserWarning)
        warnings.filterwarnings("ignore", "Action space for each agent probably should be")
        passed = _run_checkers(lambda: stack.enter_context(subject.open()).env)
    for warning in caught:
        if issubclass(warning.category, UserWarning):
            raise Failure(re.sub(r"\x1b\[[0-9;]*m", "", str(warning.message)))
    return passed


def _run_checkers(make: Callable[[], Any]) -> str:
    env = make()
    repeatable = getattr(env.unwrapped, "repeatable", True)
    if isinstance(env, gymnasium.Env):
        if not repeatable:
            raise NotPromised("check_env demands a repeatable environment")
        check_env(env.unwrapped, skip_render_check=env.spec is None)
        return "check_env"
    tests: list[tuple[Any, Any]] = []
    if not isinstance(env, ParallelEnv):
        tests.append((api_test, env))
        if repeatable:
            tests.append((seed_test, make))
    if isinstance(env, ParallelEnv) or (isinstance(env, TextGame) and env.simultaneous):
        make_parallel = make if isinstance(env, ParallelEnv) else lambda: ParallelGame(make())
        tests.append((parallel_api_test, make_parallel()))
        if repeatable:
            tests.append((parallel_seed_test, make_parallel))
    for test, argument in tests:
        test(argument, num_cycles=_CYCLES)
    return ", ".join(test.__name__ for test, _ in tests)


def check_info(subject: Subject) -> str:
    with subject.open() as match:
        is_ours = isinstance(match.env.unwrapped, EnvBase)
        for seed in subject.replayed_seeds(match):
            play = Play.begin(match, seed)
            earlier: list[dict[str, Any]] = []
            for _ in play.snapshots(mixed_policy):
                for seat in match.movers or match.seats:
                    if not isinstance(match.observations[seat], str):
                        raise Failure(
                            f"seed {seed}: an observation is {type(match.observations[seat]).__name__}"
                        )
                    if is_ours:
                        _check_one_info(play, seat, earlier)
            if match.ending is None:
                raise Failure(f"seed {seed}: the episode had not ended after {play.steps} steps")
        if is_ours and not match.is_game:
            _check_flags_and_sums(Play.begin(match, 0))
    return (
        "fresh and JSON-safe, with the standard keys"
        if is_ours
        else "observations are text, and episodes end"
    )


def _check_one_info(play: Play, seat: str, earlier: list[dict[str, Any]]) -> None:
    info, place = play.match.infos[seat], f"seed {play.seed}, step {play.steps}"
    try:
        json.dumps(info, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise Failure(f"{place}: info is not JSON-safe ({error})") from None
    if any(info is each for each in earlier):
        raise Failure(f"{place}: the same info object was returned before")
    earlier.append(info)
    for key in (*_ALWAYS, *(_AFTER_A_STEP if play.steps else ["instructions"])):
        if key not in info:
            raise Failure(f"{place}: info lacks {key!r}")


def _check_flags_and_sums(play: Play) -> None:
    """`Match` hides the raw reward and flags, so this steps the environment itself."""
    match, seat = play.match, play.match.seats[0]
    play.seen = {seat: match.observations[seat]}
    while not play.ended:
        play.steps += 1
        _, reward, terminated, truncated, match.infos[seat] = match.env.step(mixed_policy(play, seat))
        if not math.isclose(reward, sum(match.infos[seat]["rewards"].values()), abs_tol=1e-9):
            raise Failure(f"the parts in info['rewards'] do not sum to the reward, {reward}")
        if terminated and truncated:
            raise Failure("terminated and truncated were both set")
        if terminated or truncated:
            return


def check_junk(subject: Subject) -> str:
    with subject.open() as match:
        play = Play.begin(match, 0)
        tools = [tool for info in play.briefings.values() for tool in info.get("tools", ())]
        actions = [*_JUNK, *(call for tool in tools for call in _junk_calls(tool))]
        policy = oracle_policy if match.has_oracle else mixed_policy
        length = play.finish(policy).steps
        for steps_before, junk in itertools.product(sorted({0, 1, length // 2, length - 1}), actions):
            play = Play.begin(match, 0)
            while play.steps < steps_before and not play.ended:
                play.step(policy)
            if not play.ended:
                _survive(play, junk)
    return f"{len(actions)} actions"


def _survive(play: Play, junk: str) -> None:
    match, movers, shown = play.match, play.match.movers, ascii(junk[:60])
    try:
        play.step(lambda play, seat: junk)
    except Exception as error:
        raise Failure(f"the action {shown} raised {type(error).__name__}: {str(error)[:200]}") from error
    # Later on, any reply may rightly close an episode that earlier ones have won.
    if play.steps == 1 and any(map(play.is_paid, movers)):
        raise Failure(f"the action {shown} is paid in full")
    has_ended_it = match.ending is Ending.TERMINATED and not match.declared("others_moved_last")
    if has_ended_it and not all(match.infos[seat].get("valid", True) for seat in movers):
        raise Failure(f"the invalid action {shown} ended the episode; it should only cost a turn")


def _junk_calls(tool: dict[str, Any]) -> list[str]:
    names = tool.get("parameters", {}).get("properties", {})
    return [
        json.dumps({"name": tool["name"], "arguments": dict.fromkeys(names, value)})
        for value in _JUNK_ARGUMENTS
    ]
