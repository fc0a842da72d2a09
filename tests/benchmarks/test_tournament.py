import json
import math
import statistics

import numpy as np
import pytest

import gym_agents
from gym_agents import GameOutcome, InfrastructureError, InputError, TextGame
from gym_agents.agents import Reply
from gym_agents.benchmarks.ratings import rate
from gym_agents.cli import main


class Digits(TextGame):
    """Each seat is paid a tenth of its digit. The first seat also gets a large gift, set by the task."""

    simultaneous, blocking = True, False

    def __init__(self, players: int = 2, **options):
        super().__init__(**options)
        self.seats = tuple(f"player_{index}" for index in range(players))
        self.scripts = dict.fromkeys(self.seats, ("1", "2", "3"))

    def generate(self, rng):
        return rng.randrange(1000)

    def view(self, seat):
        return str(self.task)

    def script(self, seat):
        return self.casting.get(seat, "1")

    def act(self, actions):
        rewards = {seat: {"task": int(actions[seat]) / 10} for seat in self.seats}
        rewards["player_0"]["gift"] = self.task
        return GameOutcome(done=True, rewards=rewards)


class Majority(Digits):
    """Every seat is paid the digit that most of them said."""

    def act(self, actions):
        digit = statistics.mode(map(int, actions.values()))
        return GameOutcome(done=True, rewards={seat: {"task": digit} for seat in self.seats})


gym_agents.register("Digits-v0", Digits)
gym_agents.register("Majority-v0", Majority)


class Says:
    def __init__(self, digit, fails=lambda view: False):
        self.digit, self.fails, self.calls = digit, fails, 0

    async def act(self, view):
        self.calls += 1
        if self.fails(view):
            raise InfrastructureError("down")
        return Reply(self.digit)

    async def close(self):
        pass


def records(standings):
    return [(each.agent, each.wins, each.draws, each.losses) for each in standings.table]


@pytest.mark.parametrize(("players", "seatings"), [(2, 6), (3, 18)])
def test_swapping_seats_cancels_the_better_seat(tmp_path, players, seatings):
    standings = gym_agents.tournament("Digits-v0", None, tmp_path, tasks=5, options={"players": players})
    assert records(standings) == [("script:3", 10, 0, 0), ("script:2", 5, 0, 5), ("script:1", 0, 0, 10)]
    assert standings.episodes == 5 * seatings
    middle = standings.table[1]
    assert middle.rating == pytest.approx(1000) and middle.by_rival == {"script:1": 1, "script:3": 0}
    assert middle.by_seat["player_1"] == pytest.approx(0.2)
    runs = [list(gym_agents.read_episodes(run)) for run in (tmp_path / "runs").iterdir()]
    assert len({tuple(sorted(each.turns[0].observation for each in run)) for run in runs}) == 1


def test_a_weak_agent_is_not_credited_with_its_teammates_work(tmp_path):
    agents = ["script:1", "script:3"]
    standings = gym_agents.tournament("Majority-v0", agents, tmp_path, tasks=3, options={"players": 3})
    assert records(standings) == [("script:3", 3, 0, 0), ("script:1", 0, 0, 3)]
    # An agent holds each seat twice as one of a pair, and once alone.
    assert [each.mean_reward for each in standings.table] == pytest.approx([7 / 3, 5 / 3])


def test_equal_agents_draw(tmp_path):
    standings = gym_agents.tournament("Digits-v0", {"a": Says("2"), "b": "script:2"}, tmp_path, tasks=4)
    assert records(standings) == [("a", 0, 4, 0), ("b", 0, 4, 0)]
    assert [each.rating for each in standings.table] == pytest.approx([1000, 1000])


def test_a_bout_with_a_lost_episode_is_left_out_and_played_on_resume(tmp_path):
    flaky = Says("3", fails=lambda view: view.seat == "player_0" and view.info["task_id"] == "test-1")
    first = gym_agents.tournament("Digits-v0", {"a": flaky, "b": "script:1"}, tmp_path, tasks=4)
    assert (first.errors, first.first_error, records(first)) == (1, "down", [("a", 3, 0, 0), ("b", 0, 0, 3)])
    mended = Says("3")
    second = gym_agents.tournament("Digits-v0", {"a": mended, "b": "script:1"}, tmp_path, tasks=4)
    assert (second.errors, mended.calls, records(second)[0]) == (0, 1, ("a", 4, 0, 0))
    with pytest.raises(InputError, match="other settings"):
        gym_agents.tournament("Digits-v0", {"a": mended, "b": "script:2"}, tmp_path, tasks=4)


def test_a_dead_agent_gets_no_rating(tmp_path):
    agents = {"dead": Says("3", fails=lambda view: True), "b": "script:1"}
    standings = gym_agents.tournament("Digits-v0", agents, tmp_path, tasks=3)
    assert (standings.table, standings.errors) == ([], 3)


@pytest.mark.parametrize(
    ("env", "agents", "words"),
    [
        ("Sums-v0", ["oracle", "noop"], "two or more scored seats"),
        ("Handshake-v0", None, "two or more agents"),
        ("Digits-v0", ["noop", "noop"], "same name"),
        ("Digits-v0", ["script:1", "script:4"], "Unknown script"),
        ("Digits-v0", ["script:1", "oracle"], "no oracle"),
    ],
)
def test_a_wrong_tournament_is_refused_before_anything_is_written(tmp_path, env, agents, words):
    with pytest.raises(InputError, match=words):
        gym_agents.tournament(env, agents, tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_command_prints_and_stores_the_table(tmp_path, capsys):
    line = f"tournament Digits-v0 --agent low=script:1 --agent script:3 --tasks 6 --out {tmp_path}".split()
    with pytest.raises(SystemExit, match="0"):
        main(line)
    assert [row.split()[0] for row in capsys.readouterr().out.splitlines()] == ["Agent", "script:3", "low"]
    with pytest.raises(SystemExit, match="0"):
        main([*line, "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert {"format": 1, **printed} == json.loads((tmp_path / "standings.json").read_text())


def wins_of(first_wins):
    """Two agents, and whether the first won each task."""
    return np.array([[[0, won], [1 - won, 0]] for won in first_wins], dtype=float)


def test_two_ratings_differ_by_the_log_odds():
    first, second = rate(wins_of([1] * 30 + [0] * 10))
    assert first.value - second.value == pytest.approx(400 * math.log10(30.5 / 10.5))
    assert first.value + second.value == pytest.approx(2000)


def test_an_unbeaten_agent_has_a_finite_rating_and_an_interval_with_width():
    first, _ = rate(wins_of([1] * 5))
    assert 1000 < first.interval[0] < first.value < first.interval[1] < 3000


@pytest.mark.long
def test_intervals_cover_true_ratings_at_about_their_stated_rate():
    rng, true = np.random.default_rng(1), np.array([1150.0, 1000, 850])
    chance = 1 / (1 + 10 ** ((true[None] - true[:, None]) / 400))
    covered = []
    for _ in range(100):
        # One draw a task decides all its bouts, so they are far from independent.
        upper = np.triu(rng.random((60, 1, 1)) < chance, 1)
        wins = upper + np.tril(~upper.transpose(0, 2, 1), -1)
        low, high = rate(wins.astype(float))[0].interval
        covered.append(low <= true[0] <= high)
    assert 0.89 <= np.mean(covered) <= 0.99
