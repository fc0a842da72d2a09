"""What is written for verl, and what is refused. None of this needs verl."""

import pyarrow.parquet
import pytest
import yaml

import gym_agents
from gym_agents import InputError
from gym_agents.agents.scripted import OracleAgent
from gym_agents.core.episode import Task
from gym_agents.rollout.job import Job
from gym_agents.rollout.runner import run_episodes
from gym_agents.trainers.recipe import load_recipe
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.verl.checkpoints import last_saved, shards_of
from gym_agents.trainers.verl.dataset import job_of
from tests.support.commands import ROOT

RECIPE = {
    "trainer": "verl",
    "env": "Handshake-v0",
    "model": "some/model",
    "stages": {"s": {"method": "grpo", "steps": 2, "tasks": 3, "learning_rate": 1e-5}},
}
ACTOR = "actor_rollout_ref.actor"


def dry_run(out, *overrides, recipe=RECIPE):
    files = gym_agents.train(recipe, out, overrides=overrides, dry_run=True).files
    assert len(files) == 4
    settings = yaml.safe_load((out / ".dry-run" / "settings.yaml").read_text())
    return settings, pyarrow.parquet.read_table(settings["data.train_files"]).to_pylist()


def test_the_dataset_holds_the_local_trainers_jobs_in_order(tmp_path):
    overrides = ["env=''", "mix=[{env: Sums-v0}, {env: Countdown-v0, env_options: {length: 2}}]"]
    overrides.append("stages.s.horizon={turns: [2, 4], every: 1}")
    schedule = Schedule.of(load_recipe(RECIPE, overrides))
    _, rows = dry_run(tmp_path, *overrides)
    assert list(map(job_of, rows)) == [job for step in schedule.steps() for job in schedule.jobs(step)]
    assert [row["extra_info"]["index"] for row in rows] == list(range(6))


def test_options_reach_verl_and_a_dry_run_leaves_the_folder_free(tmp_path):
    assert dry_run(tmp_path, "device=cuda")[0]["trainer.nnodes"] == 1
    settings, _ = dry_run(tmp_path, "trainer_options={trainer: {nnodes: 4}, trainer.n_gpus_per_node: 8}")
    assert (settings["trainer.nnodes"], settings["trainer.n_gpus_per_node"]) == (4, 8)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("stages.first={method: imitation, steps: 1, learning_rate: 1}", "runs one RL stage"),
        ("stages.s.schedule=linear", "stages.s.schedule"),
        ("stages.s.replay={}", "stages.s.replay"),
        ("stages.s.self_play={}", "stages.s.self_play"),
        ("stages.s.method=epo", "stages.s.loss.corridor"),
        ("stages.s.method=maac", "stages.s.critic.kind"),
        ("stages.s.method=duca", "several value heads"),
        ("stages.s.method=ppo", "lora: null"),
        ("stages.s.loss.kl.use=reward", "stages.s.loss.kl.use"),
        ("stages.s.loss.ratio=sequence", "dual clip"),
        ("stages.s.loss.aggregation=token-sum-norm", "token-sum-norm"),
        ("seats={left: 'train:own'}", "train:own"),
        ("seats={left: 'hf:some/model'}", "hf: seat"),
        ("sampler={}", "sampler"),
        ("device=cpu", "device cpu"),
        ("stages.s.temperature=0.001", "vLLM's least"),
        ("model=tests", "no model in"),
        ("trainer_options.actor_rollout_ref.rollout.max_model_len=long", "whole number"),
        ("lora.alpha=1.5", "whole number"),
        ("model=./nowhere", "no model in"),
        (f"trainer_options.{ACTOR}.optim.lr=1", "follows from the recipe"),
        ("trainer_options.algorithm.gamma=0.9", "follows from the recipe"),
        ("trainer_options.trainer=3", "follows from the recipe"),
        ("trainer_options.trainer.nnodes=two", "nnodes"),
        ("trainer_options.actor_rollout_ref.rollout.agent.num_workers=4", "at most the 3 tasks"),
    ],
)
def test_what_verl_cannot_honour_is_refused(tmp_path, monkeypatch, override, message):
    monkeypatch.chdir(ROOT)
    with pytest.raises(InputError, match=message):
        dry_run(tmp_path, override)
    assert not any(tmp_path.iterdir())


def test_training_without_verl_says_what_to_install(tmp_path):
    with pytest.raises(InputError, match=r"trainers/gpu/verl\.txt"):
        gym_agents.train(RECIPE, tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_misspelt_template_option_leaves_the_folder_free(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr("gym_agents.trainers.verl.trainer._has_verl", lambda: True)
    with pytest.raises(InputError, match="enable_thinkng"):
        gym_agents.train(RECIPE | {"model": tiny_model, "template_options": {"enable_thinkng": 0}}, tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_run_resumes_from_the_last_step_with_both_weights_and_metrics(tmp_path):
    for step in (2, 4):
        shards_of(tmp_path, step).mkdir(parents=True)
        (shards_of(tmp_path, step) / "data.pt").touch()
    assert last_saved(tmp_path) == 0
    (tmp_path / "metrics.jsonl").write_text("{}\n{}\n{}\n{")
    assert last_saved(tmp_path) == 2


@pytest.mark.parametrize(
    ("name", "overrides", "tasks", "expected"),
    [
        # ALFWorld's games are not included.
        (
            "gigpo_alfworld",
            ["env=Household-v0", "env_options={}", "evaluation.split=test"],
            2400,
            (256, True, False),
        ),
        ("gigpo_shop", [], 2400, (64, True, False)),
        ("ppo", [], 19200, (None, False, True)),
        ("planner_executor", ["seats={planner: frozen}"], 1600, (None, False, False)),
    ],
)
def test_a_ready_recipe_passes_a_dry_run(tmp_path, name, overrides, tasks, expected):
    settings, rows = dry_run(tmp_path, *overrides, recipe=ROOT / "trainers" / f"verl_{name}.yaml")
    keys = f"{ACTOR}.ppo_mini_batch_size", f"{ACTOR}.use_kl_loss", "critic.enable"
    assert (len(rows), tuple(map(settings.get, keys))) == (tasks, expected)


@pytest.mark.parametrize(("name", "env"), [("alfworld", "Household-v0"), ("shop", "WebShop-v0")])
def test_a_gigpo_prompt_shows_the_task_two_past_turns_and_the_choices(name, env):
    recipe, shown = load_recipe(ROOT / "trainers" / f"verl_gigpo_{name}.yaml"), []

    class Reader(OracleAgent):
        async def act(self, view):
            shown.append((view, recipe.prompt.messages(view)[0][-1].content))
            return await super().act(view)

    run_episodes([Job(Task(env, recipe.env_options if name == "shop" else {}), "group")], Reader())
    view, text = shown[3]
    assert text.count("You did: ") == 2 and f"You did: {view.history[-1].action}" in text
    assert all(
        part in text for part in (view.history[0].observation, view.observation, *view.info["choices"])
    )
