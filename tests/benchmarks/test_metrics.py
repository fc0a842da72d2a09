import random

import pytest

from gym_agents.benchmarks.metrics import success_interval


@pytest.mark.parametrize(
    ("solved", "tasks", "interval"),
    # The first two are examples in Newcombe (1998); the others are n / (n + 1.96^2) and its mirror image.
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (20, 20, (0.8389, 1))],
)
def test_one_attempt_a_task_gives_wilsons_interval(solved, tasks, interval):
    rate, found = success_interval([[index < solved] for index in range(tasks)])
    assert rate == solved / tasks
    assert found == pytest.approx(interval, abs=1e-4)


def test_repeating_the_same_result_does_not_narrow_the_interval():
    outcomes = [index < 30 for index in range(50)]
    assert success_interval([[each] * 8 for each in outcomes]) == success_interval(
        [[each] for each in outcomes]
    )


def test_the_interval_covers_the_truth_when_attempts_at_a_task_are_alike():
    rng, covered = random.Random(0), 0
    for _ in range(1000):
        chances = [rng.betavariate(0.6, 0.4) for _ in range(40)]
        _, (low, high) = success_interval([[rng.random() < chance for _ in range(8)] for chance in chances])
        covered += low <= 0.6 <= high
    assert 930 <= covered <= 975
