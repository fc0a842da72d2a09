"""The peer's side of browser_speed.py, run in the peer's own environment.

It reads an episode a line, plays it, and writes the seconds that the reset and each step took:
none at all if an action failed.
"""

import importlib
import json
import logging
import sys
import time
from typing import Any


def use_browser(program: str) -> None:
    """BrowserGym has no setting for the browser of its chat window, so every launch is given ours."""
    browser_type = importlib.import_module("playwright.sync_api").BrowserType
    launch = browser_type.launch

    def launch_ours(self: Any, **options: Any) -> Any:
        # The chat window asks for web fonts. They fail at once, so no network is reached or waited for.
        arguments = [*options.get("args", ()), "--host-resolver-rules=MAP * ~NOTFOUND"]
        return launch(self, **options | {"executable_path": program, "args": arguments})

    browser_type.launch = launch_ours


def action_for(observation: dict[str, Any], verb: str, role: str, index: int, text: str) -> str:
    nodes = observation["axtree_object"]["nodes"]
    found = [node["browsergym_id"] for node in nodes if node.get("role", {}).get("value") == role]
    return f"click({found[index]!r})" if verb == "click" else f"fill({found[index]!r}, {text!r})"


def main() -> None:
    program, pages = sys.argv[1:]
    use_browser(program)
    logging.disable(logging.WARNING)
    importlib.import_module("browsergym.miniwob")
    gymnasium = importlib.import_module("gymnasium")
    envs: dict[str, Any] = {}
    for line in sys.stdin:
        task, seed, plan = json.loads(line)
        if task not in envs:
            for env in envs.values():
                env.close()
            delays = {"slow_mo": 0, "pre_observation_delay": 0}
            envs = {
                task: gymnasium.make(f"browsergym/miniwob.{task}", task_kwargs={"base_url": pages}, **delays)
            }
        started = time.perf_counter()
        observation, _ = envs[task].reset(seed=seed)
        seconds = [time.perf_counter() - started]
        for move in plan:
            action = action_for(observation, *move)
            started = time.perf_counter()
            observation, *_ = envs[task].step(action)
            seconds.append(time.perf_counter() - started)
            if observation["last_action_error"]:
                print(f"{task}: {observation['last_action_error'].splitlines()[0]}", file=sys.stderr)
                seconds = []
                break
        print(json.dumps(seconds), flush=True)
    for env in envs.values():
        env.close()


if __name__ == "__main__":
    main()
