"""TRL's own vLLM glue, over a stand-in for vLLM's `LLM`, which needs a GPU. tests/gpu has the real one."""

import math
import os
from types import SimpleNamespace
from unittest import mock

import pytest

pytest.importorskip("trl")

import torch
import transformers
from trl.generation import vllm_generation

from gym_agents import InfrastructureError, InputError, read_episodes, train
from gym_agents.trainers.trl import trainer
from tests.support.models import plain_logprobs
from tests.support.trl_runs import metrics, recipe

VLLM = {"trainer_options": {"use_vllm": True}, "device": "cpu"}


class StandIn:
    """Samples from weights of its own, so it knows only what TRL sends it."""

    def __init__(self, model, **_):
        self.network = transformers.AutoModelForCausalLM.from_pretrained(model)
        runner = SimpleNamespace(model_runner=SimpleNamespace(model=self))
        self.llm_engine = SimpleNamespace(model_executor=SimpleNamespace(driver_worker=runner))

    def load_weights(self, named):
        for name, weight in named:
            self.network.get_parameter(name).data.copy_(weight)

    def reset_prefix_cache(self):
        """It has none."""

    def generate(self, prompts, sampling_params, use_tqdm):
        self.batches.append(len(prompts))
        return [self.sample(each["prompt_token_ids"], sampling_params) for each in prompts]

    @torch.no_grad()
    def sample(self, prompt, settings):
        ids, logprobs = [], []
        while len(ids) < settings.max_tokens and not set(ids) & set(settings.stop_token_ids):
            logits = self.network(torch.tensor([prompt + ids])).logits[0, -1] / settings.temperature
            ids.append(torch.multinomial(logits.softmax(-1), 1).item())
            logprobs.append(
                {ids[-1]: SimpleNamespace(logprob=logits.log_softmax(-1)[ids[-1]].item(), rank=1)}
            )
        return SimpleNamespace(
            prompt_token_ids=prompt, outputs=[SimpleNamespace(token_ids=ids, logprobs=logprobs)]
        )


@pytest.fixture
def batches(monkeypatch):
    monkeypatch.setattr(StandIn, "batches", [], raising=False)
    monkeypatch.setattr(vllm_generation, "LLM", StandIn, raising=False)
    monkeypatch.setattr(vllm_generation, "SamplingParams", SimpleNamespace, raising=False)
    monkeypatch.setattr(vllm_generation, "is_vllm_available", lambda **_: True)
    monkeypatch.setattr(trainer, "is_installed", lambda name: True)
    # TRL sets the variables of a distributed launch.
    with mock.patch.dict(os.environ):
        yield StandIn.batches


@pytest.mark.long
def test_each_step_is_sampled_in_batches_with_the_weights_so_far(tiny_model, tmp_path, batches):
    stage = {"advantage": "tests.trainers.trl.test_engine:by_attempt", "group_size": 4, "tasks": 2}
    stage |= {"temperature": 0.7, "learning_rate": 0.01, "loss": {"tis": {}}}
    settings = recipe(tiny_model, stage | {"steps": 1}, lora={"rank": 4}, **VLLM)
    settings["stages"]["rejection"] = {"steps": 1, "tasks": 1, "group_size": 1, "learning_rate": 1e-3}
    one_step = train(settings, tmp_path / "one").checkpoints["grpo"]
    assert sum(batches) == 2 * 8, "the stage after it samples by itself"
    batches.clear()
    for name in ("RANK", "LOCAL_RANK", "WORLD_SIZE"):
        del os.environ[name]
    train(recipe(tiny_model, stage, lora={"rank": 4}, **VLLM), tmp_path / "two")
    assert sum(batches) == 2 * 2 * 8
    assert max(batches) > 1
    assert all(row["grad_norm"] > 0 for row in metrics(tmp_path / "two"))
    tokens = list(read_episodes(tmp_path / "two"))[-1].turns[0].tokens
    before, after = (
        plain_logprobs(
            transformers.AutoModelForCausalLM.from_pretrained(each), [*tokens.added, *tokens.sampled], 0.7
        )[-len(tokens.sampled) :].tolist()
        for each in (tiny_model, one_step)
    )
    assert tokens.version == 1
    assert tokens.logprobs == pytest.approx(after, abs=1e-3)
    assert tokens.logprobs != pytest.approx(before, abs=1e-2)


@pytest.mark.long
def test_tis_weighs_the_gradient_by_the_gap_to_vllm_up_to_its_cap(tiny_model, tmp_path, batches, monkeypatch):
    def understated(self, *arguments, honest=StandIn.sample):
        sample = honest(self, *arguments)
        for [reported] in (each.values() for each in sample.outputs[0].logprobs):
            reported.logprob -= 0.3
        return sample

    def gradient(cap):
        stage = {"advantage": f"{__name__}:by_attempt", "group_size": 4, "tasks": 1, "steps": 1}
        with mock.patch.dict(os.environ):
            train(recipe(tiny_model, stage | {"loss": {"tis": {"cap": cap}}}, **VLLM), tmp_path / str(cap))
        return metrics(tmp_path / str(cap))[0]["grad_norm"]

    monkeypatch.setattr(StandIn, "sample", understated)
    assert gradient(2) / gradient(1.1) == pytest.approx(math.exp(0.3) / 1.1, rel=1e-2)


def by_attempt(groups):
    return [[each.attempt - 1.5 for each in group] for group in groups]


def test_a_failing_engine_stops_the_run(tiny_model, tmp_path, batches, monkeypatch):
    monkeypatch.setattr(StandIn, "sample", mock.Mock(side_effect=RuntimeError("out of memory")))
    with pytest.raises(InfrastructureError, match=r"vLLM failed.*out of memory"):
        train(recipe(tiny_model, **VLLM), tmp_path)


def test_a_missing_vllm_is_named_before_anything_is_trained(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "is_installed", lambda name: None)
    with pytest.raises(InputError, match=r"trainers/gpu/trl\.txt"):
        train(recipe(tiny_model, **VLLM), tmp_path / "run")
    assert not (tmp_path / "run").exists()
