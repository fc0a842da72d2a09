"""Runs the benchmarks at a reduced size."""

import re
import subprocess
import sys

import pytest

import gym_agents
from tests.support.browser import skip_without_browser
from tests.support.commands import ROOT
from tests.support.sandboxes import skip_without

pytestmark = pytest.mark.long


def run_benchmark(name, *arguments):
    command = [sys.executable, ROOT / "benchmarks" / name, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.mark.parametrize("name", ["update_speed.py", "sampling_speed.py"])
def test_a_speed_benchmark_prints_both_sides(name, tiny_model):
    output = run_benchmark(name, "--model", tiny_model, "--prompt", 50, "--rollouts", 2, "--repeats", 1)
    assert len(re.findall(r"[0-9.]+x$", output, re.MULTILINE)) == 2


def test_the_world_benchmarks_print_their_figures():
    output = run_benchmark("world_speed.py", "--worlds", 2, "--resets", 50, "--rows", 1000)
    assert len(re.findall(r"(reset|call|grade): .* ratio [0-9.]+$", output, re.MULTILINE)) == 9
    output = run_benchmark("thousand_worlds.py", "--count", 4)
    assert "4 worlds: 40 tasks" in output and "both runs: True" in output and ", 0 in both" in output


def test_the_sweep_checks_each_difficulty():
    output = run_benchmark("oracle_sweep.py", "FrozenLake-v0", "--tasks", 3)
    assert output.count("13 of 13 checks passed; oracle solved 6 tasks") == 3


def test_the_runner_is_timed_beside_a_bare_loop():
    assert re.search(r"bare HTTP .* evaluate .* [0-9.]+x$", run_benchmark("runner_speed.py", "--quick"))


def test_a_report_is_timed_at_two_sizes():
    skip_without_browser()
    output = run_benchmark("report_speed.py", "--env", "FrozenLake-v0", "--episodes", 20)
    assert re.search(r"^Search all text, ms .*[0-9.]+x$", output, re.MULTILINE)


def test_the_baselines_have_a_row_for_each_family(tmp_path):
    skip_without_browser()
    skip_without("bubblewrap")
    pytest.importorskip("miniwob")
    output = run_benchmark("baselines.py", "noop", "--tasks", 1, "--out", tmp_path)
    assert len(re.findall(r"-v0` \| [0-9]+ \| [0-9]+% ", output)) == 10


def test_the_control_follows_a_quickstart(tiny_model, tmp_path):
    overrides = [f"model={tiny_model}", "max_tokens=2", "stages.imitation.steps=2", "stages.grpo.steps=1"]
    gym_agents.quickstart(tmp_path, tasks=2, overrides=overrides)
    steps = re.match(r"Imitation alone, ([0-9]+) steps", run_benchmark("imitation_alone.py", tmp_path))
    assert int(steps.group(1)) >= 2
