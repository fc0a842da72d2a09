"""`Sokoban-v0`."""

import random
from collections.abc import Sequence

from gym_agents.core.env import Outcome
from gym_agents.core.errors import InvalidAction
from gym_agents.envs.puzzles.puzzle import InSplit, Puzzle
from gym_agents.envs.puzzles.replies import parse_direction
from gym_agents.envs.puzzles.sokoban.generator import LEVELS, generate_board
from gym_agents.envs.puzzles.sokoban.rules import Board, move, open_moves, picture
from gym_agents.envs.puzzles.sokoban.search import Ring, best_move, rings_out_to


class Sokoban(Puzzle):
    instructions = (
        "Push every box onto a goal. Walking into a box pushes it, if the cell behind it is free. "
        "You cannot pull a box or undo a move.\n"
        "# is a wall, _ floor, . a goal, $ a box, * a box on a goal, @ you and + you on a goal.\n"
        "Reply with one move: up, down, left or right."
    )
    task_type = "sokoban"
    turn_limits = (20, 50, 100)

    def generate_within(self, rng: random.Random, in_split: InSplit) -> Board:
        return generate_board(LEVELS[self.difficulty], rng, in_split)

    def start(self) -> str:
        self.board: Board = self.task
        self._rings: Sequence[Ring] = ()
        return picture(self.board)

    def act(self, action: str) -> Outcome:
        direction = parse_direction(action)
        after = move(self.board, direction)
        if after is None:
            raise InvalidAction(f"The way {direction} is blocked.\n{picture(self.board)}")
        self.board = after
        if after.is_solved:
            return Outcome(f"Every box is on a goal.\n{picture(after)}", success=True)
        return Outcome(picture(after))

    def oracle(self) -> str:
        self._rings = rings_out_to(self.board, self._rings)
        return best_move(self._rings, self.board)

    def choices(self) -> list[str]:
        return list(open_moves(self.board))

    def visible_state(self) -> Board:
        return self.board
