"""Runs `check` on many tasks of each split, at each difficulty of the generated environments."""

import argparse
import sys

import gym_agents

_NAMED = ("easy", "medium", "hard")
_SETTINGS: dict[str, list[dict[str, object]]] = {
    **{
        f"{name}-v0": [{"difficulty": level} for level in _NAMED]
        for name in ("Household", "Sokoban", "Minesweeper", "FrozenLake")
    },
    "SearchQA-v0": [{"difficulty": hops} for hops in range(1, 5)],
    "SQL-v0": [{"difficulty": level} for level in (*_NAMED, "extra")],
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("envs", nargs="*", default=list(_SETTINGS), metavar="ENV")
    parser.add_argument("--tasks", type=int, default=1000)
    arguments, failures = parser.parse_args(), 0
    for env in arguments.envs:
        for options in _SETTINGS[env]:
            checks = gym_agents.check(env, options=options, tasks=arguments.tasks).checks
            passed = sum(each.status == "passed" for each in checks)
            notable = [each for each in checks if each.name == "oracle" or each.status != "passed"]
            findings = "; ".join(f"{each.name} {each.detail}" for each in notable)
            print(f"{env} {options}: {passed} of {len(checks)} checks passed; {findings}", flush=True)
            failures += len(checks) - passed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
