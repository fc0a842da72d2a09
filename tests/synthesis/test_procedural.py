import json
import os
import random
import shutil

import pytest

import gym_agents
from gym_agents import InputError, InvalidAction, ToolCall, parse_tool_call
from gym_agents.agents.scripted import random_action
from gym_agents.synthesis.patterns import PATTERNS
from gym_agents.synthesis.procedural import compose_world
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.folder import load_world
from tests.support.commands import run


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("world-*/*")}


def test_a_seed_gives_the_same_files_in_any_process(worlds, tmp_path):
    run(
        "synth",
        "worlds",
        "--count",
        4,
        "--seed",
        1,
        "--out",
        tmp_path,
        env=os.environ | {"PYTHONHASHSEED": "7"},
    )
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
    return [compose_world(0, index, "medium", 20).world for index in range(25)]


def test_worlds_use_every_pattern_and_differ_in_structure(many_worlds):
    def structure(world):
        tools = [(len(tool.guards), *(effect.kind for effect in tool.effects)) for tool in world.spec.tools]
        return (*sorted(len(table.references) for table in world.spec.tables), *sorted(tools))

    assert {name for world in many_worlds for name in world.spec.origin["patterns"]} == set(PATTERNS)
    assert len(set(map(structure, many_worlds))) >= 15
    assert all(len(world.tasks) == 20 for world in many_worlds)


def test_invariants_hold_under_random_calls(many_worlds):
    rng, writes = random.Random(0), 0
    for world in many_worlds:
        play = Attempt(world, world.tasks[0])
        before = world.measure_invariants(play.database)
        seen = " ".join(
            [*(task.request for task in world.tasks[:5]), *map(str, range(100, 130)), "1 2 3 500"]
        )
        for _ in range(150):
            try:
                play.call(parse_tool_call(random_action(rng, seen, None, world.schemas[:-1])))
            except InvalidAction:
                continue
        writes += len(play.database.changes())
        assert world.measure_invariants(play.database) == before
    assert writes > 200


def test_every_task_of_the_quickstart_world_has_a_near_miss_then_a_write(tmp_path):
    gym_agents.synth_worlds(tmp_path, size="tiny", tasks=1000)
    world = load_world(tmp_path / "world-0000")
    listed = {"train": set(), "test": set()}
    for task in world.tasks:
        look_up, write, _ = task.solution
        rows = Attempt(world, task).call(ToolCall(look_up.name, look_up.arguments))
        assert len(rows) == 2 and world.tools[write.name].tool.effects
        listed[task.split] |= {json.dumps(row) for row in rows}
    assert not listed["train"] & listed["test"]
    assert sum(task.split == "test" for task in world.tasks) == 200
    assert len({task.type for task in world.tasks if task.split == "test"}) == 4
