import pytest

import gym_agents
from gym_agents.core.match import Match
from tests.support.commands import ROOT


@pytest.fixture(scope="session")
def solver_critic():
    return f"{ROOT}/envs/examples/gym_agents_examples/solver_critic.py:SolverCritic"


@pytest.fixture(scope="session")
def begin():
    def begin(game, seed=0, **options):
        match = Match.of(gym_agents.make(game, **options))
        match.reset(seed)
        return match

    return begin
