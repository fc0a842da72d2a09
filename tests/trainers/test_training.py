import peft
import pytest
import torch
import transformers
import yaml

import gym_agents
from gym_agents import InfrastructureError, InputError, evaluate, read_episodes, train
from gym_agents.trainers.local import learner
from tests.support.commands import kill_when, whole_lines
from tests.support.envs import Echo
from tests.support.learning import metrics, weights
from tests.support.models import plain_logprobs, save_tiny_model


def recipe(model, grpo_steps=6, **settings):
    stages = {
        "imitation": {"steps": 9, "tasks": 4, "learning_rate": 6e-3},
        "grpo": {"steps": grpo_steps, "tasks": 4, "group_size": 16, "learning_rate": 2e-3},
    }
    return {
        "env": "tests.support.envs:Echo",
        "model": model,
        "max_tokens": 3,
        "lora": None,
        "stages": stages,
    } | settings


@pytest.mark.long
def test_grpo_improves_on_its_warm_start(tiny_model, tmp_path):
    result = train(recipe(tiny_model, 25), tmp_path / "train")
    before, after = (
        evaluate("Echo-v0", f"hf:{path}", tmp_path / stage, tasks=200, temperature=1, max_tokens=3)
        for stage, path in result.checkpoints.items()
    )
    assert after.interval[0] > before.interval[1] + 0.2
    assert max(row["logprob_gap"] or 0 for row in metrics(tmp_path / "train")) < 1e-3


@pytest.mark.long
@pytest.mark.parametrize("lora", [{"rank": 4}, None], ids=["lora", "full"])
def test_plain_libraries_load_the_policy_that_went_on_sampling(tiny_model, tmp_path, lora):
    result = train(recipe(tiny_model, 1, lora=lora), tmp_path)
    loader = peft.AutoPeftModelForCausalLM if lora else transformers.AutoModelForCausalLM
    network = loader.from_pretrained(result.checkpoints["imitation"])
    tokens = list(read_episodes(tmp_path))[-1].turns[0].tokens
    expected = plain_logprobs(network, [*tokens.added, *tokens.sampled])[-len(tokens.sampled) :]
    assert tokens.version == 9
    assert tokens.logprobs == pytest.approx(expected.tolist(), abs=1e-3)
    assert transformers.AutoTokenizer.from_pretrained(result.checkpoint).chat_template
    assert not [path for path in tmp_path.rglob("*") if path.suffix in (".pt", ".bin", ".pkl")]


@pytest.mark.long
@pytest.mark.parametrize("lora", [{"rank": 4}, None], ids=["lora", "full"])
def test_a_checkpoint_is_a_model_to_train_further(tiny_model, tmp_path, lora):
    first = train(recipe(tiny_model, 1, lora={"rank": 4}), tmp_path / "first")
    train(recipe(first.checkpoint, 1, lora=lora), tmp_path / "second")
    assert metrics(tmp_path / "second")[0]["loss"] < metrics(tmp_path / "first")[0]["loss"] - 0.3


@pytest.mark.long
def test_a_killed_run_ends_with_the_weights_of_an_unbroken_one(tiny_model, tmp_path):
    path, killed, unbroken = tmp_path / "recipe.yaml", tmp_path / "killed", tmp_path / "unbroken"
    path.write_text(yaml.safe_dump(recipe(tiny_model, 12, checkpoint_every=4), sort_keys=False))
    kill_when(lambda: len(whole_lines(killed / "metrics.jsonl")) >= 14, "train", path, "--out", killed)
    finished, steps = whole_lines(killed / "episodes.jsonl"), whole_lines(killed / "metrics.jsonl")
    assert len(steps) < 21
    train(path, killed)
    train(path, unbroken)
    assert whole_lines(killed / "episodes.jsonl")[: len(finished)] == finished
    assert sorted(each.id for each in read_episodes(killed)) == sorted(
        each.id for each in read_episodes(unbroken)
    )
    assert whole_lines(killed / "metrics.jsonl")[:12] == steps[:12]
    assert [row["step"] for row in metrics(killed)] == list(range(1, 22))
    start, resumed, expected = (
        weights(out / "checkpoints" / name)
        for out, name in ((killed, "imitation"), (killed, "grpo"), (unbroken, "grpo"))
    )
    assert (resumed - expected).norm() < 0.01 * (expected - start).norm()


@pytest.mark.long
def test_lora_resumes_with_its_optimiser_and_random_state(tiny_model, tmp_path, monkeypatch):
    def noisy_update(*arguments):
        draws.append(torch.rand(1).item())
        if len(draws) == stop_at:
            draws.pop()
            raise KeyboardInterrupt
        return real_update(*arguments)

    real_update, settings = learner.update, recipe(tiny_model, 1, lora={"rank": 4})
    monkeypatch.setattr(learner, "update", noisy_update)
    draws, stop_at = [], None
    train(settings, tmp_path / "unbroken")
    expected_draws, draws, stop_at = draws, [], 5
    with pytest.raises(KeyboardInterrupt):
        train(settings, tmp_path / "resumed")
    stop_at = None
    train(settings, tmp_path / "resumed")
    assert draws == expected_draws
    assert torch.allclose(
        *(weights(tmp_path / name / "checkpoints/imitation") for name in ("unbroken", "resumed")), atol=1e-6
    )


def test_a_finished_run_is_left_alone_and_another_recipe_is_refused(tiny_model, tmp_path):
    train(recipe(tiny_model, 1), tmp_path)
    before = metrics(tmp_path)
    train(recipe(tiny_model, 1, micro_batch_tokens=99), tmp_path)
    assert metrics(tmp_path) == before
    with pytest.raises(InputError, match=r"stages\.grpo\.steps was 1 and is now 2"):
        train(recipe(tiny_model, 2), tmp_path)


def test_a_step_with_no_signal_changes_nothing(tiny_model, tmp_path):
    stages = {"grpo": {"steps": 2, "tasks": 2, "group_size": 2, "learning_rate": 0.1, "weight_decay": 0.5}}
    result = train(recipe(tiny_model, env="Sums-v0", stages=stages), tmp_path)
    assert [row["trained_groups"] for row in metrics(tmp_path)] == [0, 0]
    trained, base = (
        transformers.AutoModelForCausalLM.from_pretrained(each) for each in (result.checkpoint, tiny_model)
    )
    assert all(map(torch.equal, trained.parameters(), base.parameters()))


class Down(Echo):
    def act(self, action):
        raise InfrastructureError("the server is down")


def test_training_stops_when_its_environment_is_down(tiny_model, tmp_path):
    gym_agents.register("Down-v0", Down)
    with pytest.raises(InfrastructureError, match=r"step 1.*the server is down"):
        train(recipe(tiny_model, env="Down-v0"), tmp_path)


def test_a_game_trains_every_seat(tiny_model, tmp_path):
    train(
        recipe(
            tiny_model,
            env="Handshake-v0",
            stages={"imitation": {"steps": 1, "tasks": 1, "learning_rate": 1e-3}},
        ),
        tmp_path,
    )
    # Two seats, two replies each, and four characters and an end token a reply.
    assert metrics(tmp_path)[0]["trained_tokens"] == 2 * 2 * 5


def test_a_demonstration_that_cannot_fit_the_model_is_not_trained_on(tmp_path):
    model = save_tiny_model(tmp_path / "model", max_position_embeddings=16)
    with pytest.raises(InfrastructureError, match="the model takes 16"):
        train(recipe(str(model)), tmp_path / "run")


def test_a_misspelt_lora_target_is_refused(tiny_model, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'v_proj'"):
        train(recipe(tiny_model, lora={"target_modules": ["q_proj", "v_prj"]}), tmp_path)
