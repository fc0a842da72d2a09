import json
import os
import shutil
from collections import defaultdict
from contextlib import closing
from statistics import fmean

import pytest

import gym_agents
from benchmarks.world_structure import structure_of
from gym_agents import InputError, ToolCall
from gym_agents.core.hashing import digest
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.procedural import compose
from gym_agents.synthesis.procedural.compose import compose_world
from gym_agents.synthesis.procedural.design import Design
from gym_agents.synthesis.procedural.patterns import PATTERNS
from gym_agents.synthesis.procedural.requests import Requests
from gym_agents.synthesis.procedural.vocabulary import domain_names
from gym_agents.synthesis.procedural.wording import wordings_of
from gym_agents.synthesis.proposal import Rejection
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.folder import load_world
from gym_agents.worlds.spec import WorldSpec
from tests.support.commands import run


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("world-*/*")}


@pytest.mark.long
def test_a_seed_gives_the_same_files_in_any_processes(worlds, tmp_path):
    settings = ["--count", 4, "--seed", 1, "--workers", 2, "--out", tmp_path]
    run("synth", "worlds", *settings, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert len(contents(worlds)) == 12
    assert contents(tmp_path) == contents(worlds)


def test_the_same_job_resumes_and_another_is_refused(worlds, tmp_path):
    shutil.copytree(worlds, tmp_path, dirs_exist_ok=True)
    (tmp_path / "world-0002" / "world.json").unlink()
    assert gym_agents.synth_worlds(tmp_path, count=4, seed=1).tasks == 40
    assert contents(tmp_path) == contents(worlds)
    with pytest.raises(InputError, match="seed was 1 and is now 2"):
        gym_agents.synth_worlds(tmp_path, count=4, seed=2)


@pytest.fixture(scope="module")
def many_worlds():
    return [compose_world(seed, index, Design()).world for seed in (0, 1) for index in range(30)]


@pytest.mark.long
def test_default_worlds_have_the_promised_size_and_differ_in_structure(many_worlds):
    assert 33 <= fmean(len(world.tools) for world in many_worlds) <= 39
    assert 14 <= fmean(len(world.spec.tables) for world in many_worlds) <= 16.5
    assert len({structure_of(world.spec) for world in many_worlds}) >= 0.9 * len(many_worlds)
    assert all(len(world.tasks) == 10 for world in many_worlds)


@pytest.mark.long
def test_structure_ignores_names_and_notices_guards(many_worlds):
    spec = many_worlds[0].spec
    renamed = spec.model_dump_json()
    for table in spec.tables:
        renamed = renamed.replace(f'"{table.name}"', f'"z{table.name[::-1]}"')
    assert structure_of(WorldSpec.model_validate_json(renamed)) == structure_of(spec)
    unguarded = tuple(tool.model_copy(update={"guards": ()}) for tool in spec.tools)
    assert structure_of(spec.model_copy(update={"tools": unguarded})) != structure_of(spec)


@pytest.mark.long
def test_no_combination_of_patterns_is_in_both_splits(many_worlds):
    splits = defaultdict(set)
    for world in [*many_worlds, *(compose_world(3, index, Design("small", 2)).world for index in range(80))]:
        splits[frozenset(world.spec.origin["patterns"])] |= {task.split for task in world.tasks}
    assert sorted({tuple(each) for each in splits.values()}) == [("test",), ("train",)]


@pytest.mark.long
def test_tasks_are_of_every_kind_and_difficulty(many_worlds):
    tasks = [task for world in many_worlds for task in world.tasks]
    kinds = {"question", "change", "multi_row", "conditional", "paged_search", "policy", "compound"}
    assert {task.type for task in tasks} == kinds
    assert {task.difficulty for task in tasks} == set(range(1, 13))
    assert {task.answer.type for task in tasks if task.answer} == {"money", "integer", "date", "text"}


@pytest.mark.long
def test_twins_differ_in_one_hidden_fact_and_in_nothing_that_is_shown(many_worlds):
    twins = defaultdict(list)
    for world in many_worlds:
        for task in world.tasks:
            if task.type == "policy":
                twins[world.spec.name, task.request].append(task)
    assert {pair[0].refusal is None for pair in twins.values()} == {True, False}
    for pair in twins.values():
        allowed, forbidden = sorted(pair, key=lambda task: task.refusal is not None)
        [fact] = [change for change in forbidden.setup if change not in allowed.setup]
        assert len(fact.values) == 1 and forbidden.refusal and not allowed.refusal
        assert (allowed.difficulty, allowed.script) == (forbidden.difficulty, forbidden.script)


@pytest.mark.long
def test_every_domain_and_errand_gives_proved_tasks(monkeypatch):
    """The gate may reject a task for an unlucky draw, but never because a pattern and its tools disagree."""
    worded, phrase = set(), Requests._phrase
    monkeypatch.setattr(
        Requests,
        "_phrase",
        lambda self, name, errand: worded.add((name, errand.wording)) or phrase(self, name, errand),
    )
    assert len(domain_names()) >= 25
    unlucky = {"a near-miss row is paid too", "the request gives the answer away"}
    for index, domain in enumerate(domain_names()):
        gated = compose_world(2, index, Design("large", 30, domain=domain))
        assert len(gated.world.tasks) == 30 and set(gated.rejected) <= unlucky, domain
        assert not any(set("{}") & set(task.request + task.script.whole) for task in gated.world.tasks)
    assert worded == {(name, key) for name in [*PATTERNS, "people"] for key in wordings_of(name)}


@pytest.mark.long
@pytest.mark.parametrize(("setting", "calls"), [(1, {1}), ("7", {7}), ("14-16", {14, 15, 16}), (20, {20})])
def test_the_difficulty_setting_is_the_number_of_calls(setting, calls):
    for index in range(3):
        tasks = compose_world(4, index, Design(difficulty=setting)).world.tasks
        assert len(tasks) == 10
        assert {len(task.solution) - 1 for task in tasks if not task.refusal} <= calls


@pytest.mark.parametrize(("size", "tools"), [("minimal", 3), ("tiny", 5)])
def test_the_smallest_sizes(size, tools):
    world = compose_world(5, 0, Design(size)).world
    assert (len(world.tools), len(world.tasks)) == (tools, 10)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": "huge"}, "Unknown size"),
        ({"domain": "hotle"}, "Did you mean 'hotel'"),
        ({"difficulty": 0}, "from 1 to 20"),
        ({"difficulty": "8-4"}, "from 1 to 20"),
        ({"difficulty": "hard"}, "from 1 to 20"),
        ({"canaries": 2}, "from 0 to 1"),
        ({"size": "tiny", "difficulty": 5}, "takes 2 calls"),
        ({"workers": 0}, "workers must be"),
    ],
)
def test_a_wrong_setting_is_refused_and_leaves_nothing(settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        gym_agents.synth_worlds(tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


def test_an_unsound_world_is_replaced_and_reported(monkeypatch, tmp_path):
    faults = [Rejection("an invariant is broken")]

    def gate(world):
        if faults:
            raise faults.pop()
        return Gate(world)

    monkeypatch.setattr(compose, "Gate", gate)
    report = gym_agents.synth_worlds(tmp_path)
    assert (report.tasks, report.reasons["a whole world, since an invariant is broken"]) == (10, 1)


@pytest.fixture(scope="module")
def quickstart_world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quickstart")
    gym_agents.synth_worlds(folder, size="tiny", tasks=1000)
    return load_world(folder / "world-0000")


def look_up(world, task):
    with closing(Attempt(world, task)) as attempt:
        return attempt.call(ToolCall(task.solution[0].name, task.solution[0].arguments))


@pytest.mark.long
def test_every_task_of_the_quickstart_world_has_a_near_miss_then_a_write(quickstart_world):
    world, listed = quickstart_world, {"train": set(), "test": set()}
    for task in world.tasks:
        rows = look_up(world, task)
        assert len(rows) == 2 and world.tools[task.solution[1].name].writes
        listed[task.split] |= {json.dumps(row) for row in rows}
    assert not listed["train"] & listed["test"]
    assert sum(task.split == "test" for task in world.tasks) == 200
    assert len({task.type for task in world.tasks if task.split == "test"}) == 4


def test_the_quickstart_world_is_the_one_that_its_figures_were_measured_on(quickstart_world):
    """If this changes on purpose, measure docs/measurements.md again."""
    world = quickstart_world
    seen = [(task.request, task.split, look_up(world, task)) for task in world.tasks]
    assert digest(json.dumps([world.instructions, world.schemas, seen])) == "baa30684b6e0c260"
