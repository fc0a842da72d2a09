"""The slips of a first day, and what is said about each."""

import shutil
from pathlib import Path

import pytest

import gym_agents
from gym_agents import InputError, Outcome
from gym_agents.core import registry
from gym_agents.rollout.run_folder import open_run
from tests.support.envs import Sums
from tests.support.server import completion, serve

RECIPE = "env: Sums-v0\nmodel: m\nstages:\n  grpo: {steps: 1, learning_rate: 1e-4}\n"


def only_tiny(body):
    return completion("7") if body["model"] == "tiny" else (404, {"error": {"message": "no such model"}})


@pytest.mark.parametrize("played", ["Sums-v0", "suite.yaml"])
def test_a_mistyped_model_does_not_spoil_the_folder_but_a_score_holds_it(cli, played):
    Path("suite.yaml").write_text("entries: {a: {env: Sums-v0}, b: {env: Countdown-v0}}")
    with serve(only_tiny) as (url, _):
        line = f"eval {played} --base-url {url} --out run --agent"
        assert cli(line, "openai:tinny", "--tasks", 1)[0] != 0 and Path("run").exists()
        assert cli(line, "openai:tiny", "--tasks", 2)[0] == 0
        status, _, error = cli(line, "openai:tinny", "--tasks", 2)
    assert status == 2 and "other settings" in error


def test_a_run_of_errors_alone_gives_way_but_not_a_report_without_its_log(cli):
    Path("down.py").write_text(
        "import gym_agents\ndef act(observation): raise gym_agents.InfrastructureError"
    )
    assert cli("eval Sums-v0 --agent down.py:act --tasks 2 --out run")[0] == 1
    assert cli("eval Sums-v0 --agent oracle --tasks 2 --out run")[0] == 0
    assert [episode.success for episode in gym_agents.read_episodes("run")] == [True, True]
    Path("run/episodes.jsonl").unlink()
    assert cli("eval Sums-v0 --agent noop --tasks 2 --out run")[0] == 2


def test_nothing_of_a_run_that_gave_way_is_left_to_be_misread(cli):
    Path("down.py").write_text(
        "import gym_agents\ndef act(observation): raise gym_agents.InfrastructureError"
    )
    assert cli("eval Sums-v0 --agent down.py:act --tasks 2 --out run")[0] == 1
    Path("run/.keep").touch()
    with open_run(Path("run"), {"kind": "train"}, retry_errors=False):
        assert {path.name for path in Path("run").iterdir()} == {".keep", "episodes.jsonl", "run.json"}
        assert list(gym_agents.read_episodes("run")) == []


def test_an_edited_plug_in_is_not_answered_with_its_old_result(cli, monkeypatch):
    source = Path("edited_game.py")
    source.write_text("from tests.support.envs import Sums\nclass Env(Sums): pass\n")
    Path("edited_front.py").write_text("from edited_game import Env\n")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setitem(registry._targets, "Edited-v0", "edited_front:Env")
    monkeypatch.setitem(registry._packages, "Edited-v0", "edited-game")
    line = "eval Edited-v0 --agent oracle --tasks 2 --out run"
    assert "none was played" not in cli(line)[2]
    assert "none was played" in cli(line)[2]
    source.write_text(f"{source.read_text()}TURNS = 2\n")
    status, _, error = cli(line)
    assert status == 2 and "a file or its tasks have changed" in error


def test_a_generator_of_few_tasks_is_pointed_out(tmp_path, caplog):
    class Few(Sums):
        has_splits = False

        def generate(self, rng):
            return rng.randint(1, 3), 0

    gym_agents.register("Few-v0", Few)
    gym_agents.evaluate("Sums-v0", "oracle", tmp_path / "many", tasks=30)
    assert "repeats its tasks" not in caplog.text
    gym_agents.evaluate("Few-v0", "oracle", tmp_path / "few", tasks=30)
    assert "the first 30 of the test split hold 3 different" in caplog.text


@pytest.mark.parametrize(
    ("method", "value", "message"),
    [
        ("act", "Right.", "act() must return Outcome, not str"),
        ("oracle", 7, "oracle() must return str, not int"),
        ("start", Outcome("?"), "start() must return str, not Outcome"),
    ],
)
def test_a_method_that_returns_another_type_is_named(cli, monkeypatch, method, value, message):
    monkeypatch.setattr(Sums, method, lambda *_: value)
    status, *said = cli("check Sums-v0 --tasks 2")
    assert status != 0 and message in " ".join("".join(said).split())


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("check LampRow-v0", "install its package first"),
        ("check vet", "ToolWorld-v0 -o world=vet"),
        ("check ToolWorld-v0 -o world=lake.yaml", "synth from-db"),
        ("check ToolWorld-v0 world=vet", "-o KEY=VALUE"),
        ("eval Sums-v0 --agent vet --out run", "hf:vet"),
        ("train lake.yaml --trainer trl --out run", "KEY=VALUE, with no dashes"),
        ("train lake.yaml steps=1 --out run", "stages.NAME.steps=1"),
        ("train lake.yaml stages.gpro.steps=1 --out run", "Did you mean 'grpo'?"),
        ("train lake.yaml stages.grpo.zz=1 --out run", " more."),
        ("train lake --out run", "Did you mean lake.yaml?"),
        ("train lake.yml --out run", "Did you mean lake.yaml?"),
    ],
)
def test_a_slip_is_answered_with_its_mend(cli, tiny_world, line, advice):
    shutil.copytree(tiny_world, "vet")
    Path("lake.yaml").write_text(RECIPE)
    status, _, error = cli(line)
    assert status == 2 and advice in error


def test_the_folder_of_runs_is_not_taken_for_a_run_and_an_export_follows_its_name(cli):
    gym_agents.evaluate("Sums-v0", "oracle", "runs/first", tasks=1)
    with pytest.raises(InputError, match="such as runs/first"):
        gym_agents.view("runs")
    assert cli("export runs/first --out results.CSV")[0] == 0
    assert ",task_id," in Path("results.CSV").read_text()


@pytest.mark.long
def test_a_stage_that_changed_nothing_says_so(tiny_model, tmp_path, caplog):
    stage = {"steps": 1, "tasks": 1, "learning_rate": 1e-4}
    stages = {"imitation": stage, "grpo": stage | {"group_size": 2}}
    gym_agents.train({"env": "Sums-v0", "model": tiny_model, "max_tokens": 1, "stages": stages}, tmp_path)
    assert "grpo made no update" in caplog.text and "imitation made" not in caplog.text
