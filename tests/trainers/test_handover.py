"""What holds for several adapters: a recipe's way to them, and the table of what each can do."""

import shlex
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from gym_agents import InputError, train
from gym_agents.cli import merge as merge_command
from gym_agents.cli import train as train_command
from gym_agents.trainers.methods import METHODS
from gym_agents.trainers.recipe import load_recipe
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.skyrl import config as skyrl
from gym_agents.trainers.trl import config as trl
from gym_agents.trainers.verl import refusals as verl
from tests.support.commands import ROOT

pytest.importorskip("skyrl_gym")
pytest.importorskip("trl")

STAGE = {"steps": 1, "tasks": 2, "learning_rate": 1e-5}
RL = STAGE | {"method": "dr_grpo", "overflow": "score", "loss": {"dual_clip": None, "kl": {}}}


def recipe(trainer, model, **stages):
    return {"trainer": trainer, "env": "Countdown-v0", "model": model, "bf16": True, "stages": stages}


@pytest.mark.long
@pytest.mark.parametrize(("trainer", "lora", "count"), [("verl", {}, 3), ("skyrl", None, 2)])
def test_the_commands_in_a_refusal_of_imitation_lead_to_the_trainer(
    tiny_model, tmp_path, monkeypatch, trainer, lora, count
):
    monkeypatch.chdir(tmp_path)
    whole = recipe(trainer, tiny_model, imitation=STAGE | {"schedule": "linear"}, rl=RL)
    whole |= {"lora": lora, "trainer_options": {"trainer.project_name": "it's ours"}}
    Path("RECIPE").write_text(yaml.safe_dump(whole, sort_keys=False))
    with pytest.raises(InputError, match="runs one RL stage") as refusal:
        train("RECIPE", "out", dry_run=True)
    commands = [shlex.split(line)[1:] for line in str(refusal.value).splitlines()[1:]]
    assert len(commands) == count
    commands[-1].append("--dry-run")
    for name, *arguments in commands:
        command = {"train": train_command, "merge": merge_command}[name].command
        result = CliRunner().invoke(command, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
    moved = load_recipe(yaml.safe_load(result.stdout))
    assert moved == load_recipe(whole | {"model": moved.model, "stages": {"rl": RL}})
    assert moved.model != tiny_model and Path(moved.model, "model.safetensors").exists()


@pytest.mark.parametrize("trainer", ["verl", "skyrl"])
def test_a_fault_of_the_last_stage_is_named_before_any_imitation_is_run(tiny_model, tmp_path, trainer):
    with pytest.raises(InputError, match=r"stages\.rl\.replay"):
        train(recipe(trainer, tiny_model, imitation=STAGE, rl=RL | {"replay": {}}), tmp_path, dry_run=True)


@pytest.mark.parametrize("trainer", ["trl", "verl", "skyrl"])
def test_a_dry_run_refuses_a_file_as_its_folder(tiny_model, tmp_path, trainer):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="file cannot be used as the output folder"):
        train(recipe(trainer, tiny_model, rl=RL), tmp_path / "file", dry_run=True)


def verdict(adapter, method):
    whole = recipe("local", "some/model", rl=RL | {"method": method, "loss": {}}) | {"lora": None}
    schedule = Schedule.of(load_recipe(whole))
    try:
        adapter.require_honoured(schedule)
    except InputError:
        return "Refused"
    return "Accepted"


def test_the_table_of_methods_says_what_each_trainer_accepts():
    lines = (ROOT / "docs" / "trainers.md").read_text().splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if line.startswith("| `")]
    stated = {
        name.strip("`"): [cell.replace("Run", "Accepted") for cell in cells]
        for names, *cells in rows
        for name in names.split(", ")
    }
    assert stated == {method: [verdict(each, method) for each in (trl, verl, skyrl)] for method in METHODS}
