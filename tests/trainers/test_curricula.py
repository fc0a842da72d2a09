import json
import shutil
from collections import Counter
from dataclasses import replace

import pytest

from gym_agents import Ending, InputError, Seat, evaluate, read_episodes, train
from gym_agents.synthesis.procedural.design import Design
from gym_agents.synthesis.procedural.to_order import make_to_order
from gym_agents.trainers.coaching.failures import Record
from gym_agents.trainers.coaching.signal import learning_signal
from gym_agents.trainers.coaching.staff import Staff
from gym_agents.trainers.recipe import load_recipe
from gym_agents.trainers.schedule import Schedule
from gym_agents.worlds.folder import load_world
from tests.support.commands import ROOT, kill_when, whole_lines
from tests.support.episodes import episode, turn
from tests.support.learning import DOORS, metrics, recipe, stage, weights
from tests.support.needs import skip_without_trl
from tests.support.practice import played_by

LEVELS = [{"difficulty": level} for level in ("easy", "medium", "hard")]


def steps_of(folder, env, solves, **settings):
    """Play a stage with the oracle where `solves(step, job)`, and otherwise with no move at all."""
    options = settings.pop("env_options", {"max_turns": 30})
    schedule = Schedule.of(load_recipe(recipe("unused", env, stage(**settings), env_options=options)))
    staff = Staff(schedule, "rl", folder)
    return [
        staff.play(step, played_by(lambda job, step=step: solves(step, job))) for step in schedule.steps()
    ]


def test_the_signal_is_the_variance_of_returns():
    def signal(*returns):
        return learning_signal([episode([turn(each)]) for each in returns])

    assert [signal(1, 0, 0, 0), signal(0.1, 0.1, 0.1), signal(-1, 1)] == [3 / 16, 0, 1]


def test_only_tasks_with_a_signal_come_again_and_only_while_they_have_one(tmp_path):
    def solves(step, job):
        return job.task.seed % 3 == 0 or (job.task.seed % 3 == 1 and job.attempt == 0 and step.number < 4)

    steps = steps_of(tmp_path, DOORS, solves, steps=9, tasks=8, group_size=2, curriculum="signal")
    seeds = [[each.task.seed for each in played.episodes if not each.attempt] for played in steps]
    again = [seed for seed, count in Counter(seed for own in seeds for seed in own).items() if count > 1]
    assert again and {seed % 3 for seed in again} == {1}
    assert all(len(set(own)) == 8 for own in seeds)
    assert [steps[0].figures["revisits"], steps[2].figures["revisits"], steps[-1].figures["revisits"]] == [
        0,
        4,
        0,
    ]


def test_the_ladder_climbs_with_success_and_falls_with_failure(tmp_path):
    ladder = {"name": "ladder", "levels": LEVELS, "window": 8, "demote": 0.2, "review": 0.25}

    def solves(step, job):
        return job.task.options["difficulty"] != "hard"

    steps = steps_of(tmp_path, "FrozenLake-v0", solves, steps=7, tasks=4, group_size=2, curriculum=ladder)
    # Above the first level, three of a step's four groups count, so a window takes two steps.
    assert [played.figures["level"] for played in steps] == [0, 1, 1, 2, 2, 1, 1]
    assert Counter(each.difficulty for each in steps[1].episodes) == {"medium": 6, "easy": 2}


def test_an_overflow_is_a_failure_to_the_ladder(tmp_path):
    ladder = {"name": "ladder", "levels": LEVELS, "window": 4}
    stages = stage(steps=2, tasks=2, group_size=4, curriculum=ladder)
    schedule = Schedule.of(load_recipe(recipe("unused", "FrozenLake-v0", stages)))
    staff, short = Staff(schedule, "rl", tmp_path), played_by(lambda job: job.attempt < 2)

    def play(jobs):
        return [each if each.success else replace(each, ending=Ending.OVERFLOW) for each in short(jobs)]

    figures = [staff.play(step, play).figures for step in schedule.steps()]
    assert figures == [{"level": 0, "level_result": 0.5}] * 2


def test_a_kinds_need_matches_a_hand_calculation():
    record = Record(window=4)
    record.add([True])
    record.add([False, True, True])
    assert record.need(forgetting=2) == 0.25
    record.add([False, False, False])
    assert record.need(forgetting=2) == 0.75 + 2 * (0.75 - 0.25)


def test_an_order_is_filled_with_solvable_training_tasks_and_not_made_twice(tmp_path):
    design, order = Design("small", difficulty="1-4"), {"question": 2, "multi_row": 1}
    made = make_to_order(tmp_path / "worlds", 5, design, order)
    tasks = [
        [each for each in load_world(world).tasks if each.split == "train"][seed]
        for world, seed in made.tasks
    ]
    assert Counter(task.type for task in tasks) == order
    options = {"world": str(tmp_path / "worlds"), "split": "train"}
    assert evaluate("ToolWorld-v0", "oracle", tmp_path / "run", options=options).success_rate == 1
    stamp = (made.tasks[0][0] / "world.json").stat().st_mtime_ns
    assert make_to_order(tmp_path / "worlds", 5, design, order) == made
    assert (made.tasks[0][0] / "world.json").stat().st_mtime_ns == stamp


def test_an_order_that_cannot_be_filled_ends(tmp_path):
    assert make_to_order(tmp_path, 5, Design("minimal"), {"no_such_kind": 1}).tasks == []


def test_the_kind_that_is_failed_is_synthesised_afresh(tmp_path):
    schedule = Schedule.of(
        load_recipe(
            recipe(
                "unused",
                "SynthWorld-v0",
                stage(steps=3, tasks=8, group_size=2, curriculum="failures"),
                env_options={"size": "minimal", "domain": "furniture", "max_turns": 3},
            )
        )
    )
    staff, oracle = Staff(schedule, "rl", tmp_path), played_by(lambda job: True)

    def fails_to_cancel(jobs):
        failed = {"agent_0": Seat(player="train")}
        return [replace(each, seats=failed) if "cancel" in each.task_type else each for each in oracle(jobs)]

    first, *later = [staff.play(step, fails_to_cancel) for step in schedule.steps()]
    assert sorted(first.figures["need_by_kind"].values()) == [0, 1]
    ordered = [each for played in later for each in played.episodes if each.task.env == "ToolWorld-v0"]
    assert [played.figures["synthesised_tasks"] for played in later] == [6, 6]
    assert {each.task_type for each in ordered} == {"cancel_order"}
    assert len({each.task_id for each in ordered}) == 12
    assert not {each.task_id for each in ordered} & {each.task_id for each in first.episodes}


@pytest.mark.long
def test_a_killed_run_resumes_to_the_same_tasks_and_weights(starts, tmp_path):
    stages = stage(
        steps=12, group_size=4, curriculum="signal", hints={"train_without": True}, lessons={"max_tokens": 2}
    )
    (tmp_path / "recipe.yaml").write_text(
        json.dumps(recipe(starts[DOORS], DOORS, stages, checkpoint_every=2))
    )
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    train(tmp_path / "recipe.yaml", whole)
    arguments = "train", tmp_path / "recipe.yaml", "--out", cut
    kill_when(lambda: len(whole_lines(cut / "metrics.jsonl")) >= 3, *arguments)
    assert len(metrics(cut)) < 12
    train(tmp_path / "recipe.yaml", cut)

    def course(run):
        return {each.id: (each.task.seed, each.seats["agent_0"].notes) for each in read_episodes(run)}

    assert any(notes for name, (_, notes) in course(cut).items() if name.startswith("step-12/"))
    assert course(cut) == course(whole) and sum(row["revisits"] for row in metrics(cut))
    assert (weights(cut / "checkpoints" / "rl") - weights(whole / "checkpoints" / "rl")).abs().max() < 1e-3


def test_the_documented_curriculum_of_ones_own_runs(starts, tmp_path):
    code = (ROOT / "docs" / "curricula.md").read_text().split("```python\n")[1].partition("```")[0]
    (tmp_path / "again.py").write_text(code)
    own = {"name": f"{tmp_path}/again.py:Again", "most": 2}
    train(recipe(starts[DOORS], DOORS, stage(tasks=8, group_size=2, curriculum=own)), tmp_path / "run")
    seeds = Counter(each.task.seed for each in read_episodes(tmp_path / "run") if not each.attempt)
    assert sorted(seeds.values())[-3:] == [1, 2, 2] and metrics(tmp_path / "run")[0]["curriculum"]["failed"]
    shutil.copy(tmp_path / "again.py", tmp_path / "leaky.py")
    with (tmp_path / "leaky.py").open("a") as file:
        file.write(
            "\nAgain.assign = lambda self, step, jobs, play: "
            "[replace(job, task=replace(job.task, split='test')) for job in jobs]\n"
        )
    with pytest.raises(InputError, match="must not change a task's split"):
        train(
            recipe(starts[DOORS], DOORS, stage(curriculum=own | {"name": f"{tmp_path}/leaky.py:Again"})),
            tmp_path / "leak",
        )


def test_ones_own_jobs_cannot_pass_for_the_steps(tmp_path):
    (tmp_path / "probe.py").write_text(
        "from dataclasses import replace\n"
        "class Probe:\n"
        "    def __init__(self, end): self.end = end\n"
        "    def review(self, step, episodes, play): return {}\n"
        "    def assign(self, step, jobs, play):\n"
        "        play([replace(job, group=job.group + self.end) for job in jobs])\n"
        "        return jobs\n"
    )

    def played(end):
        own = {"name": f"{tmp_path}/probe.py:Probe", "end": end}
        return steps_of(tmp_path, DOORS, lambda *_: True, steps=1, tasks=1, group_size=2, curriculum=own)

    assert len(played("/probe")[0].episodes) == 2
    for end in ("", "/try-2"):
        with pytest.raises(InputError, match="its own jobs in groups such as"):
            played(end)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"curriculum": "signl"}, "must be one of"),
        ({"method": "ppo", "curriculum": "signal"}, "group_size must be at least 2"),
        ({"curriculum": "failures"}, "needs the generator"),
        ({"curriculum": {"name": "ladder", "levels": [{}, {"split": "test"}]}}, "cannot change the split"),
        ({"curriculum": {"name": "ladder", "levels": [{}, {"hardness": 2}]}}, "hardness"),
        ({"curriculum": "nowhere.py:Coach"}, "no file"),
        ({"method": "tree_grpo", "trials": {}}, "trials cannot go with"),
        ({"lessons": {"store": "nowhere.sqlite", "learn": False}}, "no lesson store"),
        ({"lessons": {"learn": False}}, "no earlier stage writes"),
        ({"hints": {"text": "Try.", "moves": 1}}, "does not go with a text"),
        ({"hints": {"train_without": True}, "loss": {"ratio": "sequence"}}, "a hint that is taken out"),
        ({"hints": {"train_without": True}, "loss": {"kl": {"use": "reward"}}}, "charge for following"),
        ({"lessons": {"writer": "oracle"}}, "Unknown model"),
    ],
)
def test_a_dry_run_refuses_what_cannot_work(tiny_model, tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        train(recipe(str(tiny_model), DOORS, stage(**settings)), tmp_path, dry_run=True)


@pytest.mark.parametrize(
    ("settings", "prompt", "cause"),
    [
        ({"trials": {}}, {"context": {"name": "window", "budget": 90}}, "trials.max_tokens must be below"),
        ({"lessons": {"writer": "hf:MODEL"}}, {}, "Set staleness to 0"),
        ({}, {"context": {"name": "curator", "budget": 90, "actor": "hf:MODEL"}}, "Set staleness to 0"),
    ],
)
def test_a_dry_run_refuses_what_the_prompt_or_sampler_cannot_serve(
    tiny_model, tmp_path, settings, prompt, cause
):
    given = recipe("MODEL", DOORS, stage(**settings), prompt=prompt, lora={}, sampler={"staleness": 1})
    with pytest.raises(InputError, match=cause):
        train(json.loads(json.dumps(given).replace("MODEL", str(tiny_model))), tmp_path, dry_run=True)


@pytest.mark.parametrize("trainer", ["trl", "verl", "skyrl"])
@pytest.mark.parametrize(
    "settings", [{"curriculum": "signal"}, {"lessons": {}}, {"hints": {}}, {"trials": {}}], ids=str
)
def test_adapters_refuse_coaching(tiny_model, tmp_path, trainer, settings):
    skip_without_trl() if trainer == "trl" else pytest.importorskip("pyarrow")
    given = {
        "env": "FrozenLake-v0",
        "model": str(tiny_model),
        "trainer": trainer,
        "stages": stage(**settings),
    }
    with pytest.raises(InputError, match=f"cannot honour stages.rl.{next(iter(settings))}"):
        train(given, tmp_path, dry_run=True)
