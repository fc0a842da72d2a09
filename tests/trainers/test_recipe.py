import pytest

from gym_agents import InputError
from gym_agents.trainers.recipe import load_recipe, recipe_yaml

RECIPE = """env: Echo-v0
model: some/model
env_options: {answer: no, code: 010}
stages:
  warm: {method: imitation, steps: 2, learning_rate: 1e-3}
  grpo: {steps: 3, learning_rate: 0.0002}
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "recipe.yaml").write_text(RECIPE)
    return tmp_path / "recipe.yaml"


def test_scalars_are_read_as_people_mean_them(path):
    recipe = load_recipe(path)
    assert recipe.stages["warm"].learning_rate == 0.001
    assert recipe.env_options == {"answer": "no", "code": "010"}
    assert [stage.method for stage in recipe.stages.values()] == ["imitation", "grpo"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_recipe(path, encoding):
    expected = load_recipe(path)
    path.write_bytes(RECIPE.replace("\n", "\r\n").encode(encoding))
    assert load_recipe(path) == expected


def test_overrides_reach_any_key_and_the_full_recipe_reads_back(path):
    recipe = load_recipe(path, ["stages.grpo.learning_rate=1e-5", "lora=null", "env_options.world=a: b"])
    assert (recipe.stages["grpo"].learning_rate, recipe.lora, recipe.env_options["world"]) == (
        1e-5,
        None,
        "a: b",
    )
    path.write_text(recipe_yaml(recipe))
    assert load_recipe(path) == recipe


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("modle=x", "Did you mean 'model'"),
        (
            "stages.grpo.learningrate=1",
            r"stages\.grpo: Unknown key 'learningrate'\. Did you mean 'learning_rate'",
        ),
        ("stages.grpo.group_size=1", r"stages\.grpo: .*group_size must be at least 2"),
        ("stages.warm.temperature=1", "Unknown key 'temperature'"),
        ("stages.dpo.steps=1", "Did you mean 'ppo'"),
        ("stages.second.steps=1", "method must be one of: imitation, rejection, grpo"),
        ("stages.grpo.steps=many", "valid integer, not 'many'"),
        ("model.name=x", "holds a value"),
        ("steps", "KEY=VALUE"),
    ],
)
def test_a_wrong_key_or_value_is_named(path, override, message):
    with pytest.raises(InputError, match=message):
        load_recipe(path, [override])


def test_an_override_does_not_reach_an_alias_of_its_section(path):
    path.write_text("env: x\nmodel: m\nstages:\n  grpo: &both {steps: 3, learning_rate: 1}\n  rloo: *both\n")
    stages = load_recipe(path, ["stages.grpo.steps=5"]).stages
    assert (stages["grpo"].steps, stages["rloo"].steps) == (5, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "keys and values"),
        (RECIPE + "model: other", "line 7.*given twice"),
        ("env: [", "not valid YAML"),
        (
            "env: x\nmodel: m\nstages:\n  grpo:\n    steps: 1\n    learning_rate: 0,001",
            "line 6: .*learning_rate.*'0,001'",
        ),
        ("env: x\nmodel: m\nstages:\n  grpo:\n    steps: 1\n    stpes: 2", "line 6: .*Unknown key 'stpes'"),
        ("env: x", "model: this key is required"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        load_recipe(path)
