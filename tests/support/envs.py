"""Small, sound environments. Tests break them on purpose by subclassing."""

from gym_agents import GameOutcome, InvalidAction, Outcome, TextEnv, TextGame


class Sums(TextEnv):
    instructions = "Reply with the sum."
    blocking = False

    def generate(self, rng):
        return rng.randint(10, 999), rng.randint(10, 999)

    def start(self):
        return f"{self.task[0]} + {self.task[1]}?"

    def act(self, action):
        return Outcome("Noted.", success=action == self.oracle(), done=True)

    def oracle(self):
        return str(sum(self.task))


class Countdown(TextEnv):
    """Several turns, with chance in each. Each turn, repeat the code backwards."""

    instructions = "Reverse each code."
    max_turns = 8
    blocking = False

    def __init__(self, length: int = 4, **options):
        super().__init__(**options)
        self.length = length

    def generate(self, rng):
        return rng.randint(10_000, 99_999)

    def start(self):
        self.left, self.code = self.length, f"a{self.task}"
        return f"Code {self.code}"

    def roll(self):
        return self.rng.randint(10_000, 99_999)

    def act(self, action):
        if action != self.code[::-1]:
            raise InvalidAction(f"Wrong. Code {self.code}")
        self.left, self.code = self.left - 1, f"a{self.roll()}"
        return Outcome(f"Code {self.code}", success=self.left == 0)

    def oracle(self):
        return self.code[::-1]


class Handshake(TextGame):
    """Simultaneous. Each seat tells its secret, then names the other's."""

    seats = ("left_0", "right_0")
    simultaneous = True
    max_turns = 3
    blocking = False

    def instructions_for(self, seat):
        return f"You are {seat}. Say your secret, then your partner's backwards."

    def generate(self, rng):
        return {seat: f"s{rng.randint(100, 999)}" for seat in self.seats}

    def start(self):
        self.heard = dict.fromkeys(self.seats, "")

    def view(self, seat):
        return f"Secret {self.task[seat]}. Heard: {self.heard[seat]}"

    def act(self, actions):
        pairs = list(zip(self.seats, reversed(self.seats), strict=True))
        if all(actions[seat] == self.task[other][::-1] for seat, other in pairs):
            return GameOutcome(success=self.seats)
        self.heard = {seat: actions[other][:40] for seat, other in pairs}
        return GameOutcome(invalid={seat: "Say something." for seat in self.seats if not actions[seat]})

    def oracle(self, seat):
        return self.heard[seat][::-1] if self.turn == 1 and self.heard[seat] else self.task[seat]


class Echo(TextEnv):
    """Two turns that a tiny model can learn: answer each colour with its own letter."""

    has_splits = False
    blocking = False
    max_turns = 2

    def generate(self, rng):
        return [rng.choice("rg") for _ in range(2)]

    def start(self):
        self.right = 0
        return self.task[0]

    def act(self, action):
        self.right += action == self.task[self.turn - 1].upper()
        if self.turn < 2:
            return Outcome(self.task[1])
        return Outcome("end", success=self.right == 2, done=True)

    def oracle(self):
        return self.task[self.turn].upper()
