"""Every shipped recipe runs, every method moves weights, and a few are shown to learn."""

import json
import math
from pathlib import Path

import pytest
import yaml

from gym_agents import train
from gym_agents.trainers.advantages.estimator import BUILT_IN
from gym_agents.trainers.methods import METHODS
from gym_agents.trainers.recipe import load_recipe
from tests.support.commands import ROOT
from tests.support.learning import (
    DOORS,
    METHOD_RECIPES,
    SIGNALS,
    gain,
    metrics,
    on_a_tiny_task,
    recipe,
    stage,
    weights,
)

LOCAL_RECIPES = [
    path
    for path in [*sorted((ROOT / "trainers").glob("*.yaml")), *METHOD_RECIPES]
    if yaml.safe_load(path.read_text()).get("trainer", "local") == "local"
]


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_each_method_and_estimator_has_a_recipe_and_a_line_in_the_docs():
    stages = [each for path in METHOD_RECIPES for each in load_recipe(path).stages.values()]
    assert {each.method for each in stages} == {"imitation", "rejection", *METHODS}
    assert {each.advantage["name"] for each in stages if each.method in METHODS} >= set(BUILT_IN)
    page = (ROOT / "docs" / "methods.md").read_text()
    assert [path.stem for path in METHOD_RECIPES if f"`{path.stem}`" not in page] == []


@pytest.mark.long
@pytest.mark.parametrize("path", LOCAL_RECIPES, ids=lambda path: path.stem)
def test_each_shipped_recipe_runs_at_a_reduced_size(tiny_model, tmp_path, path):
    shipped = load_recipe(path)
    smaller = [f"model={tiny_model}", "max_tokens=3", "device=auto", "env_options.max_turns=3"]
    smaller += ["env_options.size=minimal"] if shipped.env == "SynthWorld-v0" else []
    smaller += ["evaluation.tasks=2"] if shipped.evaluation else []
    for name, each in shipped.stages.items():
        smaller += [f"stages.{name}.steps=1", f"stages.{name}.tasks=1"]
        smaller += [f"stages.{name}.group_size=2"] if getattr(each, "group_size", 0) > 2 else []
        smaller += [f"stages.{name}.horizon.turns=[2]"] if each.horizon else []
    result = train(path, tmp_path, overrides=smaller)
    assert (result.steps, result.errors) == (len(shipped.stages), 0)
    assert all(row["episodes"] for row in metrics(tmp_path))


@pytest.mark.long
@pytest.mark.parametrize("path", METHOD_RECIPES, ids=lambda path: path.stem)
def test_each_method_moves_the_weights_where_there_is_a_signal(starts, tmp_path, path):
    settings = on_a_tiny_task(path, starts)
    checkpoint = Path(train(settings, tmp_path).checkpoint)
    trained = [*checkpoint.glob("policies/*")] or [checkpoint]
    assert any((weights(each) != weights(settings["model"])).any() for each in trained)
    for row in metrics(tmp_path):
        assert row["trained_tokens"] and not row["warnings"] and math.isfinite(row["loss"])
        assert (row["logprob_gap"] or 0) < 1e-3 or row.get("replayed_episodes")
        json.dumps(row, allow_nan=False)


@pytest.mark.long
@pytest.mark.parametrize(
    ("env", "stages"),
    [
        (DOORS, stage("grpo", steps=15, tasks=8, updates=2)),
        (DOORS, stage("ppo", steps=15, tasks=64, updates=2)),
        (SIGNALS, stage("dr_mas", steps=25, tasks=8, updates=2)),
    ],
    ids=["grpo", "ppo", "dr_mas"],
)
def test_it_learns_from_rewards_alone(starts, tmp_path, env, stages):
    trained = train(recipe(starts[env], env, stages), tmp_path / "run").checkpoint
    assert gain(env, starts[env], trained, tmp_path)[0] > 0.1


@pytest.mark.long
def test_shuffled_rewards_teach_nothing(starts, tmp_path):
    stages = stage("grpo", steps=15, tasks=8, updates=2, shuffle_rewards=True)
    trained = train(recipe(starts[DOORS], DOORS, stages), tmp_path / "run").checkpoint
    assert gain(DOORS, starts[DOORS], trained, tmp_path)[0] < 0.05
