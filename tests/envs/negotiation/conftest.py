import pytest

import gym_agents


@pytest.fixture
def lamp(tmp_path):
    """Make the game over one lamp, listed at 2000, with the given limits."""

    def make(budget=1500, cost=1000, **options):
        path = tmp_path / f"lamp-{budget}-{cost}.csv"
        path.write_text(f"title,price,budget,cost\nLamp,2000,{budget},{cost}\n")
        game = gym_agents.make("Bargaining-v0", products=path, split="all", **options)
        game.reset(seed=0)
        return game

    return make
