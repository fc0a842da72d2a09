"""SkyRL's own settings, dataset and generator, over a scripted engine. No Ray is started."""

import asyncio
import importlib
import json
import re
import subprocess
import sys
import typing
from pathlib import Path
from unittest import mock

import pytest
import typing_extensions

from gym_agents import InputError, train
from tests.support.models import CHATML, save_tiny_model, tiny_tokenizer

pytestmark = pytest.mark.slow

PEER = Path(__file__).parents[3] / ".peers" / "skyrl"
# Without its GPU requirements: only what these modules import, beyond the project's own environment.
PACKAGES = "skyrl==0.5.0 cloudpathlib jaxtyping loguru orjson pybase64 torchdata xxhash zstandard"


@pytest.fixture(scope="module", autouse=True)
def skyrl():
    for module in ("skyrl_gym", "datasets", "ray"):
        pytest.importorskip(module)
    if not PEER.exists():
        install = [sys.executable, "-m", "pip", "install", "--no-deps", "--ignore-requires-python"]
        subprocess.run([*install, "--target", PEER, *PACKAGES.split()], check=True)
    with mock.patch.object(sys, "path", [*sys.path, str(PEER)]):
        # SkyRL is written for Python 3.12, and pydantic refuses the TypedDict of 3.11.
        with mock.patch.object(typing, "TypedDict", typing_extensions.TypedDict):
            importlib.import_module("skyrl.tinker.types")
        yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "skyrl"]:
        del sys.modules[name]


def dry_run(model, out, stage=None, **settings):
    from gym_agents.trainers.skyrl.launch import config_of

    usual = {"steps": 2, "tasks": 2, "group_size": 2, "learning_rate": 1e-3, "overflow": "score"}
    recipe = {"trainer": "skyrl", "env": "Countdown-v0", "model": model, "bf16": True} | settings
    recipe["stages"] = {"grpo": usual | (stage or {})}
    return config_of(json.loads(Path(train(recipe, out, dry_run=True).files[1]).read_text()))


@pytest.mark.parametrize(
    ("stage", "settings"),
    [
        ({}, {}),
        ({"method": "rloo", "loss": {"dual_clip": None, "kl": {"form": "k2"}}}, {"lora": None}),
        (
            {"method": "dr_grpo", "loss": {"tis": {"level": "sequence"}}},
            {"lora": {"target_modules": ["q_proj"]}},
        ),
        ({"updates": 2, "loss": {"tis": {}}}, {"template_options": {"enable_thinking": False}}),
    ],
)
def test_skyrl_accepts_the_settings(tmp_path, stage, settings):
    from skyrl.train.utils.utils import validate_cfg

    model = save_tiny_model(tmp_path / "model")
    tiny_tokenizer("{{ enable_thinking }}" + CHATML).save_pretrained(model)
    config = dry_run(str(model), tmp_path / "run", stage, **settings)
    validate_cfg(config)
    assert config.trainer.policy.optimizer_config.lr == 1e-3
    assert config.trainer.algorithm.use_kl_loss == ("kl" in stage.get("loss", {}))
    assert not config.trainer.algorithm.enable_score_centering


def test_a_dry_run_refuses_a_key_that_skyrl_lacks(tiny_model, tmp_path):
    with pytest.raises(InputError, match="loger"):
        dry_run(tiny_model, tmp_path, trainer_options={"trainer.loger": "wandb"})


def test_skyrls_generator_plays_the_dataset_to_success_and_trains_only_replies(tiny_model, tmp_path):
    import transformers
    from skyrl.train.dataset.dataset import PromptDataset
    from skyrl.train.generators.skyrl_gym_generator import SkyRLGymGenerator

    from gym_agents.trainers import register_skyrl_env

    async def generate(request, **_):
        code = re.findall(r"Code (a\d+)", tokenizer.decode(request["prompt_token_ids"][0]))[-1]
        ids = [*tokenizer.encode(code[::-1]), tokenizer.eos_token_id]
        replies = {"responses": [code[::-1]], "response_ids": [ids], "stop_reasons": ["stop"]}
        return replies | {"response_logprobs": [[-0.5] * len(ids)]}

    config, tokenizer = dry_run(tiny_model, tmp_path), transformers.AutoTokenizer.from_pretrained(tiny_model)
    dataset = PromptDataset(config.data.train_data, tokenizer, config.trainer.max_prompt_length, 1)
    engine = mock.AsyncMock(generate=generate)
    generator = SkyRLGymGenerator(config.generator, config.environment.skyrl_gym, engine, tokenizer)
    register_skyrl_env()
    assert len(dataset) == 4
    for number in range(len(dataset)):
        prompt, env_class, extras, _ = dataset[number]
        played = asyncio.run(
            generator.agent_loop(prompt, env_class, extras, 256, config.generator.max_input_length)
        )
        trained = [each for each, is_on in zip(played.response_ids, played.loss_mask, strict=True) if is_on]
        assert (sum(played.reward), played.env_metrics["success"]) == (1, 1)
        assert re.fullmatch(r"(\d{5}a<\|im_end\|>){4}", tokenizer.decode(trained))
