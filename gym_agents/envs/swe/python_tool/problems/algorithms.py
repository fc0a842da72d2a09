"""Problems that call for a search or a simulation."""

import random
from collections import deque

from gym_agents.envs.swe.python_tool.problem import Problem, code
from gym_agents.envs.swe.python_tool.problems.materials import lines, table


def route(rng: random.Random, level: int) -> Problem:
    side = rng.randint(*((12, 16), (25, 35), (40, 50))[level])
    grid = [[rng.randint(1, 99) for _ in range(side)] for _ in range(side)]
    moves = [(0, 1), (1, 0), (0, -1), (-1, 0)][: 4 if level else 2]
    toll = rng.randint(5, 40) if level == 2 else 0
    best = {(0, 0, move): 0 for move in moves}
    waiting = deque(best)
    while waiting:
        row, column, heading = state = waiting.popleft()
        for move in moves:
            onward = (row + move[0], column + move[1], move if toll else moves[0])
            if 0 <= onward[0] < side and 0 <= onward[1] < side:
                cost = best[state] + grid[onward[0]][onward[1]] + toll * (move != heading)
                if cost < best.get(onward, cost + 1):
                    best[onward] = cost
                    waiting.append(onward)
    turning = f" Each step in another direction than the step before costs {toll} more." if toll else ""
    return Problem(
        "grid.txt is a square of costs. Walk from the top left cell to the bottom right one, a cell at a "
        f"time, going {'up, down, left or right' if level else 'only right or down'}. You pay for each cell "
        f"that you step onto, and so not for the first.{turning} What is the least that the walk can cost?",
        min(cost for (row, column, _), cost in best.items() if row == column == side - 1),
        code(f"""
            import heapq
            grid = [[int(cell) for cell in line.split()] for line in open("grid.txt")]
            size, moves, turn_cost = len(grid), {moves}, {toll}
            heap, seen = [(0, 0, 0, move) for move in sorted(moves)], set()
            while heap[0][1:3] != (size - 1, size - 1):
                cost, r, c, last = heapq.heappop(heap)
                if (r, c, last) not in seen:
                    seen.add((r, c, last))
                    for dr, dc in moves:
                        if 0 <= r + dr < size and 0 <= c + dc < size:
                            paid = grid[r + dr][c + dc] + turn_cost * ((dr, dc) != last)
                            heapq.heappush(heap, (cost + paid, r + dr, c + dc, (dr, dc)))
            print(heap[0][0])
        """),
        {"grid.txt": lines(" ".join(map(str, row)) for row in grid)},
    )


def knapsack(rng: random.Random, level: int) -> Problem:
    count = (14, 50, 90)[level]
    weights = [rng.randint(5, 60) for _ in range(count)]
    # Values follow weights closely, so that a greedy choice seldom wins.
    values = [40 * weight + rng.randint(0, 300) for weight in weights]
    makers = [rng.randrange(count // 3) if level == 2 else item for item in range(count)]
    capacity = sum(weights) // (5 if level == 2 else 3) + rng.randrange(10)
    best = [0] * (capacity + 1)
    for maker in sorted(set(makers)):
        before = list(best)
        for item in (item for item in range(count) if makers[item] == maker):
            for room in range(weights[item], capacity + 1):
                best[room] = max(best[room], before[room - weights[item]] + values[item])
    rule = ", and no two may have the same maker" if level == 2 else ""
    rows = [(item + 1, f"M{makers[item]}", weights[item], values[item]) for item in range(count)]
    return Problem(
        f"Choose items from items.csv that weigh at most {capacity} together. Each can be taken once{rule}. "
        "What is the greatest total value?",
        best[capacity],
        code(f"""
            import csv
            groups = {{}}
            for row in csv.DictReader(open("items.csv")):
                group = groups.setdefault(row["{"maker" if level == 2 else "item"}"], [])
                group.append((int(row["weight"]), int(row["value"])))
            reached = {{0: 0}}
            for group in groups.values():
                for used, worth in list(reached.items()):
                    for weight, value in group:
                        if used + weight <= {capacity}:
                            reached[used + weight] = max(reached.get(used + weight, 0), worth + value)
            print(max(reached.values()))
        """),
        {"items.csv": table("item,maker,weight,value", rows)},
    )


def machine(rng: random.Random, level: int) -> Problem:
    modulus = rng.randrange(10**6, 10**7) | 1
    registers = dict.fromkeys("abcd", 1)

    def block(depth: int, size: int) -> tuple[list[str], list[tuple[str, str, str]]]:
        """Give the lines of a block, and the instructions that running it comes to."""
        text, steps = [], []
        for position in range(size):
            if depth and position % 4 == 2:
                times, (inner_text, inner_steps) = rng.randint(5, 25), block(depth - 1, 5)
                text += [f"repeat {times}", *inner_text, "end"]
                steps += inner_steps * times
            else:
                target, other = rng.sample("abcd", 2)
                operation = rng.choice(("add", "add", "mul", "xor"))
                source = other if operation != "mul" and rng.random() < 0.7 else str(rng.randint(2, 999))
                steps.append((operation, target, source))
                text.append(" ".join(steps[-1]))
        return text, steps

    text, steps = block(level, 60 if level == 0 else 16)
    for operation, target, source in steps:
        left, right = registers[target], registers[source] if source in registers else int(source)
        registers[target] = {"add": left + right, "mul": left * right, "xor": left ^ right}[
            operation
        ] % modulus
    loops = " The lines between `repeat N` and its `end` run N times." if level else ""
    return Problem(
        "program.txt is for a machine whose registers a, b, c and d start at 1. `add X Y`, `mul X Y` and "
        "`xor X Y` set register X to the sum, product or bitwise exclusive or of X and Y, modulo "
        f"{modulus}. Y is a register or a number.{loops} What is the sum of the four registers at the end?",
        sum(registers.values()),
        code(f"""
            from operator import add, mul, xor
            program = [line.split() for line in open("program.txt")]
            registers, loops, at = dict.fromkeys("abcd", 1), [], 0
            while at < len(program):
                name, *operands = program[at]
                if name == "repeat":
                    loops.append((at, int(operands[0])))
                elif name == "end":
                    start, left = loops.pop()
                    if left > 1:
                        loops.append((start, left - 1))
                        at = start
                else:
                    x, y = operands
                    value = registers[y] if y in registers else int(y)
                    operation = {{"add": add, "mul": mul, "xor": xor}}[name]
                    registers[x] = operation(registers[x], value) % {modulus}
                at += 1
            print(sum(registers.values()))
        """),
        {"program.txt": lines(text)},
    )


def automaton(rng: random.Random, level: int) -> Problem:
    width = rng.randint(*((40, 60), (100, 160), (201, 299))[level])
    steps = rng.randint(*((20, 50), (500, 1500), (10**12, 10**13))[level])
    start = row = rng.getrandbits(width)
    rule = rng.choice((90, 150) if level == 2 else (30, 45, 86, 106, 110))
    everything = (1 << width) - 1

    def turned(bits: int, places: int) -> int:
        return (bits << places % width | bits >> (width - places % width)) & everything

    if level == 2:
        # These rules are sums modulo 2, so 2^k steps are one step with neighbours 2^k cells away.
        for reach in (1 << power for power in range(steps.bit_length()) if steps >> power & 1):
            row = turned(row, reach) ^ turned(row, -reach) ^ (row if rule == 150 else 0)
    else:
        for _ in range(steps):
            left, right, centre, row = turned(row, 1), turned(row, -1), row, 0
            for case in (case for case in range(8) if rule >> case & 1):
                sides = (left if case & 4 else ~left) & (right if case & 1 else ~right)
                row |= sides & (centre if case & 2 else ~centre) & everything
    stepwise = f"""
        for _ in range({steps}):
            cells = [{rule} >> (4 * cells[i - 1] + 2 * cells[i] + cells[(i + 1) % n]) & 1 for i in range(n)]
    """
    by_doubling = f"""
        # The rule is linear modulo 2, so 2**k steps combine the cells that are 2**k away.
        for d in [2**k for k in range(64) if {steps} >> k & 1]:
            cells = [cells[(i - d) % n] ^ {"cells[i] ^ " * (rule == 150)}cells[(i + d) % n] for i in range(n)]
    """
    return Problem(
        "cells.txt is a ring of cells, each 0 or 1. In a step, all cells change at once: a cell C with L on "
        f"its left and R on its right becomes bit number 4L + 2C + R of the number {rule}, where bit 0 is "
        f"the lowest. After {steps} steps, what is the sum of the positions of the cells that are 1? "
        "The first cell has position 0.",
        sum(position for position in range(width) if row >> position & 1),
        code(
            'cells = [int(cell) for cell in open("cells.txt").read().strip()]\nn = len(cells)',
            by_doubling if level == 2 else stepwise,
            "print(sum(i for i in range(n) if cells[i]))",
        ),
        {"cells.txt": lines([f"{start:0{width}b}"[::-1]])},
    )
