"""The client against the official vLLM server, which the first run installs in `.peers/vllm`."""

import importlib.metadata
import json
import os
import subprocess
import sys
import urllib.request

import pytest

from gym_agents import ContextOverflow, InputError, evaluate, read_episodes
from gym_agents.models import Message, Request, Sampling
from gym_agents.models.template import ChatTemplate
from gym_agents.models.vllm.model import VLLMModel
from tests.support.adapters import ask, save_adapter, scored_by
from tests.support.commands import ROOT
from tests.support.models import tiny_network
from tests.support.outside_server import serving
from tests.support.qwen3 import (
    CALLS,
    NATIVE_TOOLS,
    OPENING,
    TOOLS,
    native_reply,
    qwen3_tokenizer,
    sampled_reply,
)

pytestmark = pytest.mark.slow

VLLM, TORCH = "vllm==0.35.0", "torch==2.13.0"
PEER = ROOT / ".peers" / "vllm"
CONTEXT = 1500
HELLO = Request([Message("user", "hello")], sampling=Sampling(0.7, 6), seed=2**64 - 1)


def network():
    return tiny_network(vocab_size=270, head_dim=16)


@pytest.fixture(scope="module")
def program():
    if not (PEER / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", PEER], check=True)
        install = [PEER / "bin" / "pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*install, "--no-deps", VLLM], check=True)
        [metadata] = PEER.glob("lib/*/site-packages/vllm-*.dist-info")
        needs = importlib.metadata.Distribution.at(metadata).requires
        # The wheel lists what every platform needs, and from numba on what only a GPU does.
        common = needs[: next(index for index, need in enumerate(needs) if need.startswith("numba"))]
        subprocess.run([*install, "--no-warn-conflicts", TORCH, *common], check=True)
        (PEER / "installed").touch()
    return PEER / "bin" / "vllm"


def save_model(folder, thinking):
    """Save a tiny model as a checkpoint would be, with Qwen3's template."""
    network().save_pretrained(folder)
    template = ChatTemplate(qwen3_tokenizer(), template_options={"enable_thinking": thinking})
    template.tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("model"), thinking=False)


def start(program, folder, scratch, flags, **variables):
    plugin = scratch / "scripted-0.dist-info"
    plugin.mkdir()
    (plugin / "METADATA").write_text("Name: scripted\nVersion: 0\n")
    entry = "[vllm.platform_plugins]\nscripted = tests.support.vllm_platform:activate\n"
    (plugin / "entry_points.txt").write_text(entry)
    variables |= {
        "PYTHONPATH": os.pathsep.join(map(str, (ROOT, scratch))),
        "PYTHONDONTWRITEBYTECODE": "",
        "HF_HUB_OFFLINE": "1",
        "VLLM_CACHE_ROOT": str(PEER / "cache"),
        "VLLM_NO_USAGE_STATS": "1",
        "VLLM_HOST_IP": "127.0.0.1",
    }
    flags += f" --served-model-name tiny --max-model-len {CONTEXT} --enforce-eager --no-async-scheduling"
    flags += " --distributed-executor-backend uni --no-enable-prefix-caching"
    flags += " --enable-auto-tool-choice --tool-call-parser hermes"
    command = [program, "serve", folder, *flags.split()]
    return serving(command, scratch / "log", env=os.environ | variables, cwd=scratch)


@pytest.fixture(scope="module")
def url(program, folder, tmp_path_factory):
    flags = "--enable-lora --logprobs-mode processed_logprobs"
    scratch = tmp_path_factory.mktemp("server")
    with start(program, folder, scratch, flags, VLLM_ALLOW_RUNTIME_LORA_UPDATING="1") as url:
        yield url


@pytest.fixture(scope="module")
def default_url(program, tmp_path_factory):
    """A server with no flags for training, whose model thinks."""
    scratch = tmp_path_factory.mktemp("server")
    with start(program, save_model(scratch / "model", thinking=True), scratch, "") as url:
        yield url


def test_a_server_with_default_flags_is_refused_for_what_it_cannot_do(default_url, folder, tmp_path):
    model = VLLMModel("tiny", default_url)
    model.require_exact(1.0)
    with pytest.raises(InputError, match="before temperature"):
        model.require_exact(0.7)
    save_adapter(folder, tmp_path, 0)
    with pytest.raises(InputError, match="VLLM_ALLOW_RUNTIME_LORA_UPDATING=1"):
        model.push_adapter(tmp_path, "policy", 1)


def test_ids_and_log_probabilities_are_those_of_the_weights_pushed_last(url, folder, tmp_path):
    model = VLLMModel("tiny", url)
    model.require_exact(0.7)
    tokens = ask(model, HELLO).tokens
    assert list(tokens.logprobs) == scored_by(network(), tokens, 0.7)
    for version in (1, 2):
        adapted = save_adapter(folder, tmp_path, version)
        model.push_adapter(tmp_path, "policy", version)
        tokens = ask(model, HELLO).tokens
        assert tokens.version == version and list(tokens.logprobs) == scored_by(adapted, tokens, 0.7)
    with urllib.request.urlopen(f"{url}/models") as listing:
        assert [card["id"].rsplit("-", 1)[0] for card in json.load(listing)["data"]] == ["tiny", "policy-2"]
    save_adapter(folder, tmp_path / "large", 3, rank=32)
    with pytest.raises(InputError, match="--max-lora-rank"):
        model.push_adapter(tmp_path / "large", "policy", 3)
    assert ask(model, HELLO).tokens == tokens


def test_episodes_are_held_to_the_choices_by_its_grammars(url, tmp_path):
    settings = {"tasks": 4, "attempts": 2, "options": {"max_turns": 2}, "base_url": url}
    summary = evaluate("FrozenLake-v0", "constrained:vllm:tiny", tmp_path, **settings)
    assert (summary.episodes, summary.errors, summary.invalid_rate) == (8, 0, 0)
    assert len({turn.reply for episode in read_episodes(tmp_path) for turn in episode.turns}) > 1


def test_its_refusals_are_understood(url):
    model = VLLMModel("tiny", url)
    room = CONTEXT - len(model.template.prompt(Request([Message("user", "")]))[0])
    assert len(ask(model, Request([Message("user", "x" * (room - 1))])).tokens.sampled) == 1
    for length in (room, room + 1):
        with pytest.raises(ContextOverflow):
            ask(model, Request([Message("user", "x" * length)]))
    with pytest.raises(InputError, match="refused the temperature"):
        ask(model, Request(HELLO.messages, sampling=Sampling(3)))
    with pytest.raises(InputError, match="has no model"):
        ask(VLLMModel("other", url, template=model.template), HELLO)


@pytest.mark.parametrize("thinking", [True, False], ids=["thinking", "not thinking"])
def test_its_chat_endpoint_shows_qwen3_the_prompt_that_training_does(request, thinking):
    url = request.getfixturevalue("default_url" if thinking else "url")
    tokenizer, thought = qwen3_tokenizer(), "Look it up." if thinking else ""
    messages = [*OPENING, Message("assistant", sampled_reply(CALLS[0], thought)), Message("tool", "Found.")]
    template = ChatTemplate(tokenizer, template_options={"enable_thinking": thinking})
    reply = native_reply(CALLS[0], thought)
    function = {"name": CALLS[0].name, "arguments": json.dumps(CALLS[0].arguments)}
    chat = [
        *({"role": message.role, "content": message.content} for message in OPENING),
        reply | {"tool_calls": [{"id": "1", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "1", "content": "Found."},
    ]
    body = {
        "model": "tiny",
        "messages": chat,
        "tools": NATIVE_TOOLS,
        "max_tokens": 1,
        "return_token_ids": True,
    }
    assert chat_prompt(url, body) == template.prompt(Request(messages, TOOLS))[0]


def chat_prompt(url, body):
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(f"{url}/chat/completions", json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)["prompt_token_ids"]
