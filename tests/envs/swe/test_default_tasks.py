import json
import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import gym_agents
from gym_agents.benchmarks.checks.suite import CHECKS, make_subject, run_check
from gym_agents.envs.swe.selection import PROJECTS
from gym_agents.repos.catalog import read_catalog
from gym_agents.repos.problem import load_problem
from gym_agents.repos.runtime import Runtime
from gym_agents.synthesis.bugs.job import synth_bugs
from tests.repos.sample import call, play_oracle, write_files

ROOT = Path(__file__).parents[3]


@pytest.mark.long
@pytest.mark.parametrize("name", [name for name in CHECKS if name not in ("junk", "forks_independent")])
def test_a_check_passes(bubblewrap, name):
    """The other two take hundreds of sandboxes. `gym-agents check SWE-v0` runs them."""
    result = run_check(name, make_subject("SWE-v0", {"max_turns": 8}, 1))
    assert result.status == "passed", result.detail


def test_junk_arguments_are_refused_or_harmless(bubblewrap):
    junk = [
        None,
        "",
        -(10**30),
        1e308,
        [[]],
        {"": {}},
        "\x00\ud800",
        "'; DROP TABLE x; --",
        "x" * 200_000,
        "-r",
    ]
    with closing(gym_agents.make("SWE-v0", max_turns=100)) as env:
        for tool in env.reset(seed=0)[1]["tools"][:-1]:
            for value in junk:
                names = [
                    key for key, each in tool["parameters"]["properties"].items() if each["type"] == "string"
                ]
                assert call(env, tool["name"], **dict.fromkeys(names, value))[1:3] == (0, False)


def test_no_project_is_in_both_splits():
    catalog = read_catalog(PROJECTS)
    train, test = (
        {each.repo for each in catalog.instances if split in catalog.splits[each.id]}
        for split in ("train", "test")
    )
    assert (train, test) == ({"rota", "tally", "typeset"}, {"league", "stockroom"})


def test_no_task_shows_its_fix_or_its_failing_tests():
    instances = read_catalog(PROJECTS).instances
    assert len(instances) > 100
    for instance in instances:
        problem = load_problem(instance, Runtime())
        ((path, fixed),) = problem.fix.items()
        assert fixed != problem.start[path] and path not in instance.issue
        right = set(fixed.text.splitlines()) - set(problem.start[path].text.splitlines())
        assert not any(len(line.strip()) > 12 and line.strip() in instance.issue for line in right)
        for test in instance.fail_to_pass:
            module, _, method = test.split(".")
            file = f"tests/{module}.py"
            assert problem.start[file].text.count(f"def {method}(") < problem.tests[file].text.count(
                f"def {method}("
            )
            compile(problem.start[file].text, file, "exec")


def test_the_tasks_cannot_be_read_where_the_package_is_installed(tmp_path, bubblewrap, monkeypatch):
    """A sandbox shows the venv as it shows /usr, and the package may be in either."""
    venv = write_files(tmp_path.resolve() / "venv", {"bin/python": "", "lib/beside.txt": "shown"})
    shutil.copytree(PROJECTS / "rota", venv / "lib" / "projects" / "rota")
    monkeypatch.setattr("gym_agents.envs.swe.env.PROJECTS", venv / "lib" / "projects")
    with closing(gym_agents.make("SWE-v0", venv=venv)) as env:
        env.reset(seed=0)
        found = call(env, "shell", command=f"find {venv} -type f")[0]
    assert "beside.txt" in found and "rota" not in found


def test_the_first_tasks_of_a_project_are_what_synth_bugs_makes(tmp_path, bubblewrap):
    """`benchmarks/bugs_default_tasks.py` compares them all."""
    settings = json.loads((PROJECTS / "rota" / "bugs.json").read_text())["settings"]
    settings = {name: value for name, value in settings.items() if name not in ("kind", "files")}
    synth_bugs(PROJECTS / "rota" / "repository", tmp_path, **settings | {"tasks": 3})
    shipped = (PROJECTS / "rota" / "tasks.jsonl").read_text().splitlines()
    assert (tmp_path / "tasks.jsonl").read_text().splitlines() == shipped[:3]


def test_the_oracle_solves_a_task_on_either_back_end_and_reads_what_it_edits(sandbox_kind):
    with closing(gym_agents.make("SWE-v0", sandbox=sandbox_kind, split="test")) as env:
        replies, reward = play_oracle(env, seed=2)
        seen = env.reset(seed=2)[0] + "".join(env.step(reply)[0] for reply in replies[:-2])
    edit = json.loads(replies[-2])["arguments"]
    assert reward == 1 and edit["path"] in seen and all(line in seen for line in edit["old"].splitlines())


def test_the_transcript_in_the_docs_is_real(bubblewrap):
    page = (ROOT / "docs" / "swe.md").read_text(encoding="utf-8")
    command, _, shown = page.split("````")[1].strip().partition("\n")
    first, *turns = re.split(r"\n\nagent_0> ", shown)
    with closing(gym_agents.make("SWE-v0")) as env:
        assert env.reset(seed=int(command.split()[-1]))[0] == first
        for reply, _, observation in (turn.partition("\n") for turn in turns):
            assert env.step(reply)[0] == observation
    assert observation == "Resolved."
