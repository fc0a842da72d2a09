import itertools
import random

import pytest

import gym_agents
from gym_agents.envs.puzzles.minesweeper.deduction import safe_cells
from gym_agents.envs.puzzles.minesweeper.rules import Field, picture, reveal, view_of


def layouts_that_fit(observation, mines):
    """Try every placing of the mines against the printed numbers."""
    rows = [line.split()[2:] for line in observation.splitlines()[2:]]
    cells = {
        (row, column): symbol for row, line in enumerate(rows, 1) for column, symbol in enumerate(line, 1)
    }
    numbers = {place: int(symbol) for place, symbol in cells.items() if symbol != "?"}
    for layout in itertools.combinations([place for place in cells if place not in numbers], mines):
        if all(
            sum(abs(row - y) <= 1 and abs(column - x) <= 1 for y, x in layout) == count
            for (row, column), count in numbers.items()
        ):
            yield layout


def test_the_oracle_reveals_only_cells_that_are_safe_in_every_layout_that_fits():
    env = gym_agents.make("Minesweeper-v0", difficulty="easy")
    for seed in range(30):
        observation, _ = env.reset(seed=seed)
        terminated = False
        while not terminated:
            action = env.oracle()
            layouts = list(layouts_that_fit(observation, mines=4))
            place = tuple(map(int, action.split()[1:]))
            assert layouts and not any(place in layout for layout in layouts)
            observation, _, terminated, _, _ = env.step(action)


def test_a_coin_flip_is_not_called_safe():
    assert safe_cells(view_of(Field(size=2, mines=0b0001, hidden=0b0011))) == 0


def test_a_zero_opens_its_surroundings():
    field = reveal(Field(size=3, mines=1, hidden=0b111_111_111), 1 << 8)
    assert picture(view_of(field)).splitlines()[2:] == ["1 | ? 1 0", "2 | 1 1 0", "3 | 0 0 0"]
    assert field.is_cleared


def test_the_oracle_goes_on_after_lucky_guesses():
    env, rng = gym_agents.make("Minesweeper-v0", difficulty="hard"), random.Random(0)
    for seed in range(40):
        _, info = env.reset(seed=seed)
        terminated = False
        while not terminated:
            guess = rng.choice(info["choices"])
            is_lucky = env.fork().step(guess)[0] != "That was a mine."
            _, reward, terminated, _, info = env.step(guess if is_lucky and env.turn < 6 else env.oracle())
        assert reward == 1


def test_each_mine_loses_the_game():
    env = gym_agents.make("Minesweeper-v0", difficulty="easy")
    _, info = env.reset(seed=0)
    steps = [env.fork().step(choice) for choice in info["choices"]]
    assert [step[1:4] for step in steps if step[0] == "That was a mine."] == [(0, True, False)] * 4


@pytest.mark.parametrize(("action", "complaint"), [("reveal 0 3", "from 1 to 7"), ("flag 1 1", "reveal 2 5")])
def test_a_bad_cell_is_explained(action, complaint):
    env = gym_agents.make("Minesweeper-v0")
    env.reset(seed=0)
    observation, _, terminated, _, info = env.step(action)
    assert complaint in observation and not info["valid"] and not terminated


def test_the_splits_share_no_opening_picture_and_no_mines():
    seen = {"train": set(), "test": set()}
    for split, found in seen.items():
        env = gym_agents.make("Minesweeper-v0", difficulty="easy", split=split)
        for seed in range(150):
            found |= {env.reset(seed=seed)[0], env.task.mines}
    assert not seen["train"] & seen["test"]
