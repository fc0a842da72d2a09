"""What every workflow takes from the environment that it wraps."""

import re

import gymnasium
import pytest

import gym_agents
from gym_agents import AnyText, Ending, InfrastructureError, InputError, Outcome, Task
from gym_agents.agents import OracleAgent
from gym_agents.benchmarks.checks.suite import make_subject, run_check
from gym_agents.envs.team.workflow import Workflow
from gym_agents.rollout import Job, run_episodes
from tests.support.commands import ROOT
from tests.support.envs import Countdown, Sums


class Finite(Sums):
    splits = ("train", "test", "all", "valid")
    forkable = repeatable = False
    fingerprint = "abc"

    def __init__(self, rounds: int = 0, closed=None, **options):
        super().__init__(**options)
        self.closed = [] if closed is None else closed
        self.use_tasks([(rounds, 1), (2, 3), (4, 5)], lambda task: ["valid" if task[0] != 4 else "train"])

    def act(self, action):
        return Outcome("Noted.", done=True, rewards={"task": 0.5, "style": -0.25})

    def measures(self):
        return {"ink": 7}

    def artifacts(self):
        return {"page": "text"}

    def close(self):
        self.closed.append(True)


class Down(Sums):
    def act(self, action):
        raise InfrastructureError("The server is down.")


class Outside(gymnasium.Env):
    observation_space = action_space = AnyText()

    def reset(self, *, seed=None, options=None):
        return f"Say {seed}.", {}

    def step(self, action):
        return "Go on.", 0.25, False, False, {}


class Notebook(Workflow):
    seats = ("writer_0", "reader_0")
    default_env = "Countdown-v0"

    def begin(self):
        self.pages = {"written": []}

    def movers(self):
        return ["writer_0"]

    def play(self, actions):
        self.pages["written"].append(actions["writer_0"])
        for action in actions["writer_0"].split():
            self.submit(action, paid="writer_0")


for each in (Finite, Down, Outside, Notebook):
    gym_agents.register(f"Team{each.__name__}-v0", each)


@pytest.fixture(params=["Debate-v0", "PlannerExecutor-v0", None])
def game(request, solver_critic):
    return request.param or solver_critic


def oracles_finish(match):
    while match.ending is None:
        earned = match.step({seat: match.oracle(seat) for seat in match.movers})
    return earned


def assert_passes_check(game, tasks, **options):
    report = gym_agents.check(game, options=options, tasks=tasks)
    assert {each.status for each in report.checks} == {"passed"}, report
    return report.checks[0].detail


def test_team_search_passes_check_in_both_forms():
    ran = assert_passes_check("TeamSearch-v0", 4, difficulty="easy")
    assert ran == "api_test, seed_test, parallel_api_test, parallel_seed_test"


@pytest.mark.long
def test_a_workflow_passes_check_with_no_options(game):
    assert ("parallel_seed_test" in assert_passes_check(game, 1)) == (game == "Debate-v0")


def test_several_executors_pass_check_where_forks_are_replays():
    assert_passes_check("PlannerExecutor-v0", 2, env=f"{ROOT}/tests/support/envs.py:Countdown", executors=2)


def test_one_scout_passes_check_as_a_gymnasium_environment():
    assert assert_passes_check("TeamSearch-v0", 4, seat="scout_1") == "check_env"


@pytest.mark.parametrize("env", ["ToolWorld-v0", "Sokoban-v0", "SearchQA-v0"])
def test_the_task_and_its_rules_are_the_environments_own(begin, game, env, tiny_world):
    options = {"split": "test"} | ({"world": tiny_world} if env == "ToolWorld-v0" else {})
    alone, match = begin(env, 3, **options), begin(game, 3, env=env, **options)
    first, last, info = match.movers[0], match.seats[-1], alone.infos["agent_0"]
    assert match.observations[first].startswith(alone.observations["agent_0"])
    assert match.infos[last]["instructions"].startswith(info["instructions"])
    for key in ("tools", "task_id", "task_type", "difficulty"):
        assert match.infos[last].get(key) == info.get(key)
    assert match.env.task_key() == alone.env.task_key()
    oracles_finish(match)
    oracles_finish(alone)
    assert all(map(match.succeeded, match.seats)) and match.env.submitted == alone.env.turn


def test_promises_splits_rewards_measures_and_close_are_inherited(begin, game):
    closed = []
    match = begin(game, 2, env="TeamFinite-v0", split="valid", closed=closed, env_options={"rounds": 9})
    env = match.env
    assert (env.num_tasks, env.fingerprint, env.forkable, env.repeatable) == (2, "abc", False, False)
    assert match.observations[match.movers[0]].startswith("9 + 1?")
    with pytest.raises(InputError, match="does not promise forks"):
        env.fork()
    assert all((parts["task"], parts["style"]) == (0.5, -0.25) for parts in oracles_finish(match).values())
    assert not match.succeeded(match.seats[0]) and match.infos[match.seats[0]]["measures"]["ink"] == 7
    match.close()
    assert closed == [True]


@pytest.mark.parametrize(
    ("game", "options"),
    [("PlannerExecutor-v0", {}), ("Debate-v0", {"parallel": True}), ("Debate-v0", {"seat": "debater_1"})],
)
def test_a_run_stores_what_the_environment_made(game, options):
    [episode] = run_episodes([Job(Task(game, {"env": "TeamFinite-v0", **options}), "g")], OracleAgent())
    assert episode.seats and all(seat.artifacts == {"page": "text"} for seat in episode.seats.values())


def test_a_workflow_over_a_score_is_checked_as_a_score_whatever_its_own_costs(game):
    options = {"env": "MultiIssue-v0", "env_options": {"seat": "player_0"}}
    seat = gym_agents.make(game, **options).seats[0]
    for chosen in (options, options | {"seat": seat}):
        subject = make_subject(game, chosen, 6)
        results = [run_check(name, subject) for name in ("oracle", "noop", "random")]
        assert {each.status for each in results} == {"passed"}, results


def test_a_failure_of_the_environment_is_never_scored(game):
    [episode] = run_episodes([Job(Task(game, {"env": "TeamDown-v0"}), "g")], OracleAgent())
    assert (episode.ending, episode.error) == (Ending.ERROR, "The server is down.")


def test_max_turns_counts_the_environments_actions(begin, game):
    match = begin(game, env="Countdown-v0", max_turns=3)
    oracles_finish(match)
    assert (match.ending, match.env.submitted) == (Ending.TRUNCATED, 3)


def test_an_outside_environment_promises_nothing_and_is_still_played(begin):
    match = begin("PlannerExecutor-v0", 5, env="TeamOutside-v0", max_turns=2)
    assert not (match.has_oracle or match.forkable or match.env.has_splits)
    assert match.observations["planner_0"] == "Say 5."
    earned = [match.step({match.movers[0]: "5"})["planner_0"]["task"] for _ in range(3)]
    assert (earned, match.ending) == ([0, 0.25, 0.25], Ending.TRUNCATED)


def test_a_workflow_can_wrap_a_file_or_one_seat_of_another(begin):
    inner = {
        "seat": "executor",
        "env": f"{ROOT}/envs/examples/gym_agents_examples/guess_number.py:GuessNumber",
    }
    match = begin("Debate-v0", env="PlannerExecutor-v0", env_options=inner, parallel=True)
    oracles_finish(match)
    assert all(map(match.succeeded, match.seats))


def test_an_authors_mutable_state_is_safe_in_a_fork(begin):
    match = begin("TeamNotebook-v0")
    twin = match.fork()
    twin.step({"writer_0": "a"})
    assert (match.env.pages, twin.env.pages) == ({"written": []}, {"written": ["a"]})
    assert not match.has_oracle


def test_only_the_paid_seats_earn_and_only_the_told_seats_see(begin):
    alone, match = Countdown(length=2), begin("TeamNotebook-v0", length=2)
    first = alone.reset(seed=0)[0][5:][::-1]
    second = alone.step(first)[0][5:][::-1]
    with pytest.raises(InputError, match="after the end"):
        match.fork().step({"writer_0": f"{first} {second} more"})
    assert match.step({"writer_0": f"{first} {second}"}) == {"writer_0": {"task": 1}, "reader_0": {"task": 0}}
    assert set(match.observations.values()) == {"Nothing new."}


def test_the_critic_can_save_the_solver_at_a_cost_to_itself(begin, solver_critic):
    match = begin(solver_critic, env="Sums-v0")
    match.step({"solver_0": "0"})
    objection = match.oracle("critic_0")
    assert match.step({"critic_0": objection}) == {
        "solver_0": {"task": 0},
        "critic_0": {"task": 0, "objection": -0.02},
    }
    assert match.observations["solver_0"] == f"critic_0: {objection}"
    match.step({"solver_0": objection.removeprefix("Try ")})
    assert all(map(match.succeeded, match.seats))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"env": "Sokoban"}, "Did you mean 'Sokoban-v0'"),
        ({"env": "TeamSearch-v0"}, "must be a single-agent environment"),
        ({"env": ""}, "Unknown environment"),
        ({"debater": 3}, "Did you mean 'debaters'"),
        ({"topk": 3}, "Did you mean 'top_k'"),
        ({"top_k": "many"}, "must be a whole number"),
        ({"top_k": 1, "env_options": {"top_k": 2}}, "given twice"),
        ({"env_options": "top_k=2"}, "must map names to values"),
        ({"env_options": {"split": "test"}}, "to the workflow itself"),
        ({"split": "valid"}, "Unknown split"),
        ({"max_turns": 0}, "at least 1"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        gym_agents.make("Debate-v0", **options)


def test_the_environment_is_closed_if_the_workflow_cannot_be_made():
    closed = []
    with pytest.raises(InputError, match="render mode"):
        gym_agents.make("Debate-v0", env="TeamFinite-v0", closed=closed, render_mode="human")
    assert closed == [True]


def test_the_manual_shows_the_example_as_it_is(solver_critic):
    [shown] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/teams.md").read_text(), re.DOTALL)
    source = (ROOT / solver_critic.rpartition(":")[0]).read_text()
    assert shown in re.sub(r"  # noqa.*", "", source)
