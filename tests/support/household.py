"""Ways to play a household environment."""

import random
import re


def demonstrate(env):
    """Let the oracle finish the episode, which it must win by valid moves. Give its commands and replies."""
    turns = []
    while True:
        command = env.oracle()
        observation, _, terminated, truncated, info = env.step(command)
        turns.append((command, observation))
        assert info["valid"] and not truncated, (info["task_id"], turns)
        if terminated:
            assert info["success"]
            return turns


def play_randomly(env, info, turns, seed):
    """Draw a verb and then a command, so that things get moved. Say whether the episode goes on."""
    rng = random.Random(seed)
    for _ in range(turns):
        verb = rng.choice(
            sorted({each.split()[0] for each in info["choices"]} - {"help", "look", "inventory"})
        )
        command = rng.choice([each for each in info["choices"] if each.startswith(verb)])
        _, _, terminated, truncated, info = env.step(command)
        assert info["valid"]
        if terminated or truncated:
            return False
    return True


def unseen_names(opening, turns):
    """List the names that a command used before any reply had shown them."""
    seen, unseen = set(re.findall(r"\w+ \d+", opening)), []
    for command, observation in turns:
        unseen += [name for name in re.findall(r"\w+ \d+", command) if name not in seen]
        seen.update(re.findall(r"\w+ \d+", observation))
    return unseen
