"""Problems about whole numbers, stated in full by the question."""

import math
import random
from collections import Counter

from gym_agents.envs.swe.python_tool.problem import Problem, code


def primes(rng: random.Random, level: int) -> Problem:
    size, span = ((10**4, 2000), (10**6, 30_000), (10**9, 60_000))[level]
    low = rng.randrange(size, 5 * size)
    high = low + rng.randrange(span, 2 * span)
    modulus = rng.choice((3, 5, 7, 11, 13))
    remainder = rng.randrange(1, modulus)
    is_prime = bytearray([1]) * (high - low + 1)
    for divisor in (2, *range(3, math.isqrt(high) + 1, 2)):
        first = -low % divisor
        is_prime[first::divisor] = bytes(len(range(first, len(is_prime), divisor)))
    return Problem(
        f"What is the sum of the primes from {low} to {high}, inclusive, that leave remainder {remainder} "
        f"when divided by {modulus}?",
        sum(low + at for at in range((remainder - low) % modulus, len(is_prime), modulus) if is_prime[at]),
        code(f"""
            from math import isqrt
            low, high = {low}, {high}
            composite = set()
            for d in range(2, isqrt(high) + 1):
                composite.update(range(max(d * d, (low + d - 1) // d * d), high + 1, d))
            print(sum(n for n in range(low, high + 1) if n not in composite and n % {modulus} == {remainder}))
        """),
    )


def recurrence(rng: random.Random, level: int) -> Problem:
    size = (100, 10**5, 10**15)[level]
    index, modulus = rng.randrange(size, 5 * size), rng.randrange(10**6, 10**9)
    first, second, near, far = (rng.randint(2, 99) for _ in range(4))
    # Raise x to the index, where x² stands for near·x + far, and keep it as low + high·x.
    low, high = 1, 0
    for bit in f"{index:b}":
        low, high = (low * low + high * high * far) % modulus, (2 * low + high * near) * high % modulus
        if bit == "1":
            low, high = high * far, low + high * near
    stepwise = f"""
        a, b = {first}, {second}
        for _ in range({index}):
            a, b = b, ({near} * b + {far} * a) % {modulus}
        print(a)
    """
    by_matrix = f"""
        n, m = {index}, {modulus}
        step, state = [[0, 1], [{far}, {near}]], [{first}, {second}]
        while n:
            if n % 2:
                state = [(row[0] * state[0] + row[1] * state[1]) % m for row in step]
            step = [[(row[0] * step[0][j] + row[1] * step[1][j]) % m for j in (0, 1)] for row in step]
            n //= 2
        print(state[0])
    """
    return Problem(
        f"A sequence has a(0) = {first}, a(1) = {second} and a(n) = {near} * a(n-1) + {far} * a(n-2). "
        f"What is a({index}) modulo {modulus}?",
        (low * first + high * second) % modulus,
        code(by_matrix if level == 2 else stepwise),
    )


def digits(rng: random.Random, level: int) -> Problem:
    size = (10**4, 10**5, 10**17)[level]
    top, divisor, banned = rng.randrange(size, 4 * size), rng.randint(3, 11), rng.randint(1, 9)
    allowed = [digit for digit in range(10) if digit != banned]
    # Count the prefixes that are already below the top's, by their digit sums. Zero is taken off at the end.
    below: Counter[int] = Counter()
    level_with_top: list[int] = [0]
    for limit in map(int, str(top + 1)):
        longer = Counter(
            (total + digit) % divisor for total in level_with_top for digit in allowed if digit < limit
        )
        for total, count in below.items():
            for digit in allowed:
                longer[(total + digit) % divisor] += count
        below, level_with_top = longer, [total + limit for total in level_with_top if limit != banned]
    one_by_one = f"""
        texts = map(str, range(1, {top} + 1))
        print(sum("{banned}" not in text and sum(map(int, text)) % {divisor} == 0 for text in texts))
    """
    by_digit = f"""
        from functools import lru_cache
        top = [int(digit) for digit in "{top}"]
        @lru_cache(None)
        def count(place, total, tight):
            if place == len(top):
                return total == 0
            choices = [d for d in range(top[place] + 1 if tight else 10) if d != {banned}]
            return sum(count(place + 1, (total + d) % {divisor}, tight and d == top[place]) for d in choices)
        print(count(0, 0, True) - 1)
    """
    return Problem(
        f"How many whole numbers from 1 to {top}, inclusive, have no digit {banned} and a digit sum that is "
        f"divisible by {divisor}?",
        below[0] - 1,
        code(by_digit if level == 2 else one_by_one),
    )


def coins(rng: random.Random, level: int) -> Problem:
    values = [1, *sorted(rng.sample(range(2, 60), 4 + 2 * level))]
    amount = rng.randrange(*((200, 600), (2000, 5000), (2000, 5000))[level])
    # The hardest level has a stock of each coin, which together come to about twice the amount.
    stock = [
        2 * amount // (len(values) * value) + rng.randint(1, 9) if level == 2 else amount for value in values
    ]
    ways = [1] + [0] * amount
    for value, count in zip(values, stock, strict=True):
        # Multiply the generating function by (1 - x^(value·(count+1))) / (1 - x^value).
        for total in range(amount, value * (count + 1) - 1, -1):
            ways[total] -= ways[total - value * (count + 1)]
        for total in range(value, amount + 1):
            ways[total] += ways[total - value]
    unlimited = f"""
        ways = [1] + [0] * {amount}
        for coin in {values}:
            for total in range(coin, len(ways)):
                ways[total] += ways[total - coin]
        print(ways[-1])
    """
    limited = f"""
        ways = [1] + [0] * {amount}
        for coin, stock in zip({values}, {stock}):
            ways = [sum(ways[max(t % coin, t - coin * stock) : t + 1 : coin]) for t in range(len(ways))]
        print(ways[-1])
    """
    supply = f"You have {stock} of them, in that order" if level == 2 else "You have plenty of each"
    return Problem(
        f"Coins are worth {values}. {supply}. In how many ways can you pay exactly {amount}? "
        "Ways differ only in how many coins of each value they use.",
        ways[amount],
        code(limited if level == 2 else unlimited),
    )
