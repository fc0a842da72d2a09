import pytest

import gym_agents
from gym_agents.trainers.recipe import load_recipe
from tests.support.commands import ROOT


def test_each_built_in_recipe_loads_by_name_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recipes = gym_agents.list_recipes()
    assert recipes["methods/rloo"] == "RLOO: each attempt against the mean of the others."
    for name in recipes:
        assert load_recipe(name) == load_recipe(ROOT / "trainers" / f"{name}.yaml")


def test_a_file_goes_before_a_built_in_recipe_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grpo_cpu").write_text((ROOT / "trainers/grpo_buyer.yaml").read_text())
    (tmp_path / "gigpo_household").mkdir()
    assert load_recipe("grpo_cpu").env == "Bargaining-Buyer-v0"
    assert load_recipe("gigpo_household").env == "Household-v0"


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(gym_agents.InputError, match="Did you mean 'methods/gigpo'"):
        load_recipe("method/gigpo")
