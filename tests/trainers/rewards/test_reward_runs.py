"""Reward terms in whole training runs."""

import json
import threading
from pathlib import Path
from statistics import fmean

import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from benchmarks.tiny_tasks import Doors
from gym_agents import InfrastructureError, InputError, Outcome, read_episodes, train
from gym_agents.core.hashing import derive_seed
from gym_agents.trainers.recipe import load_recipe
from gym_agents.trainers.rewards.settings import BUILT_IN
from tests.support.commands import ROOT, kill_when
from tests.support.learning import DOORS, SIGNALS, metrics, recipe, stage, weights
from tests.support.needs import skip_without_trl
from tests.support.rewards import asked, verdict
from tests.support.server import completion, serve

RECIPES = sorted((ROOT / "trainers" / "rewards").glob("*.yaml"))
TURNS = {"turns": {"cost": 0.25}}


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def rubric(url, **options):
    return {"rubric": {"model": "openai:judge", "base_url": url, "criteria": "Be good."} | options}


def arbitrary(body):
    return verdict(body, derive_seed(asked(body)) % 11)


def test_each_term_has_a_recipe_and_a_line_in_the_docs():
    page = (ROOT / "docs" / "rewards.md").read_text()
    assert {path.stem for path in RECIPES} == {*BUILT_IN, "own_term"}
    assert [name for name in BUILT_IN if f"| `{name}` |" not in page] == []


@pytest.mark.long
@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_each_recipe_runs_for_a_step(tiny_model, tmp_path, path):
    settings = yaml.safe_load(path.read_text())
    name, last = [*settings["stages"].items()][-1]
    settings |= {"model": tiny_model, "max_tokens": 3}
    settings["stages"] = {name: last | {"steps": 1, "tasks": 1, "group_size": 2, "learning_rate": 1e-3}}
    settings["env_options"] |= {"max_turns": 2} | (
        {"size": "minimal"} if "size" in settings["env_options"] else {}
    )
    train(settings, tmp_path)
    [row], [term] = metrics(tmp_path), load_recipe(path).stages[name].rewards.root
    assert (row["episodes"], row["errors"]) == (2, 0) and row["rewards"][term]["mean"] is not None
    assert not [each for each in row["warnings"] if each.startswith("reward")]


@pytest.mark.long
def test_terms_are_logged_by_name_and_every_report_has_the_environments_own_reward(starts, tmp_path, capsys):
    stages = stage(steps=1, rewards=TURNS, invalid_penalty=0.5, loss={"kl": {"use": "reward"}})
    train(recipe(starts[DOORS], DOORS, stages, evaluation={"every": 1, "tasks": 8}), tmp_path, progress=True)
    [row], played = metrics(tmp_path), list(read_episodes(tmp_path))
    held_out = list(read_episodes(tmp_path / "evaluations" / "step-000001"))
    assert {each.reward for each in played} == {0, 1} >= {each.reward for each in held_out}
    assert {part for each in played + held_out for turn in each.turns for part in turn.rewards} == {"task"}
    assert row["mean_reward"] == row["success_rate"]
    assert row["held_out"][DOORS]["mean_reward"] == row["held_out"][DOORS]["success_rate"]
    invalid = fmean(sum(not turn.valid for turn in each.turns) for each in played)
    expected = {"turns": -0.25 * row["mean_turns"], "invalid_penalty": -0.5 * invalid, "kl": 0}
    assert {name: each["mean"] for name, each in row["rewards"].items()} == pytest.approx(expected, abs=1e-5)
    [point] = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("rewards/turns/mean")
    assert point.value == pytest.approx(expected["turns"])
    assert f"turns {expected['turns']:+.3f}" in capsys.readouterr().err


class Pointless(Doors):
    """Nothing pays, so whatever is learnt is owed to a term. The tin key ends the episode."""

    def act(self, action):
        return Outcome(self._door(), done=action == "tin")


@pytest.mark.long
@pytest.mark.parametrize(
    "method",
    ["gigpo", "rebn", "ppo", "hae", "duca", "tree_grpo", "retry", "counterfactual", "marginal", "magrpo"],
)
def test_terms_go_with_each_kind_of_estimator_and_plan(starts, tmp_path, method):
    is_game = method in ("marginal", "magrpo")
    rewards = TURNS | {
        "progress": {},
        "limit": {"of": "tokens", "at_most": 1},
        "uncertainty": {},
        "information": {},
    }
    rewards |= {"hindsight": {}} if method in ("gigpo", "rebn", "ppo", "magrpo") else {}
    own = {"rollout": "joint_tree", "group_size": 2} if method == "magrpo" else {}
    stages = stage(method, steps=1, tasks=3, rewards=rewards, **own)
    start, env = (starts[SIGNALS], SIGNALS) if is_game else (starts[DOORS], f"{__name__}:Pointless")
    train(recipe(start, env, stages), tmp_path)
    [row] = metrics(tmp_path)
    assert row["trained_tokens"] and not row["warnings"] and row["rewards"].keys() == rewards.keys()


@pytest.mark.parametrize("method", ["gigpo", "ppo"])
def test_terms_go_with_asides_several_contexts_and_trials(tiny_model, tmp_path, method):
    rewards = TURNS | {
        "tokens": {"cost": 1},
        "format": {},
        "uncertainty": {},
        "information": {},
        "hindsight": {},
    }
    rewards["rubric"] = {"model": "policy", "criteria": "Be good.", "read": "probabilities", "scale": 1}
    trials = {"max_tokens": 2} if method == "gigpo" else None
    stages = stage(method, steps=1, tasks=1, group_size=2, rewards=rewards, trials=trials)
    settings = {"prompt": {"context": {"name": "memory", "budget": 1000, "memory_tokens": 3}}}
    train(recipe(tiny_model, DOORS, stages, env_options={"max_turns": 2}, **settings), tmp_path)
    [row], played = metrics(tmp_path), list(read_episodes(tmp_path))
    turns = [turn for each in played for turn in each.turns]
    assert any(turn.action is None for turn in turns) and row["trained_tokens"] and not row["warnings"]
    assert row["rewards"]["tokens"]["mean"] == -sum(len(turn.tokens.sampled) for turn in turns) / 2
    assert row["rewards"]["turns"]["mean"] == (-1 if trials else -0.5)


class Tempting(Doors):
    """Each move pays until the tin key ends the episode, so the reward alone makes episodes longer."""

    def act(self, action):
        return Outcome(self._door(), done=action == "tin", rewards={"task": 0.1})


@pytest.mark.long
def test_the_multiplier_brings_a_cost_under_its_limit_against_the_reward(starts, tmp_path):
    def turns(name, rewards):
        stages = stage(steps=12, tasks=4, learning_rate=5e-4, rewards=rewards)
        train(recipe(starts[DOORS], f"{__name__}:Tempting", stages), tmp_path / name)
        return [row["mean_turns"] for row in metrics(tmp_path / name)]

    held, free = turns("held", {"limit": {"of": "turns", "at_most": 2, "ki": 0.5}}), turns("free", {})
    assert fmean(held[-4:]) < 2 < fmean(held[:2]) < fmean(free[-4:])


def test_a_judges_failures_are_the_steps_errors_and_a_run_that_it_stopped_resumes(starts, tmp_path):
    def flaky(body):
        return completion("?") if '"tin"' in asked(body).partition('"agent": ')[2][:5] else arbitrary(body)

    def run(script):
        with serve(script) as (url, _):
            return train(recipe(starts[DOORS], DOORS, stage(steps=1, tasks=2, rewards=rubric(url))), tmp_path)

    with pytest.raises(InfrastructureError, match="the judge gave no verdict"):
        run(lambda body: (500, "down"))
    result, [row] = run(flaky), metrics(tmp_path)
    lost = sum(each.turns[0].action == "tin" for each in read_episodes(tmp_path))
    assert 0 < lost == result.errors == row["errors"] < row["episodes"] == 16
    assert f"errors: {lost} episodes were lost, and left out" in row["warnings"]


@pytest.mark.long
def test_a_killed_run_ends_as_an_unbroken_one_and_no_verdict_is_bought_twice(starts, tmp_path):
    out, released, waiting = tmp_path / "resumed", threading.Event(), threading.Event()

    def stalling(body):
        notes = out / "rewards" / "step-000003.rubric.jsonl"
        if not released.is_set() and notes.exists() and notes.read_bytes().count(b"\n") >= 2:
            waiting.set()
            released.wait(300)
        return arbitrary(body)

    def settings(url):
        rewards = rubric(url) | {"limit": {"of": "turns", "at_most": 2, "kd": 0.1}, "uncertainty": {}}
        rewards["progress"] = {"of": "invalid", "per": "kind", "start": -1}
        stages = stage(steps=4, tasks=2, group_size=4, rewards=rewards, replay={"episodes": 4})
        return recipe(starts[DOORS], DOORS, stages, checkpoint_every=2, concurrency=1)

    with serve(arbitrary) as (url, once):
        unbroken = train(settings(url), tmp_path / "unbroken").checkpoint
    with serve(stalling) as (url, seen):
        (tmp_path / "recipe.yaml").write_text(json.dumps(settings(url)))
        kill_when(waiting.is_set, "train", tmp_path / "recipe.yaml", "--out", out)
        released.set()
        resumed = train(settings(url), out).checkpoint
    assert len(seen) == len(once) + 1, "only the question in flight is asked again"
    for before, after in zip(metrics(tmp_path / "unbroken"), metrics(out), strict=True):
        assert all(after["rewards"][name] == pytest.approx(each) for name, each in before["rewards"].items())
    assert torch.allclose(weights(unbroken), weights(resumed), atol=1e-5)


def test_a_run_is_not_resumed_with_a_term_that_has_been_edited(starts, tmp_path):
    path = tmp_path / "term.py"
    path.write_text("def bonus(attempt):\n    return 1\n")
    settings = recipe(starts[DOORS], DOORS, stage(steps=1, tasks=1, rewards={f"{path}:bonus": {}}))
    train(settings, tmp_path / "run")
    assert metrics(tmp_path / "run")[0]["rewards"] == {"bonus": {"mean": 1}}
    path.write_text("def bonus(attempt):\n    return 2\n")
    with pytest.raises(InputError, match="task_files"):
        train(settings, tmp_path / "run")


PAIRWISE = {"pairwise": {"model": "policy", "criteria": "Be good."}}


@pytest.mark.parametrize(
    ("method", "rewards", "message"),
    [
        ("grpo", {"hindsight": {}}, "grpo reads only an episode's total"),
        ("ppo", PAIRWISE, "group_size must be at least 2"),
        ("marginal", PAIRWISE, "have no rank"),
        ("grpo", rubric(None, hosting={"retrys": 1}), "Did you mean 'retries'"),
        ("grpo", rubric(None), "needs a server"),
        ("grpo", rubric(None, model="gpt"), "Unknown model"),
    ],
)
def test_a_dry_run_refuses_a_term_that_cannot_work(
    tiny_model, tmp_path, monkeypatch, method, rewards, message
):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(InputError, match=message):
        train(recipe(tiny_model, SIGNALS, stage(method, rewards=rewards)), tmp_path, dry_run=True)


def test_a_term_that_reads_the_policys_moves_is_refused_with_a_frozen_actor(tiny_model, tmp_path):
    prompt = {"context": {"name": "curator", "budget": 1000, "actor": f"hf:{tiny_model}"}}
    with pytest.raises(InputError, match="writes them all"):
        train(
            recipe(tiny_model, DOORS, stage(rewards={"uncertainty": {}}), prompt=prompt),
            tmp_path,
            dry_run=True,
        )


@pytest.mark.parametrize("trainer", ["verl", "skyrl"])
def test_an_adapter_that_cannot_pay_terms_refuses_them(tiny_model, tmp_path, trainer):
    with pytest.raises(InputError, match=r"cannot honour stages\.rl\.rewards"):
        train(recipe(tiny_model, DOORS, stage(rewards=TURNS), trainer=trainer), tmp_path, dry_run=True)


def test_trl_trains_on_terms(starts, tmp_path):
    skip_without_trl()
    settings = recipe(starts[DOORS], f"{__name__}:Pointless", stage(steps=1, rewards=TURNS), trainer="trl")
    trained = Path(train(settings, tmp_path).checkpoint)
    assert metrics(tmp_path)[0]["rewards"]["turns"]["mean"] < 0
    assert (weights(trained) != weights(starts[DOORS])).any()
