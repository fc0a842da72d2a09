import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import gym_agents
from gym_agents import ContextOverflow, InfrastructureError, InputError, Task, evaluate, read_episodes
from gym_agents.agents import ChatAgent, as_opponent
from gym_agents.agents.prompt import PROMPT_FILE
from gym_agents.core.running import run_sync
from gym_agents.models import Message, Request, Sampling
from gym_agents.models.hf.model import HFModel
from gym_agents.models.openai import OpenAIModel
from gym_agents.models.template import ChatTemplate
from gym_agents.models.vllm.model import VLLMModel
from gym_agents.rollout.job import Job
from gym_agents.rollout.runner import run_episodes
from tests.support.adapters import ask, save_adapter, scored_by
from tests.support.models import tiny_network, tiny_tokenizer
from tests.support.server import serve
from tests.support.vllm_server import serve_vllm

HELLO = Request([Message("user", "hello")], sampling=Sampling(max_tokens=6), seed=3)


@pytest.fixture(scope="module")
def server(tiny_model):
    with serve_vllm(tiny_model, "tiny", logprobs_mode="processed_logprobs") as (url, seen):
        yield url, seen


def scripted(choice):
    """A server that echoes the prompt's ids and gives two of its own, but for what `choice` changes."""
    logprobs = {"token_logprobs": [-1.0, -2.0]}
    sound = {"finish_reason": "stop", "token_ids": [70, 2], "logprobs": logprobs}
    return serve(lambda body: (200, {"choices": [sound | {"prompt_token_ids": body["prompt"]} | choice]}))


def client(url, name="tiny", **settings):
    return VLLMModel(name, url, template=ChatTemplate(tiny_tokenizer()), **settings)


def test_an_episode_has_the_ids_that_the_same_model_gives_in_process(server, tiny_model, tmp_path):
    settings = {"tasks": 2, "max_tokens": 5, "options": {"max_turns": 3}}
    evaluate("Countdown-v0", "vllm:tiny", tmp_path / "served", base_url=server[0], **settings)
    evaluate("Countdown-v0", f"hf:{tiny_model}", tmp_path / "local", **settings)
    served, local = (
        [turn for each in sorted(read_episodes(tmp_path / run), key=lambda e: e.id) for turn in each.turns]
        for run in ("served", "local")
    )
    assert len(served) == 6
    for ours, theirs in zip(served, local, strict=True):
        assert (ours.reply, ours.context) == (theirs.reply, theirs.context)
        assert ours.extras | {"seconds": 0} == theirs.extras | {"seconds": 0}
        assert (ours.tokens.added, ours.tokens.sampled) == (theirs.tokens.added, theirs.tokens.sampled)
        assert ours.tokens.logprobs == pytest.approx(theirs.tokens.logprobs, abs=1e-3)


def test_no_sampling_setting_is_left_to_the_models_own_defaults(server):
    url, seen = server
    tokens = ask(client(url), Request(HELLO.messages, sampling=Sampling(0.7, 6), seed=2**64 - 1)).tokens
    assert list(tokens.logprobs) == scored_by(tiny_network(), tokens, 0.7)
    plain = {"top_p": 1, "top_k": 0, "min_p": 0, "repetition_penalty": 1, "presence_penalty": 0}
    assert plain.items() <= seen[-1]["body"].items() and seen[-1]["body"]["seed"] < 2**63


def test_it_plays_in_a_tournament_and_as_an_opponent(server, tmp_path):
    url, seen = server
    before = len(seen)
    standings = gym_agents.tournament(
        "Handshake-v0", ["vllm:tiny", "oracle"], tmp_path, tasks=1, max_tokens=2, base_url=url
    )
    assert not standings.errors and len(seen) > before
    opponent = as_opponent("vllm:tiny", base_url=url, max_tokens=2)
    env = gym_agents.make("Handshake-v0", seat="left", opponent=opponent)
    env.reset(seed=0)
    env.step("hi")
    assert "You are right_0" in tiny_tokenizer().decode(seen[-1]["body"]["prompt"])


def test_it_is_asked_to_propose_a_world(tiny_model, tmp_path):
    with scripted({}) as (url, seen), pytest.raises(gym_agents.GymAgentsError, match="gave no world"):
        gym_agents.synth_from_prompt("a library", f"vllm:{tiny_model}", tmp_path, tries=1, base_url=url)
    assert "a library" in tiny_tokenizer().decode(seen[-1]["body"]["prompt"])


def test_a_checkpoint_behind_an_alias_is_shown_its_own_prompt(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / PROMPT_FILE).write_text(json.dumps({"system": "Be brief."}))
    with serve_vllm(folder, "alias") as (url, seen):
        evaluate("Sums-v0", "vllm:alias", tmp_path / "run", tasks=1, max_tokens=1, base_url=url)
        assert "Be brief." in tiny_tokenizer().decode(seen[-1]["body"]["prompt"])
        with pytest.raises(InputError, match="Did you mean 'alias'"):
            VLLMModel("alia", url)
        shutil.rmtree(folder)
        with pytest.raises(InputError, match="needs the model's tokenizer on this machine"):
            VLLMModel("alias", url)


def test_it_needs_no_torch(server, tmp_path):
    script = (
        "import sys; sys.modules['torch'] = None; import gym_agents; "
        "summary = gym_agents.evaluate('FrozenLake-v0', 'vllm:tiny', sys.argv[1], base_url=sys.argv[2], "
        "tasks=1, max_tokens=1, options={'max_turns': 1}); print(summary.episodes, summary.errors)"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path, server[0]], capture_output=True, text=True)
    assert done.stdout == "1 0\n", done.stderr


def test_constrained_replies_are_among_the_choices(server, tmp_path):
    settings = {"tasks": 2, "max_tokens": 12, "options": {"max_turns": 2}, "base_url": server[0]}
    assert evaluate("FrozenLake-v0", "vllm:tiny", tmp_path / "free", **settings).invalid_rate == 1
    assert evaluate("FrozenLake-v0", "constrained:vllm:tiny", tmp_path / "held", **settings).invalid_rate == 0
    with pytest.raises(InputError, match="other settings"):
        evaluate("FrozenLake-v0", "vllm:tiny", tmp_path / "held", **settings)
    cut = ask(client(server[0]), Request(HELLO.messages, sampling=Sampling(max_tokens=2), choices=["left"]))
    assert cut.text == "le" and cut.extras["cut"]


def test_whatever_cannot_hold_to_the_choices_refuses(tmp_path):
    request = Request(HELLO.messages, choices=["left", "right"])
    with scripted({}) as (url, _):
        for model in (client(url), OpenAIModel("m", url), HFModel(tiny_network(), tiny_tokenizer())):
            with pytest.raises(InputError, match="choices"):
                ask(model, request)
    for name in ("openai:m", "hf:m", "oracle"):
        with pytest.raises(InputError, match="Only constrained:vllm:MODEL"):
            evaluate("FrozenLake-v0", f"constrained:{name}", tmp_path)


@pytest.mark.parametrize(
    ("choice", "error", "reason"),
    [
        ({"token_ids": None}, InputError, "does not return the ids"),
        ({"prompt_token_ids": [1]}, InputError, "changed the prompt"),
        ({"logprobs": None}, InputError, "0 log-probabilities for 2 ids"),
        ({"logprobs": {"token_logprobs": [-1.0, None]}}, InputError, "1 log-probabilities for 2 ids"),
        ({"token_ids": "70"}, InfrastructureError, "something other than a completion"),
        ({"finish_reason": "abort"}, InfrastructureError, "failed 2 times"),
    ],
)
def test_a_reply_that_is_not_exact_is_never_passed_on(choice, error, reason):
    with scripted(choice) as (url, _), pytest.raises(error, match=reason):
        ask(client(url, retries=1), HELLO)


def test_a_full_context_is_an_overflow(tiny_model):
    length = len(ChatTemplate(tiny_tokenizer()).prompt(HELLO)[0])
    with serve_vllm(tiny_model, "tiny", max_model_len=length + 1) as (url, _):
        assert len(ask(client(url), HELLO).tokens.sampled) == 1
        for longer in ("hello!", "hello!!"):
            with pytest.raises(ContextOverflow):
                ask(client(url), Request([Message("user", longer)]))


@pytest.mark.parametrize(
    ("mode", "temperature", "reason"),
    [
        ("processed_logprobs", 0.7, None),
        ("raw_logprobs", 1.0, None),
        ("raw_logprobs", 0.99, "before temperature"),
        ("raw_logits", 1.0, "reports logits"),
        ("processed_logits", 0.7, "reports logits"),
        ("processed_logprobs", 0.001, "temperature must be from"),
    ],
)
def test_only_log_probabilities_after_temperature_pass_for_training(tiny_model, mode, temperature, reason):
    with serve_vllm(tiny_model, "tiny", logprobs_mode=mode) as (url, _):
        model = client(url)
        if reason:
            with pytest.raises(InputError, match=reason):
                model.require_exact(temperature)
        else:
            model.require_exact(temperature)
            tokens = ask(model, Request(HELLO.messages, sampling=Sampling(temperature, 4))).tokens
            assert list(tokens.logprobs) == scored_by(tiny_network(), tokens, temperature)


def test_a_server_with_another_tokenizer_is_refused_for_training(server):
    tokenizer = tiny_tokenizer()
    tokenizer.add_tokens(["capital"])
    with pytest.raises(InputError, match="another tokenizer"):
        VLLMModel("tiny", server[0], template=ChatTemplate(tokenizer)).require_exact(1.0)


def test_replies_come_from_the_weights_pushed_last_and_never_from_older_keys(server, tiny_model, tmp_path):
    url, seen = server
    model, before = client(url), len(seen)
    assert ask(model, HELLO).tokens.version == 0
    # The same folder, name and version, as when a resumed run takes a step again.
    for seed, version in enumerate([1, 2, 2]):
        network = save_adapter(tiny_model, tmp_path, seed)
        model.push_adapter(tmp_path, "policy", version)
        tokens = ask(model, HELLO).tokens
        assert tokens.version == version
        assert list(tokens.logprobs) == scored_by(network, tokens) != scored_by(tiny_network(), tokens)
    loaded, unloaded = (
        [each["body"]["lora_name"] for each in seen[before:] if each["path"] == f"/v1/{verb}_lora_adapter"]
        for verb in ("load", "unload")
    )
    assert unloaded == loaded[:-1]


def test_a_push_that_fails_says_why_and_changes_nothing(server, tiny_model, tmp_path):
    model, network = client(server[0]), save_adapter(tiny_model, tmp_path / "small", 0)
    model.push_adapter(tmp_path / "small", "policy", 1)
    save_adapter(tiny_model, tmp_path / "large", 1, rank=32)
    with pytest.raises(InputError, match=r"--max-lora-rank.*rank 32"):
        model.push_adapter(tmp_path / "large", "policy", 2)
    with pytest.raises(InputError, match="Only a LoRA adapter"):
        model.push_adapter(tmp_path, "policy", 2)
    tokens = ask(model, HELLO).tokens
    assert tokens.version == 1 and list(tokens.logprobs) == scored_by(network, tokens)
    with (
        serve_vllm(tiny_model, allow_lora_updating=False) as (url, _),
        pytest.raises(InputError, match="VLLM_ALLOW_RUNTIME_LORA_UPDATING=1"),
    ):
        client(url).push_adapter(tmp_path / "small", "policy", 1)
    with (
        serve(lambda body: (404, f"No adapter found for {body['lora_path']}")) as (url, _),
        pytest.raises(InputError, match="must see that folder"),
    ):
        client(url).push_adapter(tmp_path / "small", "policy", 1)


def test_one_thread_may_close_its_loop_while_another_samples():
    asked, may_answer = threading.Event(), threading.Event()

    def script(body):
        if body["max_tokens"] == 7:
            asked.set()
            may_answer.wait(60)
        choice = {"finish_reason": "stop", "token_ids": [2], "prompt_token_ids": body["prompt"]}
        return 200, {"choices": [choice | {"logprobs": {"token_logprobs": [-1.0]}}]}

    with serve(script) as (url, _), ThreadPoolExecutor(1) as background:
        model = client(url, retries=0)
        agent = ChatAgent(model, Sampling(max_tokens=7))
        playing = background.submit(run_episodes, [Job(Task("Sums-v0"), "g")], agent)
        assert asked.wait(60)
        ask(model, HELLO)
        run_sync(model.close())
        may_answer.set()
        assert playing.result()[0].scored
