"""A term gets one learning seat's attempt, and gives a number, or one for each of its turns."""

from gym_agents.trainers import Attempt


def repeats(attempt: Attempt, cost: float = 0.1) -> list[float]:
    """Charge for doing again what was done before in the same state."""
    done = [(turn.state_key, turn.action) for turn in attempt.turns]
    return [-cost if each[1] and each in done[:index] else 0.0 for index, each in enumerate(done)]
