"""A single-agent environment with hidden state."""

import random
import re

from gym_agents import InvalidAction, Outcome, TextEnv


class GuessNumber(TextEnv):
    instructions = "Find the secret number. Reply with a guess, and you are told which way to go."
    max_turns = 10

    def generate(self, rng: random.Random) -> int:
        return rng.randint(1, 1000)

    def start(self) -> str:
        self.low, self.high = 1, 1000
        return "The number is between 1 and 1000."

    def act(self, action: str) -> Outcome:
        if not re.fullmatch(r"[0-9]{1,4}", action):
            raise InvalidAction("Reply with a whole number from 1 to 1000.")
        guess = int(action)
        if guess == self.task:
            return Outcome("Correct.", success=True)
        if guess < self.task:
            self.low = max(self.low, guess + 1)
            return Outcome(f"Higher than {guess}.")
        self.high = min(self.high, guess - 1)
        return Outcome(f"Lower than {guess}.")

    def oracle(self) -> str:
        # It searches, and does not read the secret, so that a learner can imitate it.
        return str((self.low + self.high) // 2)

    def visible_state(self) -> tuple[int, int]:
        return self.low, self.high
