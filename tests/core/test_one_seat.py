import itertools

import pytest

import gym_agents
from gym_agents import GameOutcome, InputError, TextGame


class Haggle(TextGame):
    """The seller names a price, and the buyer earns what is left of 10 by taking it."""

    seats = ("seller_0", "buyer_0")
    scripts = {"seller_0": ("firm", "soft")}  # noqa: RUF012
    has_splits = False
    max_turns = 6

    def generate(self, rng):
        return 0

    def start(self):
        self.price = ""

    def view(self, seat):
        return f"Price {self.price}"

    def script(self, seat):
        return str(9 - self.turn if self.casting.get(seat) == "soft" else 9)

    def act(self, actions):
        self.price = actions.get("seller_0", self.price)
        if actions.get("buyer_0") == "take":
            return GameOutcome(done=True, rewards={"buyer_0": {"task": 10 - int(self.price)}})
        return GameOutcome(done=self.price == "quit")


gym_agents.register("Haggle-v0", Haggle)


def buyer(opponent):
    return gym_agents.make("Haggle-v0", seat="buyer", opponent=opponent)


def test_a_named_script_plays_the_other_seat_also_in_a_fork():
    env = buyer("soft")
    assert (env.reset(seed=0)[0], env.step("no")[0]) == ("Price 9", "Price 7")
    twin = env.fork()
    assert env.step("take")[1:4] == (3, True, False)
    assert (twin.step("no")[0], twin.step("no")[1:4]) == ("Price 5", (0, False, True))


def test_a_functions_replies_are_recorded_and_not_asked_for_again():
    prices = itertools.count(1)
    env = buyer(lambda observation, info: f"{next(prices)}{len(info['history'])}")
    env.reset(seed=0)
    env.step("no")
    env.fork()
    assert env.opponent_replies == ["10", "21"]
    first = env.reset(seed=0, options={"opponent_replies": env.opponent_replies})[0]
    assert [first, env.step("no")[0], env.step("no")[0]] == ["Price 10", "Price 21", "Price 32"]


def test_recorded_replies_play_back_without_the_function():
    env = buyer("firm")
    assert env.opponent_replies == []
    assert [env.reset(seed=0, options={"opponent_replies": ["4"]})[0], env.step("no")[0]] == [
        "Price 4",
        "Price 9",
    ]
    with pytest.raises(InputError, match="list of texts"):
        env.reset(seed=0, options={"opponent_replies": "45"})


def test_a_game_that_ends_before_the_seats_first_move_ends_at_its_first_step():
    env = buyer(lambda observation, info: "quit")
    env.reset(seed=0)
    assert env.step("take")[1:4] == (0, True, False)


def test_a_seat_of_a_simultaneous_game_passes_the_checks_against_the_oracle():
    report = gym_agents.check("Handshake-v0", options={"seat": "left"}, tasks=2)
    assert [check for check in report.checks if check.status != "passed"] == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"opponent": "firm"}, "Name the seat"),
        ({"seat": "seller"}, "Nothing plays buyer_0"),
        ({"seat": "buyer", "opponent": 3}, "Unknown opponent"),
        ({"seat": "buyer", "max_turn": 3}, "Did you mean 'max_turns'"),
        ({"seat": "buyer", "opponent": lambda observation, info: None}, "must return text"),
    ],
)
def test_a_seating_that_cannot_work_is_explained(options, words):
    with pytest.raises(InputError, match=words):
        gym_agents.make("Haggle-v0", **options).reset(seed=0)


def test_the_seat_itself_can_follow_a_script():
    env = gym_agents.make("Haggle-v0", seat="seller", opponent=lambda *_: "no")
    assert env.scripts == {"agent_0": ("firm", "soft")} and buyer("firm").scripts == {}
    env.reset(seed=0)
    env.step(env.script())
    env.cast("agent_0", "soft")
    assert (env.script(), env.casting) == ("7", {"agent_0": "soft"})


def test_an_ending_is_put_down_to_the_seat_that_moved_last():
    replies = iter(["9", "quit", "9"])
    env = buyer(lambda *_: next(replies))
    for reply, by_others in (("no", True), ("take", False)):
        env.reset(seed=0)
        assert env.step(reply)[2] and env.others_moved_last is by_others
