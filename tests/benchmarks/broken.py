"""An environment for each way of breaking a promise."""

import copy
import itertools
import random
import time

import gymnasium

from gym_agents import AnyText, GameOutcome, Outcome
from tests.support.envs import Countdown, Handshake, Sums


class OutsideItsSpace(Sums):
    def __init__(self, **options):
        super().__init__(**options)
        self.observation_space = gymnasium.spaces.Text(3)


class NewSpaceEachTime(Handshake):
    def action_space(self, agent):
        return AnyText()


class SetInInfo(Sums):
    def step(self, action):
        *rest, info = super().step(action)
        return *rest, info | {"seen": {1}}


class BothFlags(Sums):
    def step(self, action):
        observation, reward, terminated, _, info = super().step(action)
        return observation, reward, terminated, terminated, info


class HiddenBonus(Sums):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward + 0.5, *rest


class RemembersEpisodes(Countdown):
    rolls = 0

    def roll(self):
        self.rolls += 1
        return self.rolls


class SharedGenerator(Countdown):
    shared = random.Random()

    def start(self):
        self.shared.seed(self.task)
        return super().start()

    def roll(self):
        return self.shared.randint(10_000, 99_999)


class GlobalSeed(Sums):
    def generate(self, rng):
        random.seed(rng.random())
        return super().generate(random)


class SharedScratch(Countdown):
    scratch = None

    def roll(self):
        SharedScratch.scratch = super().roll()
        time.sleep(0.001)
        return SharedScratch.scratch


class HashedText(Countdown):
    def roll(self):
        return hash(self.code) % 100_000


class ForkRerolls(Countdown):
    def fork(self):
        twin = super().fork()
        twin.rng.random()
        return twin


class ShallowFork(Countdown):
    def fork(self):
        return copy.copy(self)


class LazyOracle(Countdown):
    def oracle(self):
        return super().oracle() if self.task % 7 else "pass"


class OracleNeverWins(Sums):
    def act(self, action):
        return Outcome("No.", done=True)


class PaysDouble(Sums):
    def act(self, action):
        return Outcome("Yes.", success=action == self.oracle(), done=True, rewards={"task": 2.0})


class SilencePays(Sums):
    def act(self, action):
        return Outcome("Noted.", success=action in self.oracle() and self.task[0] % 5 == 0, done=True)


class PaysEveryone(Sums):
    def act(self, action):
        return Outcome("Noted.", success=action == self.oracle(), done=True, rewards={"task": 1.0})


class PaysForTurns(Countdown):
    def act(self, action):
        return super().act(action) if action == self.oracle() else Outcome("Again.", rewards={"effort": 0.5})


class LongTalkWins(Handshake):
    def act(self, actions):
        return GameOutcome(success=self.seats) if len(actions["left_0"]) > 999 else super().act(actions)


class CrashesLate(Countdown):
    def act(self, action):
        return super().act(action.encode().decode() if self.left == 1 else action)


class CoinFlip(Sums):
    def choices(self):
        return [self.oracle(), "0"]


class HonestCoinFlip(CoinFlip):
    random_ceiling = 0.65


class EveryoneWins(Handshake):
    def act(self, actions):
        return GameOutcome(success=self.seats)


class TrustsItsInput(Sums):
    def act(self, action):
        return super().act(str(int(action)) if action.isdigit() else action)


class OneStrike(Countdown):
    def act(self, action):
        return (
            super().act(action) if action == self.oracle() else Outcome("Bad format.", valid=False, done=True)
        )


class SplitByPosition(Sums):
    def __init__(self, **options):
        super().__init__(**options)
        positions = itertools.count()
        self.use_tasks(
            [(n % 15, 50) for n in range(20)], lambda task: ["train" if next(positions) < 16 else "test"]
        )


class FewRealTasks(Sums):
    """Its tasks differ on paper, but come down to five questions."""

    def start(self):
        self.task = (self.task[0] % 5, 50, self.task[0], -self.task[0])
        return super().start()


class Outsider(gymnasium.Env):
    """A plain Gymnasium environment, which promises nothing more."""

    def __init__(self):
        self.observation_space, self.action_space = AnyText(), AnyText()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return f"Say {self.np_random.integers(1000)}", {}

    def step(self, action):
        return "Bye", 0.0, True, False, {}


class Scored(Sums):
    """The right sum earns 0.6, a wrong number loses 0.5, and nothing counts as solving."""

    score_range = (-1.0, 1.0)
    right, wrong, silent = 0.6, -0.5, 0.0

    def noop(self):
        return "0"

    def act(self, action):
        score = self.right if action == self.oracle() else self.wrong if action else self.silent
        return Outcome("Noted.", done=True, rewards={"task": score})


class UndeclaredScore(Scored):
    score_range = None


class ScoresTooHigh(Scored):
    right = 1.5


class LosesWithoutBound(Scored):
    wrong = -3.0


class AnyReplyScores(Scored):
    wrong = 0.55


class SilenceScores(Scored):
    silent = 0.55


class LongTalkScores(Scored):
    def act(self, action):
        return Outcome("Fine.", done=True, rewards={"task": 1}) if len(action) > 999 else super().act(action)


class ScoredOutOfTen(Scored):
    score_range = (0.0, 10.0)
    right, wrong, silent = 8.0, 2.0, 2.0
