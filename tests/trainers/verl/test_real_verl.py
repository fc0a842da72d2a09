"""verl's own config, dataset, agent-loop worker, training loop, losses and merger, on a CPU."""

import json
import shutil

import pytest

import gym_agents
from gym_agents.core.episode import Ending
from tests.support.ray_cluster import local_ray
from tests.trainers.verl.cases import GAMES, STAGES, assert_trains_as_local, case_of, drive
from tests.trainers.verl.peer import ROOT, verl_python

pytestmark = pytest.mark.slow

READY = sorted((ROOT / "trainers").glob("verl_*.yaml"))
MISTAKES = {
    "trainer.n_gpu_per_node=2": "n_gpus_per_node",
    "actor_rollout_ref.rollout.tensor_model_parallel_size=3": "must divide the 1 GPUs",
    "actor_rollout_ref.rollout.mode=sync": "verl refuses these settings",
}


def metrics_of(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


@pytest.fixture(autouse=True)
def from_the_root(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_verl_trains_as_the_local_trainer_does(tiny_model, tmp_path, subtests):
    """One test, since importing verl is most of the cost and workers would each pay it."""

    def case(name, out, *overrides):
        return case_of(name, tiny_model, tmp_path / out, *overrides)

    cases = {name: case(name, name) for name in STAGES}
    cases["lora"] = case("own", "lora", "lora.rank=2", "prompt.system=Go.")
    cases["rows"] = case("own", "rows", "trainer_options.actor_rollout_ref.actor.ppo_mini_batch_size=4")
    cases["overflow"] = case("own", "overflow", "trainer_options.actor_rollout_ref.rollout.max_model_len=30")
    cases["tiny"] = case("own", "tiny", "trainer_options.actor_rollout_ref.rollout.max_model_len=5")
    cases["template"] = case("own", "template", 'prompt.template="{{ turn / 0 }}"')
    cases |= {each: case("own", "dry", f"trainer_options.{each}") | {"dry_run": True} for each in MISTAKES}
    for path in READY:
        overrides = (
            [f"env={GAMES}:Parity", "env_options={}", "evaluation=null"] if "alfworld" in path.name else []
        )
        cases[path.name] = {
            "recipe": str(path),
            "out": str(tmp_path / "dry"),
            "overrides": overrides,
            "dry_run": True,
        }
    results = drive(verl_python(), tmp_path, cases)

    for name in STAGES:
        with subtests.test(name):
            assert_trains_as_local(
                name, tiny_model, results[name], tmp_path / name, tmp_path / f"local-{name}"
            )
    with subtests.test("the faulty run did lose episodes"):
        endings = {each.ending for each in gym_agents.read_episodes(tmp_path / "faulty")}
        assert endings >= {Ending.ERROR, Ending.OVERFLOW}
    with subtests.test("the same figures"):
        for name in ("gigpo", "faulty"):
            theirs, ours = (metrics_of(tmp_path / each)[-1] for each in (name, f"local-{name}"))
            for key in ("held_out", "errors", "overflows", "mean_reward", "trained_tokens", "trained_groups"):
                assert theirs.get(key) == ours.get(key)
    with subtests.test("checkpoints load"):
        assert results["lora"]["error"] is None, results["lora"]["trace"]
        for name in ("lora", "own"):
            checkpoint = tmp_path / name / "checkpoints" / "learn"
            assert (checkpoint / "adapter_config.json").exists() == (name == "lora")
            out = tmp_path / f"eval-{name}"
            gym_agents.evaluate(f"{GAMES}:Parity", f"hf:{checkpoint}", tasks=1, max_tokens=2, out=out)
            assert [each.scored for each in gym_agents.read_episodes(out)] == [True]
        assert json.loads((tmp_path / "lora/checkpoints/learn/prompt.json").read_text()) == {
            "format": 1,
            "system": "Go.",
        }
    with subtests.test("minibatches of rows"):
        assert list(map(len, results["rows"]["updates"])) == [4, 2, 4, 2]
    with subtests.test("a step in which all overflow is skipped"):
        assert results["overflow"] == {"error": None, "updates": []}
        assert [row["overflows"] for row in metrics_of(tmp_path / "overflow")] == [6, 6]
    with subtests.test("failures in a worker stop the run"):
        assert "InfrastructureError: Training stopped at step 1" in results["tiny"]["error"]
        assert results["template"]["error"].startswith("InputError: The prompt's template failed")
    with subtests.test("verl checks a dry run"):
        assert [results[path.name]["error"] for path in READY] == [None] * 4
        for mistake, message in MISTAKES.items():
            assert results[mistake]["error"].startswith("InputError") and message in results[mistake]["error"]


def test_verl_trains_and_resumes_on_ray(tiny_model, tmp_path):
    python, out = verl_python(), tmp_path / "run"
    small = [
        "trainer_options.transfer_queue.backend.SimpleStorage.num_data_storage_units=1",
        "trainer_options.actor_rollout_ref.rollout.agent.num_workers=1",
    ]
    cases = {"gigpo": case_of("gigpo", tiny_model, out, *small)}
    with local_ray(python, cpus=6) as cluster:
        whole = drive(python, tmp_path, cases, "--ray", run=cluster.run)["gigpo"]
        assert_trains_as_local("gigpo", tiny_model, whole, out, tmp_path / "local")
        episodes = [each.id for each in gym_agents.read_episodes(out)]
        # As if it had been killed between the last checkpoint and that step's metrics.
        (out / "metrics.jsonl").write_text((out / "metrics.jsonl").read_text().splitlines(True)[0])
        shutil.rmtree(out / "checkpoints")
        cases["short"] = case_of("own", tiny_model, tmp_path / "short", "trainer_options.trainer.nnodes=3")
        resumed, short = drive(python, tmp_path, cases, "--ray", run=cluster.run).values()
    assert "GPUs (trainer.nnodes times trainer.n_gpus_per_node), and Ray has 0" in short["error"]
    assert resumed["error"] is None, resumed["trace"]
    assert resumed["updates"] == whole["updates"][4:]
    assert [each.id for each in gym_agents.read_episodes(out)] == episodes
    assert [row["step"] for row in metrics_of(out)] == [1, 2]
