"""`--executor ray` against a real Ray. Every driver runs inside the cluster's enclosure."""

import json
import os
import shutil
import signal
import sys
import textwrap
import time

import pytest

import gym_agents
from gym_agents import InputError, evaluate, read_episodes, synth_worlds, train
from tests.support.commands import command, whole_lines
from tests.support.ray_cluster import enclosure, local_ray

pytestmark = pytest.mark.long

pytest.importorskip("ray")

EVENTFUL = "tests/support/ray_envs.py:Eventful"


@pytest.fixture(scope="module")
def cluster():
    with local_ray() as running:
        yield running


def script(cluster, source, *arguments, before=(), **settings):
    """Run Python as a driver, and give the JSON that it prints last."""
    done = cluster.run([*before, sys.executable, "-c", textwrap.dedent(source), *arguments], **settings)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def episodes(run):
    return sorted((each.to_json() for each in read_episodes(run)), key=lambda each: each["task"]["seed"])


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def eventful(folder, tasks, **options):
    """Give a command for Ray, and the call that plays the same in this process."""
    options = {"folder": str(folder), **options}
    words = ["eval", EVENTFUL, "--agent=oracle", f"--tasks={tasks}", "--concurrency=6", "--executor=ray"]
    words += ["--json", f"--out={folder / 'ray'}", *(f"-o{key}={value}" for key, value in options.items())]
    return command(*words), lambda name: evaluate(
        EVENTFUL, "oracle", folder / name, options=options, tasks=tasks
    )


def test_episodes_equal_those_of_one_process(cluster, tiny_world, tmp_path):
    source = """
        import json, os, sys
        from gym_agents import InputError, Task, register
        from gym_agents.agents.scripted import OracleAgent, RandomAgent
        from gym_agents.rollout import Job, executing, run_episodes
        from gym_agents.rollout.job import Change
        from tests.support import envs

        class Own(envs.Countdown):
            instructions = "Defined in the driver."

        register("Own-v0", Own)
        register("Handshake-v0", envs.Handshake)
        world, folder = sys.argv[1:]
        eventful = "tests.support.ray_envs:Eventful"
        tasks = [
            ("Own-v0", {"length": 3}),
            ("PlannerExecutor-v0", {"env": "Own-v0"}),
            ("Handshake-v0", {"parallel": True}),
            ("ToolWorld-v0", {"world": os.path.relpath(world)}),
            ("ToolDialogue-v0", {"world": os.path.relpath(world)}),
            (eventful, {"folder": folder, "event": "bug"}),
        ]
        jobs = [Job(Task(*each, seed=seed), f"{each[0]}-{seed}") for each in tasks for seed in (4, 5)]
        jobs.append(Job(Task("Bargaining-v0", casting={"seller_0": "hostile"}), "cast"))

        def play():
            played = [*run_episodes(jobs, OracleAgent()), *run_episodes(jobs, RandomAgent(), concurrency=3)]
            parent = next(each for each in played if each.group == "Handshake-v0-4")
            muted = Job(parent.task, "g", parent=parent, branch_turn=2, change=Change("left_0", muted=True))
            played += run_episodes([muted], OracleAgent())
            try:
                bad = Task(eventful, {"folder": folder, "event": "bad input"}, seed=5)
                run_episodes([Job(bad, "g")], OracleAgent())
            except InputError as error:
                return sorted(json.dumps(each.to_json()) for each in played), str(error)

        with executing("ray", 8):
            spread = play()
        print(json.dumps([spread, play()]))
    """
    spread, alone = script(cluster, source, tiny_world, tmp_path)
    assert spread == alone
    played = list(map(json.loads, spread[0]))
    assert len(played) == 27
    assert {each["error"][:24] for each in played if each.get("error")} == {"KeyError: 'lost' (ray_en"}
    assert spread[1] == "Task 5 is malformed."
    assert list(tmp_path.glob("pid-*"))


def test_a_killed_worker_loses_no_episode(cluster, tmp_path):
    spread, alone = eventful(tmp_path, 24, event="death", pause=0.02)
    done = cluster.run(spread)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "died").exists()
    assert len(list(tmp_path.glob("pid-*"))) >= 2
    assert "A Ray worker died" in done.stderr
    alone("alone")
    assert len(episodes(tmp_path / "ray")) == json.loads(done.stdout)["episodes"] == 24
    assert episodes(tmp_path / "ray") == episodes(tmp_path / "alone")
    for name in ("run.json", "summary.json"):
        assert (tmp_path / "ray" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()


def test_an_episode_that_kills_every_worker_is_an_error_and_takes_no_other_with_it(cluster, tmp_path):
    spread, alone = eventful(tmp_path, 8, event="death always", pause=0.05)
    done = cluster.run(spread)
    assert done.returncode == 1, done.stderr
    assert "3 Ray workers died on it" in done.stderr
    assert {each.task.seed: each.scored for each in read_episodes(tmp_path / "ray")} == {
        seed: seed != 5 for seed in range(8)
    }
    assert alone("ray").errors == 0


def test_an_interrupted_run_resumes_in_one_process(cluster, tmp_path):
    spread, alone = eventful(tmp_path, 600, pause=0.1)
    process, log = cluster.start(spread), tmp_path / "ray" / "episodes.jsonl"
    while len(whole_lines(log)) < 3:
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=120)[1].strip().endswith("Interrupted. The same command resumes.")
    begun = whole_lines(log)
    assert len(begun) < 600
    assert alone("ray").episodes == len(whole_lines(log)) == 600
    assert whole_lines(log)[: len(begun)] == begun


def test_training_through_a_killed_worker_gives_the_weights_of_one_process(cluster, tiny_model, tmp_path):
    from tests.support.learning import weights

    recipe = {
        "env": "tests.support.ray_envs:FatalEcho",
        "env_options": {"folder": str(tmp_path)},
        "model": tiny_model,
        "max_tokens": 3,
        "lora": None,
        "evaluation": {"tasks": 4, "every": 100},
        "stages": {
            "imitation": {"steps": 9, "tasks": 4, "learning_rate": 6e-3},
            "grpo": {"steps": 3, "tasks": 4, "group_size": 8, "learning_rate": 2e-3},
        },
    }
    path, runs = tmp_path / "recipe.yaml", (tmp_path / "ray", tmp_path / "alone")
    path.write_text(json.dumps(recipe))
    done = cluster.run(command("train", path, "--executor=ray", "--out", runs[0]))
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "died").exists()
    result = train(path, runs[1])
    spread, alone = (
        {each.id: ([turn.tokens.sampled for turn in each.turns], each.reward) for each in read_episodes(run)}
        for run in runs
    )
    assert spread == alone
    start, expected = (weights(each) for each in result.checkpoints.values())
    # Requests meet in other batches, which changes the rounding of log-probabilities.
    gap = (weights(runs[0] / "checkpoints" / "grpo") - expected).norm()
    assert gap < 0.001 * (expected - start).norm()


def test_worlds_are_the_same_byte_for_byte_also_when_resumed(cluster, tmp_path):
    alone, spread = tmp_path / "alone", tmp_path / "ray"
    report = synth_worlds(alone, count=5, size="tiny", tasks=4)
    shutil.copytree(alone, spread)
    for name in ("world-0000", "world-0003", "world-0004"):
        shutil.rmtree(spread / name)
    (spread / "world-0001" / "world.json").unlink()
    arguments = "--count=5", "--size=tiny", "--tasks=4", "--executor=ray", "--json"
    done = cluster.run(command("synth", "worlds", "--out", spread, *arguments))
    assert done.returncode == 0, done.stderr
    assert files(spread) == files(alone)
    assert json.loads(done.stdout)["tasks"] == report.tasks == 20


def test_a_job_of_synthesis_outlives_a_worker_but_not_three(cluster, tmp_path):
    source = """
        import json, sys
        from gym_agents import InfrastructureError
        from gym_agents.rollout import executing
        from tests.support.ray_envs import die

        def square(number):
            if number in (1, 4):
                die(MARK if number == 1 else None)
            return number**2

        MARK, seen = sys.argv[1], []
        with executing("ray", 2) as cluster:
            try:
                seen.extend(cluster.map(square, range(5)))
            except InfrastructureError as error:
                print(json.dumps([seen, str(error)]))
    """
    seen, error = script(cluster, source, tmp_path / "died")
    assert seen == [0, 1, 4, 9]
    assert (tmp_path / "died").exists()
    assert error.startswith("Job 4 was given up: 3 Ray workers died on it")


def test_a_worker_without_the_drivers_files_is_bad_input(cluster, tiny_world, worlds, tmp_path):
    """The driver alone sees the tiny world mounted over an empty folder, and over another world."""
    (tmp_path / "absent").mkdir()
    shutil.copytree(worlds / "world-0000", tmp_path / "stale")
    source = """
        import json, subprocess, sys, threading
        from gym_agents import InputError, Task, register
        from gym_agents.agents.scripted import OracleAgent
        from gym_agents.rollout import Job, executing, run_episodes
        from tests.support.envs import Sums

        class Locked(Sums):
            lock = threading.Lock()

        register("Locked-v0", Locked)
        world, *folders = sys.argv[1:]
        for folder in folders:
            subprocess.run(["mount", "--bind", world, folder], check=True)
        errors = []
        with executing("ray", 1):
            for task in [Task("Locked-v0"), *(Task("ToolWorld-v0", {"world": each}) for each in folders)]:
                try:
                    run_episodes([Job(task, "g")], OracleAgent())
                except InputError as error:
                    errors.append(str(error))
        print(json.dumps(errors))
    """
    folders = tiny_world, tmp_path / "absent", tmp_path / "stale"
    unsent, absent, stale = script(cluster, source, *folders, before=["unshare", "--mount"])
    assert "cannot make Locked-v0: cannot pickle" in unsent
    assert "every node needs the same files" in absent
    assert str(tmp_path / "absent") in absent
    assert stale.endswith("Its files there differ from those here.")


def test_a_worker_without_this_package_is_bad_input_and_leaves_no_folder(cluster, tmp_path):
    (tmp_path / "gym_agents.py").write_text("raise ModuleNotFoundError('No module named gym_agents')")
    source = """
        import json, os, sys
        import ray
        from gym_agents import InputError, synth_worlds

        ray.init("auto", runtime_env={"env_vars": {"PYTHONPATH": os.getcwd()}})
        try:
            synth_worlds("out", executor="ray")
        except InputError as error:
            print(json.dumps(str(error)))
    """
    error = script(cluster, source, cwd=tmp_path, env={"PYTHONSAFEPATH": "1"})
    assert "cannot import gym-agents" in error
    assert error.endswith(f"Install gym-agents {gym_agents.__version__} on every node.")
    assert not (tmp_path / "out").exists()


def test_with_no_cluster_to_join_none_is_started(tmp_path):
    source = """
        import json, os, sys
        from pathlib import Path
        from gym_agents import InputError, synth_worlds

        errors = []
        for address in ("", "local", "127.0.0.1:6379"):
            os.environ["RAY_ADDRESS"] = address
            try:
                synth_worlds(sys.argv[1], executor="ray")
            except InputError as error:
                errors.append(str(error))
        print(json.dumps([errors, [path.read_text() for path in Path("/proc").glob("[0-9]*/comm")]]))
    """
    with enclosure() as empty:
        errors, processes = script(empty, source, tmp_path / "out")
    for error, cause in zip(errors, ("none runs here", "not HOST:PORT", "refused"), strict=True):
        assert error.startswith("There is no Ray cluster to join")
        assert cause in error
    assert not {"raylet\n", "gcs_server\n"} & set(processes)
    assert not (tmp_path / "out").exists()


def test_an_unknown_executor_and_a_trainer_that_places_its_own_work_are_refused(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'ray'"):
        evaluate("Sums-v0", "oracle", tmp_path, executor="rays")
    stages = {"grpo": {"steps": 1, "learning_rate": 1e-3}}
    recipe = {"env": "Sums-v0", "model": "m", "trainer": "verl", "stages": stages}
    with pytest.raises(InputError, match="verl trainer places its own work"):
        train(recipe, tmp_path, executor="ray", dry_run=True)
