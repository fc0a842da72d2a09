import random

import pytest

import gym_agents
from benchmarks.sokoban_solver import fewest_moves
from gym_agents.envs.puzzles.sokoban.rules import Board, Room, move, picture


def board_of(row):
    """A corridor: the second row of a grid that is otherwise wall."""

    def marked(marks):
        return sum(1 << (len(row) + column) for column, symbol in enumerate(row) if symbol in marks)

    return Board(Room(len(row), marked("_.$*@+"), marked(".*+")), marked("$*"), marked("@+"))


@pytest.mark.parametrize(
    ("before", "after"),
    [("#@_$.#", "#_@$.#"), ("#_@$.#", "#__@*#"), ("#@*__#", "#_+$_#"), ("#@$$.#", None), ("#._@$#", None)],
)
def test_a_move_walks_or_pushes_one_box_into_a_free_cell(before, after):
    moved = move(board_of(before), "right")
    assert (moved and picture(moved).splitlines()[1].replace(" ", "")) == after


@pytest.mark.parametrize(("row", "moves"), [("# @ _ $ _ . #", 3), ("# . @ $ _ #", None), ("# @ * #", 0)])
def test_the_independent_solver_agrees_with_hand_counts(row, moves):
    assert fewest_moves(row) == moves


def oracle_moves(env):
    for moves in range(1, 300):
        if env.step(env.oracle())[2]:
            return moves
    return None


@pytest.mark.parametrize(
    ("difficulty", "size", "boxes", "least"), [("easy", 6, 1, 5), ("medium", 7, 2, 14), ("hard", 8, 4, 18)]
)
def test_boards_are_as_documented_and_the_oracle_is_optimal(difficulty, size, boxes, least):
    env = gym_agents.make("Sokoban-v0", difficulty=difficulty)
    for seed in range(10):
        observation, _ = env.reset(seed=seed)
        assert (len(observation.split()), observation.count("$")) == (size * size, boxes)
        assert oracle_moves(env) == fewest_moves(observation) >= least


@pytest.mark.parametrize("difficulty", ["medium", "hard"])
def test_after_random_moves_the_oracle_wins_exactly_when_the_board_is_winnable(difficulty):
    env, rng, results = (
        gym_agents.make("Sokoban-v0", difficulty=difficulty, max_turns=400),
        random.Random(0),
        [],
    )
    for seed in range(20):
        _, info = env.reset(seed=seed)
        env.oracle()
        for _ in range(10):
            observation, *_, info = env.step(rng.choice(info["choices"]))
        results.append(oracle_moves(env))
        assert results[-1] == fewest_moves(observation)
    assert None in results and any(results)
