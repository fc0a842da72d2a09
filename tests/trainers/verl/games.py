"""Environments in which a model with random weights earns varied rewards, and a user's estimator."""

from gym_agents import GameOutcome, InfrastructureError, Outcome, TextEnv, TextGame


def worth(text):
    return sum(text.encode()) % 3 / 2


class Parity(TextEnv):
    """With `faulty`, some replies break the environment and some draw an answer too long for any context."""

    max_turns = 3
    blocking = False

    def __init__(self, faulty: bool = False, **options):
        super().__init__(**options)
        self.faulty = faulty

    def generate(self, rng):
        return rng.randrange(10**6)

    def start(self):
        return f"Room {self.task}"

    def act(self, action):
        luck = sum(action.encode()) % 7 if self.faulty else None
        if luck == 0:
            raise InfrastructureError("The room fell down.")
        seen = "wall " * 1000 if luck == 1 else f"Door {worth(action)}"
        return Outcome(seen, rewards={"task": worth(action)}, valid=worth(action) > 0)


class Duet(TextGame):
    seats = ("lead_0", "second_0", "drum_0")
    simultaneous = True
    max_turns = 2
    blocking = False

    def instructions_for(self, seat):
        return seat

    def generate(self, rng):
        return rng.randrange(10**6)

    def start(self):
        self.heard = ""

    def view(self, seat):
        return f"Song {self.task} {self.heard}"

    def act(self, actions):
        self.heard = str(sum(map(worth, actions.values())))
        return GameOutcome(rewards={seat: {"task": worth(action)} for seat, action in actions.items()})

    def oracle(self, seat):
        return "la"


def middle_turn(groups):
    """Train only the second turn, on the return."""
    return [[[None, episode.reward - 1.25, None] for episode in group] for group in groups]
