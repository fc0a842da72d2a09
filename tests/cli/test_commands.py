import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import gym_agents
from tests.support.commands import ROOT
from tests.support.server import serve


@pytest.mark.long
def test_synth_check_and_eval_each_print_one_json_value(cli):
    status, out, _ = cli("synth worlds --count 2 --seed 3 --out worlds --json")
    report = json.loads(out)
    assert (status, report["worlds"], report["tasks"]) == (0, 2, 20)
    assert report["rejected"] == sum(report["reasons"].values())
    status, out, _ = cli("check ToolWorld-v0 -o world=worlds --tasks 3 --json")
    assert (status, json.loads(out)["ok"], len(json.loads(out)["checks"])) == (0, True, 13)
    status, out, err = cli("eval ToolWorld-v0 -o world=worlds --agent oracle --out run --json")
    assert (status, json.loads(out)["episodes"], json.loads(out)["success_rate"]) == (0, 10, 1)
    assert "10/10" in err


def test_what_an_environment_prints_stays_out_of_the_json(cli):
    Path("loud.py").write_text(
        "from tests.support.envs import Sums\nprint('loading')\nclass Loud(Sums): pass\n"
    )
    _, out, err = cli("eval loud.py:Loud --agent noop --tasks 2 --out run --json")
    assert json.loads(out)["success_rate"] == 0 and "loading" in err


def test_a_failed_check_exits_with_one(cli):
    status, out, _ = cli("check tests.benchmarks.broken:CoinFlip --tasks 5")
    assert status == 1 and "FAILED  random" in out


def test_episodes_lost_to_errors_exit_with_one(cli):
    with serve(lambda body: (500, "on fire")) as (url, _):
        status, out, err = cli(f"eval Sums-v0 --agent openai:m --base-url {url} --tasks 2 --out run --json")
    assert (status, json.loads(out)["errors"], json.loads(out)["success_rate"]) == (1, 2, None)
    assert "on fire" in err


def test_play_takes_typed_moves_and_the_oracles(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hello\n" + "/oracle\n" * 50))
    status, out, _ = cli("play SynthWorld-v0 --seed 2")
    assert status == 0 and "Error: Reply with a tool call" in out and "solved, reward 1" in out


RECIPE = "env: Sums-v0\nmodel: ./missing\nstages:\n  grpo: {steps: 1, learning_rate: 1e-4}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evl", "evl"),
        ("check ToolWorld", "Did you mean 'ToolWorld-v0'"),
        ("check SynthWorld-v0 -o sise=tiny", "Did you mean 'size'"),
        ("check SynthWorld-v0 -o tiny", "KEY=VALUE"),
        ("check SynthWorld-v0 --tasks 0", "at least 1"),
        ("eval ToolWorld-v0 -o world=nowhere --agent oracle --out run", "no world folder nowhere"),
        ("eval Sums-v0 --agent orcale --out run", "Did you mean 'oracle'"),
        ("eval Sums-v0 --agent hf: --out run", "Name the model"),
        ("eval Sums-v0 --agent hf:./missing --out run", "no model folder ./missing"),
        ("eval Sums-v0 --agent hf:. --out run", "holds no model"),
        ("eval Sums-v0 --agent hf:a..b --out run", "a..b"),
        ("eval Sums-v0 --agent openai:m --out run", "--base-url"),
        ("eval Sums-v0 --agent oracle --attempts x --out run", "--attempts"),
        ("eval Sums-v0 --agent oracle --out recipe.yaml", "cannot be used as the output folder"),
        ("eval Sums-v0 --agent oracle", "--out"),
        ("synth worlds --size huge --out run", "Unknown size"),
        ("synth from-db nowhere.db --out run", "no SQLite file nowhere.db"),
        ("train nowhere.yaml --out run", "no file nowhere.yaml"),
        ("train recipe.yaml lora.rnak=4 --out run", "Did you mean 'rank'"),
        ("train recipe.yaml env=Sum-v0 --out run", "Did you mean 'Sums-v0'"),
        ("train recipe.yaml device=cuda:99 --out run", "no such GPU"),
        ("train recipe.yaml --dry-run --out run", "no model folder"),
        ("train recipe.yaml env_options.split=test --out run", "held out"),
        ("quickstart env_options.split=train --out run", "not 'split'"),
        ("quickstart env_options.max_turns=2 --out run", "at least 3"),
        ("quickstart --db recipe.yaml --out run", "not a SQLite database"),
        ("quickstart env_options.max_turn=3 --out run", "max_turn"),
    ],
)
def test_bad_input_gets_one_message_and_exit_two_and_writes_nothing(cli, line, cause):
    Path("recipe.yaml").write_text(RECIPE)
    status, out, err = cli(line)
    assert (status, out, len(err.splitlines())) == (2, "", 1), err
    assert cause in err
    assert [path.name for path in Path().iterdir()] == ["recipe.yaml"]


def test_a_recipe_is_checked_in_a_dry_run_and_then_trained(cli, tiny_model):
    smaller = [f"stages.{stage}.{key}=1" for stage in ("imitation", "grpo") for key in ("steps", "tasks")]
    arguments = [ROOT / "trainers" / "methods" / "grpo.yaml", f"model={tiny_model}", *smaller]
    status, out, _ = cli("train --out run --dry-run", *arguments)
    assert status == 0 and "learning_rate" in out and not Path("run").exists()
    status, out, _ = cli("train --out run --json", *arguments)
    assert (status, json.loads(out)["steps"]) == (0, 2)


@pytest.mark.long
@pytest.mark.parametrize("source", ["", "--db library.db"])
def test_quickstart_runs_the_whole_job_and_then_resumes(cli, tiny_model, source):
    with closing(sqlite3.connect("library.db")) as connection:
        connection.executescript((ROOT / "synthesis" / "library.sql").read_text(encoding="utf-8"))
    line = (
        f"quickstart {source} --out job --tasks 4 max_tokens=4 stages.imitation.steps=2 stages.grpo.steps=1"
    )
    status, out, err = cli(line, f"model={tiny_model}", "--json")
    result = json.loads(out)
    assert status == 0 and "After GRPO: 0.0% (0.0% to 49.0%)" in err
    assert all(Path(path, "adapter_config.json").exists() for path in result["checkpoints"].values())
    page = Path(result["report"]).read_text()
    assert "<polyline" in page and gym_agents.rescore("job").ok
    options = [f"-o{key}={value}" for key, value in result["env_options"].items()]
    assert (
        json.loads(cli(f"eval {result['env']} --agent oracle --out run --json", *options)[1])["success_rate"]
        == 1
    )
    played = {path: path.read_bytes() for path in Path("job").rglob("*.jsonl")}
    status, out, _ = cli(line, f"model={tiny_model}")
    assert status == 0 and "After imitation" in out
    assert {path: path.read_bytes() for path in Path("job").rglob("*.jsonl")} == played
