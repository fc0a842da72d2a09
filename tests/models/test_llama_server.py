"""`openai:` against a real `llama-server`: the one on PATH, or else the one that `.ci/run` installs."""

import shutil
from unittest.mock import ANY

import pytest

from gym_agents import ContextOverflow, InputError, evaluate, read_episodes
from gym_agents.models import Message, Request, Sampling
from gym_agents.models.hf.model import HFModel
from gym_agents.models.openai import OpenAIModel
from gym_agents.models.vllm.model import VLLMModel
from tests.support.adapters import ask
from tests.support.commands import ROOT
from tests.support.models import REAL_MODEL
from tests.support.outside_server import serving

pytestmark = [pytest.mark.long, pytest.mark.real_model]

PEER = ROOT / ".peers" / "llama.cpp"
QUESTION = Request([Message("user", "What is the capital of France?")], sampling=Sampling(0, 12))


@pytest.fixture(scope="module")
def program():
    pytest.importorskip("gguf")
    found = shutil.which("llama-server") or shutil.which("llama-server", path=PEER / "bin")
    return found or pytest.skip("there is no llama-server: `.ci/run` installs one")


@pytest.fixture(scope="module")
def in_process(program):
    return HFModel.load(REAL_MODEL, "cpu")


@pytest.fixture(scope="module")
def url(program, in_process, tmp_path_factory):
    from tests.support.gguf_file import write_gguf

    weights = tmp_path_factory.mktemp("llama") / "model.gguf"
    write_gguf(in_process.network, in_process.template.tokenizer, weights)
    flags = ["--alias", REAL_MODEL, "--ctx-size", 1024, "--parallel", 1, "--threads", 1, "--offline"]
    with serving([program, "--model", weights, *flags], weights.with_name("log")) as url:
        yield url
    weights.unlink()


def test_a_greedy_reply_is_the_one_that_transformers_gives(url, in_process):
    served, own = ask(OpenAIModel(REAL_MODEL, url), QUESTION), ask(in_process, QUESTION)
    assert "Paris" in served.text and (served.text, served.extras) == (
        own.text,
        own.extras | {"seconds": ANY},
    )


def test_episodes_of_several_turns_are_played(url, tmp_path):
    settings = {"tasks": 2, "max_tokens": 4, "temperature": 0, "options": {"max_turns": 2}}
    summary = evaluate("Countdown-v0", f"openai:{REAL_MODEL}", tmp_path, base_url=url, **settings)
    assert (summary.episodes, summary.errors) == (2, 0)
    for first, second in (episode.turns for episode in read_episodes(tmp_path)):
        assert first.reply and second.extras["prompt_tokens"] > first.extras["prompt_tokens"]


def test_too_long_a_prompt_is_an_overflow(url):
    with pytest.raises(ContextOverflow):
        ask(OpenAIModel(REAL_MODEL, url), Request([Message("user", "one two " * 600)]))


def test_it_is_refused_for_training_since_it_gives_no_ids(url):
    model = VLLMModel(REAL_MODEL, url)
    with pytest.raises(InputError, match="does not return the ids that it sampled"):
        model.require_exact(1.0)
    with pytest.raises(InputError, match="use openai:MODEL"):
        ask(model, QUESTION)
