"""The peer's side of `puzzle_speed.py`. It runs in the peer's own environment and prints JSON lines."""

import json
import sys
import time

import gem

WALL, GOAL = 0, 2
BOXES, PLAYER = (3, 4), 5


def symbol(fixed: int, state: int) -> str:
    """Redraw a cell in the usual symbols, since the peer's own picture hides a goal under the player."""
    if fixed == WALL:
        return "#"
    pair = "$*" if state in BOXES else "@+" if state == PLAYER else "_."
    return pair[int(fixed == GOAL)]


def main() -> None:
    env = gem.make("game:Sokoban-v0-hard")
    for seed in range(int(sys.argv[1])):
        started = time.process_time()
        # The peer retries with the next seeds, so neighbouring seeds can give one board.
        env.reset(seed=100 * seed)
        seconds = time.process_time() - started
        rows = zip(env.room_fixed, env.room_state, strict=True)
        picture = "\n".join(" ".join(map(symbol, fixed, state)) for fixed, state in rows)
        print(json.dumps({"seconds": seconds, "picture": picture}), flush=True)


if __name__ == "__main__":
    main()
