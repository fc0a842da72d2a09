"""Time MiniWoB-v0 against browsergym-miniwob: the same pages, actions and Chromium, with its delays off.

The two take turns, a task each, and the first episode of a turn is not timed. Episodes follow one another
with no pause, so what we prepare for the next reset is paid for within the timed calls. The peer's
observation always holds a screenshot and the DOM too. It is installed in `.peers/browsergym` on first use.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import gym_agents
from gym_agents.envs.web.browser.actions import Action
from gym_agents.envs.web.browser.finding import require_browser
from gym_agents.envs.web.miniwob.catalog import pages_folder

PEER = "browsergym-miniwob==0.14.3"
PEER_FOLDER = Path(__file__).parents[1] / ".peers" / "browsergym"
PEER_TRIES = 4
LEAST_SPEED_UP = 3

Move = tuple[str, str, int, str]
"""A verb, a role, which element of that role, and any text."""
SUBMIT: Move = ("click", "button", -1, "")
PLANS: dict[str, list[Move]] = {
    "click-test": [SUBMIT],
    "click-checkboxes-large": [*(("click", "checkbox", index, "") for index in range(3)), SUBMIT],
    "enter-text": [("type", "textbox", 0, "Marguerite"), SUBMIT],
    "login-user": [("type", "textbox", 0, "tula"), ("type", "textbox", 1, "oKk4"), SUBMIT],
    "click-tab-2": [("click", "link", 1, ""), ("click", "link", 2, "")],
    "use-autocomplete": [("type", "textbox", 0, "Ben")],
    "read-table": [("type", "textbox", 0, "Bruce"), SUBMIT],
}


def peer_python() -> Path:
    python = PEER_FOLDER / "bin" / "python"
    if not any(PEER_FOLDER.glob("lib/*/site-packages/browsergym_miniwob-*")):
        print(f"Installing {PEER} in {PEER_FOLDER}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", PEER_FOLDER], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True)
    return python


def our_episode(env: Any, seed: int, plan: list[Move]) -> list[float]:
    started = time.perf_counter()
    env.reset(seed=seed)
    seconds = [time.perf_counter() - started]
    for verb, role, index, text in plan:
        action = str(Action(verb, env.unwrapped.view.find(role)[index].number, text or None))
        started = time.perf_counter()
        observation, *_, info = env.step(action)
        seconds.append(time.perf_counter() - started)
        if not info["valid"]:
            sys.exit(f"{action} failed: {observation}")
    return seconds


def peer_episode(peer: "subprocess.Popen[str]", task: str, seed: int) -> list[float]:
    assert peer.stdin and peer.stdout
    # The peer gives an action half a second, which a busy machine can miss.
    for _ in range(PEER_TRIES):
        print(json.dumps([task, seed, PLANS[task]]), file=peer.stdin, flush=True)
        if seconds := json.loads(peer.stdout.readline() or sys.exit("The peer stopped.")):
            return list(seconds)
    sys.exit(f"The peer failed {task} {PEER_TRIES} times.")


def report(name: str, ours: list[list[float]], theirs: list[list[float]]) -> list[float]:
    """Print the median reset and step of both sides, and return the two ratios."""
    line, ratios = f"{name:<24}", []
    for part in (slice(0, 1), slice(1, None)):
        medians = [
            1000 * statistics.median(each for times in side for each in times[part])
            for side in (theirs, ours)
        ]
        ratios.append(medians[0] / medians[1])
        line += f"{medians[0]:>12.0f}{medians[1]:>8.1f}{ratios[-1]:>7.1f}x"
    print(line, flush=True)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=3, help="for each task")
    episodes = parser.parse_args().episodes
    script, pages = Path(__file__).with_name("browsergym_miniwob.py"), (pages_folder() / "miniwob").as_uri()
    command = [str(peer_python()), str(script), require_browser(), f"{pages}/"]
    ours: list[list[float]] = []
    theirs: list[list[float]] = []
    print(
        f"{'Median, ms':<24}"
        + "".join(f"{f'peer {kind}':>12}{'ours':>8}{'':>8}" for kind in ("reset", "step"))
    )
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
        gym_agents.make("MiniWoB-v0", task=list(PLANS)) as env,
    ):
        for index, (task, plan) in enumerate(PLANS.items()):
            rounds = range(episodes + 1)
            theirs += [peer_episode(peer, task, episode) for episode in rounds][1:]
            ours += [our_episode(env, episode * len(PLANS) + index, plan) for episode in rounds][1:]
            report(task, ours[-episodes:], theirs[-episodes:])
    ratios = report("All", ours, theirs)
    # A median of steps leaves out the one that shares the machine with the next reset's preparation.
    print(f"All the timed calls together: {sum(map(sum, theirs)) / sum(map(sum, ours)):.1f}x")
    if min(ratios) < LEAST_SPEED_UP:
        sys.exit(f"Missed: reset and step {LEAST_SPEED_UP}x faster.")


if __name__ == "__main__":
    main()
