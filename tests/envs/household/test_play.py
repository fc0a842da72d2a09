"""Rules, replies, rewards and the oracle, mostly in one kitchen whose layout is written out here."""

import random

import pytest

import gym_agents
from gym_agents.envs.household.generated.env import Household
from gym_agents.envs.household.generated.generator import Task
from gym_agents.envs.household.goals import Goal, TaskType
from tests.support.household import demonstrate, play_randomly

LAYOUT = (("cabinet", 4), ("counter", 1), ("drawer", 1), ("fridge", 1), ("microwave", 1), ("sink", 1))
THINGS = {"apple 1": "fridge 1", "knife 1": "counter 1", "lantern 1": "counter 1", "mug 1": "cabinet 2"}
FETCH_MUG = ["go to cabinet 2", "open cabinet 2", "take mug 1 from cabinet 2"]
FETCH_KNIFE = ["go to counter 1", "take knife 1 from counter 1"]


class Kitchen(Household):
    def __init__(self, task_type=TaskType.HEAT, target="counter", things=THINGS, **options):
        super().__init__(**options)
        self._fixed = Task("kitchen", LAYOUT, Goal(task_type, "mug", target), tuple(things.items()), 0)
        self.opening, self.info = self.reset(seed=0)

    def draw(self, seed):
        return self._fixed

    def play(self, *commands):
        for command in commands:
            observation, *_, self.info = self.step(command)
        return observation


def test_look_lists_the_room_before_the_first_move_and_the_place_after_it():
    env = Kitchen()
    assert env.opening == f"{env.play('look')}\n\nYour task: Warm up a mug, then leave it on a counter."
    assert "cabinet 4, counter 1, drawer 1" in env.opening
    assert env.play("go to counter 1", "look").endswith("On it you find knife 1 and lantern 1.")


def test_a_thing_in_view_shows_its_state_and_cooling_undoes_heating():
    env = Kitchen(TaskType.PLACE)
    env.play(*FETCH_MUG, "go to sink 1", "clean mug 1 with sink 1", "go to microwave 1")
    assert env.play("heat mug 1 with microwave 1", "inventory") == "You are holding mug 1 (clean, hot)."
    env.play("go to fridge 1", "cool mug 1 with fridge 1", "open fridge 1", "move mug 1 to fridge 1")
    assert env.play("examine mug 1") == "You look at mug 1. It is clean and cold."


def test_a_knife_does_not_reach_through_a_shut_door():
    env = Kitchen()
    reply = env.play(*FETCH_KNIFE, "go to fridge 1", "slice apple 1 with knife 1")
    assert reply == "You see no 'apple 1' here. Fridge 1 is shut."
    assert env.play("open fridge 1", "slice apple 1 with knife 1").endswith("It is sliced.")


def test_two_things_must_share_one_receptacle():
    env = Kitchen(TaskType.TWO, "cabinet", THINGS | {"mug 2": "sink 1"})
    env.play("go to sink 1", "take mug 2 from sink 1", "go to cabinet 1", "open cabinet 1")
    env.play("move mug 2 to cabinet 1")
    assert env.info["valid"] and not env.info["success"]
    env.play(*FETCH_MUG, "go to cabinet 1", "move mug 1 to cabinet 1")
    assert env.info["success"]


def test_a_lamp_may_be_lit_first_but_must_be_near():
    env = Kitchen(TaskType.LIGHT, "lantern")
    env.play("go to counter 1", "use lantern 1", *FETCH_MUG)
    assert not env.info["success"]
    env.play("go to counter 1")
    assert env.info["success"]


@pytest.mark.parametrize(
    "command",
    [
        "put mug 1 in/on cabinet 2",
        "Put the mug 1  in the cabinet 2.",
        "> **`move mug 1 to cabinet 2`**",
        '"move mug 1 (clean, hot) to (cabinet 2)"',
        "<action>move mug 1 to cabinet 2</action>",
    ],
)
def test_loose_commands_are_understood(command):
    assert Kitchen().play(*FETCH_MUG, command) == "You leave mug 1 in cabinet 2."


@pytest.mark.parametrize(
    ("commands", "reply"),
    [
        (["dance"], "Start with one of: go to, open"),
        (["take mug 1"], "Write it as: take (thing) from (receptacle)."),
        (["go to cabinet"], "There is cabinet 1, cabinet 2, cabinet 3 and cabinet 4."),
        (["wash mug 1"], "Write it as: clean (thing) with (receptacle)."),
        (["switch on lantern 1"], "Write it as: use (thing)."),
        (["move to sink 1"], "Write it as: go to (receptacle)."),
        (["look at mug 1"], "Write it as: examine"),
        (["examine mug 1 with lantern 1"], "Write it as: examine"),
        (["go to fridge 1\nopen fridge 1"], "one command a turn"),
        (["go to fridge 1 and open it"], "one command a turn"),
        (["go to micro wave 1"], "There is microwave 1."),
        (["go to counter 1", "go to lantern 1"], "A lantern is not a receptacle."),
        (["go to counter 1", "take knife from counter 1"], 'with its number, as in "knife 1"'),
        (["go to microwave 1", "use microwave 1"], "not a thing. Write it as: heat (thing)"),
        (["go to moon 1"], "No receptacle here is called 'moon 1'"),
        (["examine fridge 1"], "You are not at fridge 1."),
        (["go to sink 1", "go to sink 1"], "already at sink 1"),
        (["go to sink 1", "open sink 1"], "nothing to open or close"),
        (["go to fridge 1", "close fridge 1"], "already shut"),
        (["go to fridge 1", "take apple 1 from fridge 1"], "Open it first."),
        (["go to counter 1", "take mug 1 from counter 1"], "You see knife 1 and lantern 1."),
        (["go to counter 1", "take lantern 1 from counter 1"], "cannot carry"),
        (["go to counter 1", "use knife 1"], "Only a lamp"),
        (["go to counter 1", "move knife 1 to counter 1"], "Your hands are empty."),
        ([*FETCH_KNIFE, *FETCH_MUG], "You are holding knife 1. Move it"),
        ([*FETCH_KNIFE, "go to microwave 1", "heat knife 1 with microwave 1"], "A knife cannot be heated."),
        ([*FETCH_MUG, "cool mug 1 with sink 1"], "cooled with a fridge"),
        ([*FETCH_MUG, "go to drawer 1", "open drawer 1", "move mug 1 to drawer 1"], "a mug in a drawer"),
        ([*FETCH_MUG, "go to counter 1", "slice knife 1 with mug 1"], "cannot cut with mug 1"),
    ],
)
def test_a_bad_command_is_explained_and_changes_nothing(commands, reply):
    env = Kitchen()
    env.play("look", *commands[:-1])
    key = env.info["state_key"]
    assert reply in env.play(commands[-1])
    assert (env.info["valid"], env.info["state_key"]) == (False, key)


def test_every_form_of_command_is_either_a_choice_or_explained():
    rng, env = random.Random(0), Kitchen(max_turns=10**6, target="bin")
    names = [*THINGS, "cabinet 2", "counter 1", "fridge 1", "sink 1", "microwave 1", "moon"]
    forms = list(env.game.narrator.templates.values())
    for _ in range(8000):
        command = rng.choice(forms).format(
            **{key: rng.choice(names) for key in ("thing", "receptacle", "tool")}
        )
        command = command if rng.random() < 0.8 else rng.choice(env.info["choices"])
        was_open = command in env.info["choices"]
        assert env.play(command) and env.info["valid"] == was_open


def test_equal_states_share_a_key_and_hidden_things_change_nothing_shown():
    env, other = Kitchen(), Kitchen(things=THINGS | {"mug 1": "cabinet 3"})
    for command in ("go to cabinet 2", "take mug 1 from cabinet 2", "examine mug 1"):
        assert env.step(command) == other.step(command)
    key = env.step("open cabinet 2")[-1]["state_key"]
    env.play("take mug 1 from cabinet 2")
    assert env.info["state_key"] != key
    env.play("go to sink 1", "go to cabinet 2", "move mug 1 to cabinet 2")
    assert env.info["state_key"] == key


def test_the_oracle_searches_alike_wherever_the_thing_is_hidden():
    first, second = (
        [command for command, _ in demonstrate(Kitchen(things=THINGS | {"mug 1": place}))]
        for place in ("cabinet 3", "cabinet 4")
    )
    found = first.index("take mug 1 from cabinet 3")
    assert first[:found] == second[:found] and "open cabinet 1" in first[:found]


def test_the_oracle_cuts_its_search_short_to_fit_the_turn_limit():
    assert len(demonstrate(Kitchen(max_turns=7))) == 7


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
def test_the_oracle_wins_after_random_play_and_progress_totals_its_weight(difficulty):
    env = gym_agents.make("Household-v0", difficulty=difficulty, max_turns=75, progress=0.5)
    step, parts, won = env.step, [], 0

    def recorded(command):
        result = step(command)
        parts.append(result[-1]["rewards"]["progress"])
        return result

    env.step = recorded
    for seed in range(100):
        parts.clear()
        if play_randomly(env, env.reset(seed=seed)[1], 60, seed):
            assert -1e-9 < sum(parts) < 0.5
            won += bool(demonstrate(env))
        assert sum(parts) == pytest.approx(0.5)
    assert won > 50


def test_progress_is_off_by_default_and_a_loop_earns_nothing():
    assert Kitchen().step("look")[-1]["rewards"] == {"task": 0}
    env = Kitchen(progress=0.6)
    loop = ["take mug 1 from cabinet 2", "move mug 1 to cabinet 2"]
    rewards = [env.step(command)[1] for command in FETCH_MUG[:2] + loop * 3]
    assert rewards == pytest.approx([0, 0] + [0.2, -0.2] * 3)
