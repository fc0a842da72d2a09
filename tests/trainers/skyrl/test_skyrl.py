import json
import sys
from importlib import resources
from pathlib import Path

import pytest

from gym_agents.agents.prompt import prompt_of
from gym_agents.trainers import register_skyrl_env

skyrl_gym = pytest.importorskip("skyrl_gym")
parquet = pytest.importorskip("pyarrow.parquet")

from gym_agents import InfrastructureError, InputError, Outcome, read_episodes, train  # noqa: E402
from gym_agents.trainers.skyrl import env, trainer  # noqa: E402
from tests.support.envs import Countdown  # noqa: E402
from tests.support.models import CHATML, save_tiny_model, tiny_tokenizer  # noqa: E402

STAGE = {"steps": 2, "tasks": 2, "learning_rate": 1e-3}


def recipe(model, stage=None, **settings):
    base = {"trainer": "skyrl", "env": "Countdown-v0", "model": str(model), "bf16": True}
    return base | {"stages": {"grpo": STAGE | {"overflow": "score"} | (stage or {})}} | settings


def first_env(settings, out):
    """Make it as SkyRL does: the columns other than `prompt` and `env_class` are its extras."""
    extras = parquet.read_table(train(settings, out, dry_run=True).files[0]).to_pylist()[0]
    prompt, env_class = extras.pop("prompt"), extras.pop("env_class")
    register_skyrl_env()
    made = skyrl_gym.make(env_class, env_config={}, extras=extras)
    return made, made.init(prompt)[0]


def demonstration(settings, out):
    """The oracle's episode of the same first task, in the local trainer's tokens."""
    stages = {"imitation": STAGE | {"steps": 1, "tasks": 1}}
    train(settings | {"trainer": "local", "bf16": False, "stages": stages}, out)
    return next(read_episodes(out))


def play(made, chat, replies):
    results = []
    for reply in replies:
        results.append(made.step(reply))
        chat += [{"role": "assistant", "content": reply}, *results[-1]["observations"]]
    made.close()
    return results


@pytest.mark.parametrize("template", [None, "qwen2_5"])
def test_a_tool_world_is_played_to_success_in_the_local_trainers_words(tiny_world, tmp_path, template):
    if template:
        template = (
            resources.files(pytest.importorskip("trl")) / f"chat_templates/{template}.jinja"
        ).read_text()
    tokenizer, model = tiny_tokenizer(template or CHATML), save_tiny_model(tmp_path / "model")
    tokenizer.save_pretrained(model)
    settings = recipe(model, env="ToolWorld-v0", env_options={"world": tiny_world})
    settings["prompt"] = {"system": "Be brief.", "template": "{{ turn }}. {{ observation }}"}
    shown = demonstration(settings, tmp_path / "local")
    made, chat = first_env(settings, tmp_path / "skyrl")
    results = play(made, chat, [turn.reply for turn in shown.turns])
    assert isinstance(made, env.BaseTextEnv)
    assert [(each["reward"], each["done"]) for each in results] == [(0, False), (0, False), (1, True)]
    assert made.get_metrics() == {"success": 1, "turns": 3}
    ids = [each for turn in shown.turns for each in turn.tokens.added + turn.tokens.sampled]
    assert tokenizer.apply_chat_template(chat, tokenize=False) == tokenizer.decode(ids) + "\n"


def test_one_seat_of_a_game_is_played_beside_a_scripted_one(tiny_model, tmp_path):
    settings = recipe(tiny_model, env="Handshake-v0", seats={"left": "oracle"})
    turns = demonstration(settings, tmp_path / "local").turns
    made, chat = first_env(settings, tmp_path / "skyrl")
    results = play(made, chat, [turn.reply for turn in turns if turn.seat == "right_0"])
    assert "You are right_0" in chat[0]["content"]
    assert (results[-1]["reward"], results[-1]["done"]) == (1, True)


class Moody(Countdown):
    def act(self, action):
        if action == "crash":
            raise OSError("the server is down")
        return Outcome("Go on.", rewards={"bonus": 0.25}, done=action == "stop")


def test_rewards_are_paid_at_the_step_that_earned_them(tiny_model, tmp_path):
    results = play(*first_env(recipe(tiny_model, env=f"{__file__}:Moody"), tmp_path), ["a", "b", "stop"])
    assert [each["reward"] for each in results] == [0.25, 0.25, 0.25]


def test_a_failure_is_raised_and_not_scored(tiny_model, tmp_path):
    made, _ = first_env(recipe(tiny_model, env=f"{__file__}:Moody"), tmp_path)
    with pytest.raises(InfrastructureError, match="the server is down"):
        made.step("crash")


def test_closing_an_unfinished_episode_closes_its_environment(tiny_model, tmp_path, monkeypatch):
    made, _ = first_env(recipe(tiny_model), tmp_path)
    closed = []
    monkeypatch.setattr(Countdown, "close", lambda self: closed.append(self))
    made.close()
    assert len(closed) == 1
    with pytest.raises(RuntimeError, match="No episode is in play"):
        made.step("late")


def test_a_dry_run_writes_a_row_for_each_group_and_the_recipes_settings(tiny_model, tmp_path):
    options = {"trainer": {"placement": {"policy_num_gpus_per_node": 4}}, "generator.max_input_length": 900}
    stage = {"method": "dr_grpo", "updates": 2, "loss": {"clip_high": 0.28}}
    settings = recipe(
        tiny_model, stage, env="", mix=[{"env": "Sums-v0"}, {"env": "Echo-v0"}], trainer_options=options
    )
    tasks, path = train(settings, tmp_path, dry_run=True).files
    assert parquet.read_table(tasks)["data_source"].to_pylist() == ["Sums-v0", "Echo-v0"] * 2
    expected = {
        "data.train_data": [tasks],
        "trainer.algorithm.grpo_norm_by_std": False,
        "trainer.algorithm.loss_reduction": "seq_mean_token_sum_norm",
        "trainer.algorithm.eps_clip_high": 0.28,
        "trainer.policy_mini_batch_size": 1,
        "trainer.placement.policy_num_gpus_per_node": 4,
        "trainer.max_prompt_length": 900,
    }
    written = json.loads(Path(path).read_text())
    assert {key: written[key] for key in expected} == expected


EXPORT = """
import json, pathlib, sys
settings = json.load(open(sys.argv[1]))
pathlib.Path(settings["trainer.export_path"], "global_step_2", "policy").mkdir(parents=True)
"""


def test_the_launched_commands_export_becomes_the_checkpoint(tmp_path_factory, tmp_path, monkeypatch):
    """The command is a stand-in, since SkyRL's needs a GPU."""
    model = save_tiny_model(tmp_path_factory.mktemp("model"))
    tiny_tokenizer("{{ motto }}" + CHATML).save_pretrained(model)
    settings = recipe(model, prompt={"system": "Be brief."}, template_options={"motto": "Onward."})
    installed = iter([True, False] * 3)
    monkeypatch.setattr(trainer, "is_installed", lambda name: next(installed))
    monkeypatch.setattr(trainer, "LAUNCH", (sys.executable, "-c", "raise SystemExit(3)"))
    with pytest.raises(InfrastructureError, match="status 3"):
        train(settings, tmp_path)
    monkeypatch.setattr(trainer, "LAUNCH", (sys.executable, "-c", EXPORT))
    result = train(settings, tmp_path)
    assert prompt_of(result.checkpoint).system == "Be brief."
    assert "Onward." in Path(result.checkpoint, "chat_template.jinja").read_text()
    monkeypatch.setattr(trainer, "LAUNCH", (sys.executable, "-c", "raise SystemExit(3)"))
    assert train(settings, tmp_path) == result


def test_a_run_without_skyrl_says_how_to_install_it(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "is_installed", lambda name: None)
    with pytest.raises(InputError, match=r"trainers/gpu/skyrl\.txt"):
        train(recipe(tiny_model), tmp_path)


@pytest.mark.parametrize(
    ("stage", "settings", "message"),
    [
        ({}, {"stages": {"imitation": STAGE}}, "one RL stage"),
        ({"overflow": "skip"}, {}, "add: bf16=true stages.grpo.overflow=score"),
        ({}, {"bf16": False}, "computes in bf16"),
        ({"temperature": 0.001}, {}, "vLLM's least"),
        ({}, {"template_options": {"enable_thinking": False}}, "enable_thinking"),
        ({}, {"trainer_options": {"generator": {"max_input_length": "long"}}}, "whole number"),
        ({}, {"trainer_options": {"logger": {1: 2}}}, "keys begin with"),
        ({"method": "gigpo"}, {}, "advantage gigpo"),
        ({"method": "ppo"}, {}, "critic"),
        ({"method": "loop"}, {}, "advantage.threshold"),
        ({"method": "gspo"}, {}, "loss.ratio"),
        ({"loss": {"kl": {"use": "reward"}}}, {}, "as a reward"),
        ({"loss": {"aggregation": "token-sum-norm"}}, {}, "aggregation"),
        ({"updates": 3}, {}, "divide"),
        ({"invalid_penalty": 0.1}, {}, "invalid_penalty"),
        ({}, {"env": "Handshake-v0"}, "more than one"),
        ({}, {"prompt": {"history": 2}}, "prompt.history"),
        ({}, {"prompt": {"template": "{{ history }}"}}, "uses history"),
        ({}, {"evaluation": {"every": 1}}, "evaluation"),
        ({}, {"device": "cpu"}, "device cpu"),
        ({}, {"max_tokens": 5000}, "no room"),
        ({}, {"trainer_options": {"trainer.seed": 1}}, "follows from the recipe"),
        ({}, {"trainer_options": {"logger": "wandb"}}, "keys begin with"),
    ],
)
def test_what_skyrl_cannot_honour_is_refused(tiny_model, tmp_path, stage, settings, message):
    with pytest.raises(InputError, match=message):
        train(recipe(tiny_model, stage, **settings), tmp_path / "run", dry_run=True)
    assert not (tmp_path / "run").exists()
