import pytest

import gym_agents

UP = ["**Up**", "`up`", '"up"', "Action: go up!", "\\boxed{up}", "<answer>up</answer>", "```text\nup\n```"]
UP += ["I'll move up.", "The way left is blocked.\n\nFinal answer: UP"]
CELL = ["`reveal 1 2`", "reveal (1, 2)", "Reveal row 1, column 2.", "Cell 3 4 is a mine.\nreveal 1 2"]
NO_DIRECTION = ["", "up, left", "up\nleft", "1. up\n2. left", "do not go up", "upward"]
NO_CELL = ["reveal -1 2", "column 2 row 1", "flag 1 2", "reveal 1 2\nreveal 1 3", "reveal 1 2 3"]


@pytest.mark.parametrize(
    ("env_id", "plain", "dressed", "unclear"),
    [
        ("Sokoban-v0", "up", UP, NO_DIRECTION),
        ("FrozenLake-v0", "up", UP, NO_DIRECTION),
        ("Minesweeper-v0", "reveal 1 2", CELL, NO_CELL),
    ],
)
def test_one_clear_move_is_played_however_it_is_dressed_and_no_other(env_id, plain, dressed, unclear):
    env = gym_agents.make(env_id, difficulty="easy")
    next(seed for seed in range(50) if plain in env.reset(seed=seed)[1]["choices"])
    for reply in dressed:
        assert env.fork().step(reply) == env.fork().step(plain), reply
    for reply in unclear:
        assert env.fork().step(reply)[0].startswith("Reply with one"), reply
