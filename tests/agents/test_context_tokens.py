"""Each strategy with a real model, whose calls must be within the budget, and trained as sampled."""

import json

import pytest
import torch
import transformers

from gym_agents import Ending, Task
from gym_agents.agents import ChatAgent, Prompt
from gym_agents.agents.demonstrating import DemonstratingAgent
from gym_agents.core.episode import HELPED
from gym_agents.models.hf.model import HFModel
from gym_agents.models.protocol import Sampling
from gym_agents.models.vllm.model import VLLMModel
from gym_agents.rollout import Job, run_episodes
from gym_agents.trainers.rows import build_rows
from tests.support.context import LEDGER, play, save_asking_model
from tests.support.models import plain_logprobs
from tests.support.qwen3 import qwen3_tokenizer
from tests.support.vllm_server import serve_vllm

BUDGET = 480


@pytest.fixture(scope="module")
def asking(tmp_path_factory):
    return save_asking_model(tmp_path_factory.mktemp("asking"))


@pytest.fixture
def sampled(monkeypatch):
    """Every generation that reaches a sampler, with its model."""
    calls, sample = [], HFModel.sample

    async def watched(model, generation):
        given = list(generation.prompt)
        await sample(model, generation)
        calls.append((model, given, generation))

    monkeypatch.setattr(HFModel, "sample", watched)
    return calls


def prompt_for(name, actor=None, budget=BUDGET):
    context = {"name": name, "budget": budget}
    context |= {"memory_tokens": 3} if name in ("memory", "curator") else {}
    if name == "help":
        return {"context": context | {"name": "window"}, "help": {"to": "oracle", "limit": 5}}
    return {"context": context | ({"actor": f"hf:{actor}"} if name == "curator" else {})}


def assert_rows_are_what_was_sampled(episode, model, sampled):
    own = sorted((given, each.ids, each.logprobs) for by, given, each in sampled if by is model)
    rows, trained = build_rows(episode, [1.0] * len(episode.turns)), []
    network = transformers.AutoModelForCausalLM.from_pretrained(model.name)
    for row in rows:
        for turn in dict.fromkeys(row.masked(row.turns)):
            places = [at for at, mask in enumerate(row.mask) if mask and row.turns[at] == turn]
            reply = slice(places[0], places[-1] + 1)
            trained.append((row.ids[: places[0]], row.ids[reply], row.logprobs[reply]))
        with torch.no_grad():
            again = [None, *plain_logprobs(network, row.ids).tolist()]
        assert row.masked(row.logprobs) == pytest.approx(row.masked(again), abs=1e-3)
    assert sorted(trained) == own
    return rows


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "asides"),
    [
        ("window", set()),
        ("memory", {"memory"}),
        ("archive", {"recall"}),
        ("fold", {"branch", "return", "refused"}),
        ("curator", {"memory"}),
        ("help", {"help"}),
    ],
)
def test_a_hundred_turns_stay_within_the_budget_and_are_trained_as_sampled(asking, sampled, name, asides):
    model = HFModel.load(asking, "cpu")
    episode = play(model, prompt_for(name, asking), max_tokens=2, long_at=40)
    moves = [turn for turn in episode.turns if turn.action is not None]
    assert (episode.ending, len(moves)) == (Ending.TERMINATED, 100)
    assert {turn.extras["aside"] for turn in episode.turns if turn.action is None} == asides
    sizes = [len(given) + each.max_tokens for _, given, each in sampled]
    assert BUDGET - 5 < max(sizes) <= BUDGET
    rows = assert_rows_are_what_was_sampled(episode, model, sampled)
    assert len(rows) > 1
    if "memory" not in asides:
        assert len(rows) < 0.7 * len(episode.turns)
    assert sum(turn.tokens is None for turn in moves) == {"curator": 100, "help": 5}.get(name, 0)
    assert sum(HELPED in turn.extras for turn in moves) == 5 * (name == "help")


def test_the_full_history_is_one_row_until_it_overflows_the_budget(asking, sampled):
    model = HFModel.load(asking, "cpu")
    episode = play(model, prompt_for("full"), max_tokens=2)
    [row] = assert_rows_are_what_was_sampled(episode, model, sampled)
    assert episode.ending is Ending.OVERFLOW and BUDGET - 50 < len(row.ids) <= BUDGET


def test_help_alone_keeps_one_row(asking, sampled):
    model = HFModel.load(asking, "cpu")
    episode = play(model, {"help": {"to": "oracle"}}, max_tokens=2, lines=25)
    assert any(HELPED in turn.extras for turn in episode.turns)
    assert len(assert_rows_are_what_was_sampled(episode, model, sampled)) == 1


@pytest.mark.parametrize("name", ["window", "memory", "archive", "fold"])
def test_tool_worlds_and_games_are_trained_as_sampled(asking, tiny_world, sampled, name):
    model = HFModel.load(asking, "cpu")
    for env, options in (("ToolWorld-v0", {"world": str(tiny_world), "max_turns": 5}), ("Handshake-v0", {})):
        sampled.clear()
        episode = play(model, prompt_for(name, budget=1300), env=env, max_tokens=2, **options)
        assert episode.ending in (Ending.TERMINATED, Ending.TRUNCATED)
        assert max(len(given) + each.max_tokens for _, given, each in sampled) <= 1300
        assert_rows_are_what_was_sampled(episode, model, sampled)


@pytest.mark.long
@pytest.mark.parametrize("name", ["archive", "fold", "help"])
def test_a_new_agent_goes_on_from_a_stored_episode_with_the_same_context(asking, name):
    def agent():
        return ChatAgent(HFModel.load(asking, "cpu"), Sampling(1.0, 2), Prompt(**prompt_for(name)))

    task = Task(LEDGER, {"lines": 20})
    [first] = run_episodes([Job(task, "g")], agent())
    stored = type(first).from_json(json.loads(json.dumps(first.to_json())))
    branch = next(index for index, turn in enumerate(first.turns) if turn.step == 11)
    [second] = run_episodes([Job(task, "g", parent=stored, branch_turn=branch)], agent())
    assert [(each.context, each.tokens and each.tokens.added, each.reply) for each in second.turns] == [
        (each.context, each.tokens and each.tokens.added, each.reply) for each in first.turns
    ]


@pytest.mark.parametrize("name", ["window", "archive", "fold", "help"])
def test_a_demonstration_has_the_context_of_a_model_that_replied_so(asking, name):
    template, prompt = HFModel.load(asking, "cpu").template, prompt_for(name)

    class Obedient:
        async def generate(self, request):
            return self.template.demonstrate(request, "ok")

        async def close(self):
            pass

    Obedient.template = template
    teacher = DemonstratingAgent(template, 4096, Prompt(**prompt), 20)
    [shown] = run_episodes([Job(Task(LEDGER, {"lines": 30}), "g")], teacher)
    played = play(Obedient(), prompt, lines=30)
    assert shown.success and shown.turns[-1].context > 0
    assert [(each.context, each.tokens) for each in shown.turns] == [
        (each.context, each.tokens) for each in played.turns
    ]


def test_a_template_that_rewrites_history_is_trained_as_sampled_within_the_budget(tmp_path, sampled):
    model = HFModel.load(save_asking_model(tmp_path, qwen3_tokenizer()), "cpu")
    said = iter(["<think>\nhm\n</think>\n\ngo", "go", "<recall>1</recall>"] * 40)
    model.template.decode = lambda ids: next(said)
    episode = play(model, prompt_for("archive"), max_tokens=2, lines=20)
    assert episode.ending is Ending.TERMINATED
    assert max(len(given) + each.max_tokens for _, given, each in sampled) <= BUDGET
    assert 1 < len(assert_rows_are_what_was_sampled(episode, model, sampled)) < len(episode.turns)


def test_a_vllm_server_is_sent_the_rows_that_are_trained(asking):
    with serve_vllm(asking) as (url, seen):
        episode = play(VLLMModel(asking, url), prompt_for("archive"), max_tokens=2, lines=15)
    sent = [each["body"]["prompt"] for each in seen if each["path"].endswith("completions")]
    rows = build_rows(episode, [1.0] * len(episode.turns))
    starts = [(row, at) for row in rows for at, mask in enumerate(row.mask) if mask and not row.mask[at - 1]]
    assert [row.ids[:at] for row, at in starts] == sent
    assert len(rows) > 1 and max(map(len, sent)) + 2 <= BUDGET
