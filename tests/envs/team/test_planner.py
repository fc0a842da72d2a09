import pytest

import gym_agents
from gym_agents import Ending, Outcome, Task, TextEnv
from gym_agents.agents import Reply
from gym_agents.rollout import Job, run_episodes


class Ledger(TextEnv):
    instructions = "Write entries."
    tools = ({"name": "write", "description": "Write an entry.", "parameters": {}},)
    has_splits = False

    def generate(self, rng):
        return 0

    def start(self):
        return "TASK"

    def act(self, action):
        return Outcome(f"result {self.turn}", success=action == "close", valid=action != "blot")

    def choices(self):
        return [f"entry {self.turn}"]


gym_agents.register("TeamLedger-v0", Ledger)


class Reading:
    def __init__(self, *replies):
        self.replies, self.views = list(replies), {}

    async def act(self, view):
        self.views[view.seat] = [*(turn.observation for turn in view.history), view.observation]
        return Reply(self.replies.pop(0))

    async def close(self):
        pass


def move(match, *replies):
    for reply in replies:
        match.step({match.movers[0]: reply})


@pytest.mark.parametrize(
    ("show_observation", "first", "second"),
    [
        (
            True,
            ["TASK\nplanner_0: A", "result 1", "result 2", "result 3\nplanner_0: C"],
            ["result 2\nplanner_0: B", "result 3"],
        ),
        (False, ["planner_0: A", "result 1", "result 2", "planner_0: C"], ["planner_0: B", "result 3"]),
    ],
)
def test_each_context_holds_exactly_what_the_design_says(show_observation, first, second):
    agent = Reading(
        *("executor_0: A", "one", "two", "<report>did A</report>"),
        *("executor_1: B", "three", "<report>did B</report>"),
        *("executor_0: C", "close"),
    )
    options = {"env": "TeamLedger-v0", "executors": 2, "show_observation": show_observation}
    [episode] = run_episodes([Job(Task("PlannerExecutor-v0", options), "g")], agent)
    assert agent.views == {
        "planner_0": ["TASK", "executor_0: did A\nresult 2", "executor_1: did B\nresult 3"],
        "executor_0": first,
        "executor_1": second,
    }
    assert episode.success and [seat.reward for seat in episode.seats.values()] == [1, 1, 1]
    assert [seat.measures["subgoals"] for seat in episode.seats.values()] == [3, 2, 1]
    assert [seat.final_observation for seat in episode.seats.values()][:2] == ["result 4", "result 4"]


def test_only_executors_have_tools_and_only_the_one_at_work_has_choices(begin):
    match = begin("PlannerExecutor-v0", env="TeamLedger-v0", executors=2)
    assert [len(match.infos[seat].get("tools", ())) for seat in match.seats] == [0, 1, 1]
    assert all(match.infos[seat]["instructions"].startswith("Write entries.") for seat in match.seats)
    assert "Write an entry." in match.infos["planner_0"]["instructions"]
    move(match, "**Executor 1:** go")
    choices = [match.infos[seat].get("choices") for seat in match.seats]
    assert choices == [None, None, ["entry 0", "<report>Done.</report>"]]


def test_an_executor_out_of_actions_can_only_report(begin):
    match = begin("PlannerExecutor-v0", env="TeamLedger-v0", subgoal_turns=2)
    move(match, "a subgoal needs no name when there is one executor", "blot")
    assert not match.infos["executor_0"]["valid"] and match.infos["planner_0"]["valid"]
    move(match, "two")
    assert match.observations["executor_0"].endswith("Reply with your report.")
    move(match, "close")
    assert (match.movers, match.observations["planner_0"]) == (("planner_0",), "executor_0: close\nresult 2")


@pytest.mark.parametrize("reply", ["", "go", "executor_2: go", "executor_0:", "executor_0: a\nexecutor_1: b"])
def test_an_unclear_assignment_is_refused(begin, reply):
    match = begin("PlannerExecutor-v0", env="TeamLedger-v0", executors=2)
    move(match, reply)
    assert match.movers == ("planner_0",) and not match.infos["planner_0"]["valid"]
    assert "executor" in match.observations["planner_0"]


def test_a_report_after_other_text_is_not_played_as_an_action(begin):
    match = begin("PlannerExecutor-v0", env="SearchQA-v0")
    move(match, "Look it up.", "Done. <report>Perhaps <answer>Paris</answer></report>")
    assert (match.ending, match.env.submitted, match.movers) == (None, 0, ("executor_0",))
    assert "only <report>" in match.observations["executor_0"]


def test_a_team_that_only_talks_is_truncated(begin):
    match = begin("PlannerExecutor-v0", env="TeamLedger-v0")
    move(match, *["go", "<report></report>"] * 5)
    assert (match.ending, match.observations["planner_0"]) == (Ending.TRUNCATED, "There is no report.")


def test_the_executors_oracle_follows_the_subgoal_and_not_the_task(begin):
    match = begin("PlannerExecutor-v0", env="Countdown-v0")
    move(match, "a wrong code")
    assert match.oracle("executor_0") == "a wrong code"
    move(match, "a wrong code")
    assert match.oracle("executor_0") == "<report>Done.</report>"
