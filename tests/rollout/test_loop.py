import asyncio
import json
import threading
from dataclasses import replace

import pytest

import gym_agents
from gym_agents import ContextOverflow, Ending, Episode, InputError, Outcome, ReplayError, Task, Tokens
from gym_agents.agents import NoopAgent, OracleAgent, RandomAgent, Reply
from gym_agents.agents.protocol import Aside
from gym_agents.rollout import Job, run_episodes
from gym_agents.rollout.loop import Rollout
from tests.support.envs import Countdown, Sums


def play(env, agents, seed=0, **job):
    [episode] = run_episodes([Job(Task(env, seed=seed), "g", **job)], agents)
    return episode


def jobs(env, count):
    return [Job(Task(env, seed=seed), str(seed)) for seed in range(count)]


def test_turns_hold_what_was_seen_said_and_earned():
    episode = play("Countdown-v0", OracleAgent())
    assert [turn.step for turn in episode.turns] == [0, 1, 2, 3]
    assert all(turn.observation == f"Code {turn.action[::-1]}" for turn in episode.turns)
    assert [turn.reward for turn in episode.turns] == [0, 0, 0, 1]
    assert (episode.ending, episode.success, episode.reward) == (Ending.TERMINATED, True, 1)
    idle = play("Countdown-v0", NoopAgent())
    assert (idle.ending, len(idle.turns), any(turn.valid for turn in idle.turns)) == (
        Ending.TRUNCATED,
        8,
        False,
    )


def test_simultaneous_moves_share_a_step_in_both_forms():
    turns = {}
    for parallel in (False, True):
        [episode] = run_episodes([Job(Task("Handshake-v0", {"parallel": parallel}), "g")], OracleAgent())
        turns[parallel] = episode.turns
        assert episode.success and "You are right_0" in episode.seats["right_0"].instructions
    assert turns[False] == turns[True]
    assert [(turn.seat[0], turn.step, turn.reward) for turn in turns[True]] == [
        ("l", 0, 0),
        ("r", 0, 0),
        ("l", 1, 1),
        ("r", 1, 1),
    ]


def test_each_seat_has_its_own_agent_and_result():
    episode = play("Nim-v0", {"player_0": OracleAgent(), "player_1": NoopAgent()})
    assert {name: (seat.success, seat.reward) for name, seat in episode.seats.items()} == {
        "player_0": (True, 1),
        "player_1": (False, 0),
    }
    with pytest.raises(InputError, match="player_1"):
        play("Nim-v0", {"player_0": OracleAgent()})


class Forgetful(OracleAgent):
    """Rewrites a memory before each move, and makes each move in a new context."""

    async def act(self, view):
        context = len(view.history)
        memory = Aside("Summarise.", Reply("a memory", context, Tokens((1, 2), (3,), (-0.5,))))
        return Reply(await view.oracle(), context + 1, Tokens((4,), (5, 6), (-1.0, -2.0), 3), asides=[memory])


def test_memory_calls_are_turns_with_no_action_and_the_record_survives_json():
    episode = play("Countdown-v0", Forgetful())
    assert [(turn.step, turn.context, turn.action is None) for turn in episode.turns[:4]] == [
        (0, 0, True),
        (0, 1, False),
        (1, 2, True),
        (1, 3, False),
    ]
    assert Episode.from_json(json.loads(json.dumps(episode.to_json()))) == episode


def test_a_fork_keeps_its_parents_turns_and_then_goes_its_own_way():
    async def branch():
        rollout = await Rollout.open(Job(Task("Countdown-v0"), "g"))
        await rollout.advance(OracleAgent())
        twin = await rollout.fork(attempt=1)
        episodes = await twin.finish(NoopAgent()), await rollout.finish(OracleAgent())
        await twin.close()
        await rollout.close()
        return episodes

    child, parent = asyncio.run(branch())
    assert (child.id, child.parent, child.branch_turn) == ("g#1", "g#0", 1)
    assert child.turns[0] == parent.turns[0]
    assert (parent.success, child.success) == (True, False)


def test_a_stored_episode_can_be_continued_from_any_step():
    parent = play("Handshake-v0", OracleAgent())
    child = play("Handshake-v0", NoopAgent(), attempt=1, parent=parent, branch_turn=2)
    assert (child.turns[:2], child.parent, child.success) == (parent.turns[:2], "g#0", False)
    with pytest.raises(InputError, match="no step begins there"):
        play("Handshake-v0", NoopAgent(), parent=parent, branch_turn=1)
    with pytest.raises(ReplayError):
        asyncio.run(Rollout.open(Job(replace(parent.task, seed=9), "g", parent=parent, branch_turn=2)))


def test_an_environment_that_blocks_holds_up_no_other_episode():
    others_done = threading.Event()

    class Stuck(Countdown):
        blocking = True

        def act(self, action):
            if self.task_id == "train-0":
                assert others_done.wait(30)
            return super().act(action)

    def note(episode):
        order.append((episode.task.seed, episode.success))
        if len(order) == 9:
            others_done.set()

    order = []
    gym_agents.register("Stuck-v0", Stuck)
    run_episodes(jobs("Stuck-v0", 10), OracleAgent(), concurrency=2, on_episode=note)
    assert order == [(seed, True) for seed in (*range(1, 10), 0)]


def test_a_slow_reply_holds_up_no_other_episode():
    class Waiting(OracleAgent):
        async def act(self, view):
            if view.info["task_id"] == "train-0":
                await asyncio.wait_for(others_done.wait(), 30)
            elif len(order) == 8:
                others_done.set()
            return await super().act(view)

    order, others_done = [], asyncio.Event()
    run_episodes(jobs("Countdown-v0", 10), Waiting(), concurrency=2, on_episode=order.append)
    assert [episode.task.seed for episode in order] == [*range(1, 10), 0]


@pytest.mark.parametrize(("turn", "ending"), [(0, Ending.ERROR), (2, Ending.OVERFLOW)])
def test_an_overflow_is_the_agents_failure_unless_the_first_prompt_is_too_long(turn, ending):
    class Wordy(OracleAgent):
        async def act(self, view):
            if len(view.history) == turn:
                raise ContextOverflow("too long")
            return await super().act(view)

    episode = play("Countdown-v0", Wordy())
    assert (episode.ending, episode.success, len(episode.turns)) == (ending, False, turn)


class Buggy(Sums):
    def act(self, action):
        if self.task_id == "train-1":
            return Outcome("", done=True, rewards={"task": float("nan")})
        return 1 / 0 if self.task_id == "train-2" else super().act(action)


def test_a_bug_or_a_nan_costs_one_episode_and_is_never_a_score():
    episodes = run_episodes(jobs(f"{__file__}:Buggy", 4), OracleAgent(), concurrency=1)
    assert [episode.scored for episode in episodes] == [True, False, False, True]
    assert "nan" in episodes[1].error and "ZeroDivisionError" in episodes[2].error
    assert episodes[2].to_json()["reward"] is None


def test_a_run_stops_early_when_everything_fails():
    class Down(RandomAgent):
        async def act(self, view):
            raise gym_agents.InfrastructureError("down")

    assert len(run_episodes(jobs("Sums-v0", 1000), Down(), concurrency=4)) < 30
