import random
from collections import Counter

import pytest
import torch

from gym_agents import Ending, Task
from gym_agents.agents import ChatAgent
from gym_agents.models import Sampling
from gym_agents.models.hf.drafts import Drafter
from gym_agents.models.hf.model import HFModel
from gym_agents.models.hf.sampler import Generation, PlainSampler, TreeSampler, draw
from gym_agents.rollout import Job, run_episodes
from tests.support.models import plain_logprobs, tiny_network, tiny_tokenizer

PROMPT = [3 + (7 * index) % 250 for index in range(60)]


@pytest.fixture
def network():
    return HFModel(tiny_network(), tiny_tokenizer()).network


def generation(prompt, seed=0, max_tokens=12, temperature=1.0, **settings):
    return Generation(prompt, max_tokens, {2}, random.Random(seed), temperature, **settings)


def finish(sampler, generations):
    """Run generations to their ends, letting one join at each step. Returns the number of passes."""
    waiting, passes = list(generations), 0
    with torch.inference_mode():
        while waiting or len(sampler):
            if waiting:
                sampler.add(waiting.pop(0))
            sampler.step()
            passes += 1
    return passes


def test_greedy_replies_are_those_of_generate(network):
    prompts = [PROMPT, PROMPT[:30], [*PROMPT[:45], 9, 9], [8], PROMPT]
    generations = [generation(prompt, temperature=0) for prompt in prompts]
    finish(TreeSampler(network, 10_000, Drafter()), generations)
    for each in generations:
        expected = tiny_network().generate(torch.tensor([each.prompt]), max_new_tokens=12, do_sample=False)
        assert each.ids == expected[0, len(each.prompt) :].tolist()


@pytest.mark.parametrize("cache_tokens", [10_000, 90])
def test_batching_guessing_and_eviction_change_no_sample(network, cache_tokens):
    def conversations(sampler):
        prompts, replies = [PROMPT[: 20 + 8 * (index % 4)] for index in range(10)], []
        for turn in range(4):
            generations = [
                generation(prompt, index % 7 + turn, temperature=0.2) for index, prompt in enumerate(prompts)
            ]
            finish(sampler, generations)
            prompts = [[*each.prompt, *each.ids, 5, 6] for each in generations]
            replies += generations
        return replies

    ours = conversations(TreeSampler(network, cache_tokens, Drafter()))
    for mine, plain in zip(ours, conversations(PlainSampler(tiny_network())), strict=True):
        assert mine.ids == plain.ids
        assert mine.logprobs == pytest.approx(plain.logprobs, abs=1e-3)


def test_a_prompt_and_earlier_turns_are_computed_once(network):
    sampler, first = TreeSampler(network, 10_000), [generation(PROMPT, seed, 5) for seed in range(8)]
    for each in first:
        sampler.add(each)
    finish(sampler, [])
    assert sampler.computed_tokens <= 60 + 8 * 4
    sampler.computed_tokens = 0
    finish(sampler, [generation([*PROMPT, *first[0].ids, 5, 6], max_tokens=1)])
    assert sampler.computed_tokens == 3


def test_a_reply_seen_before_takes_few_passes(network):
    drafter = Drafter()
    passes = [
        finish(TreeSampler(network, 10_000, drafter), [generation(PROMPT, temperature=0)]) for _ in range(8)
    ]
    assert passes[-1] <= 2 < passes[0]


def test_draws_follow_the_tempered_nucleus_and_record_the_chance_before_top_p():
    logits = torch.tensor([[0.4, 0.3, 0.2, 0.1]]).log() * 2
    generations = [generation([1], seed, temperature=2.0, top_p=0.65) for seed in range(3000)]
    draw(logits, [0] * 3000, generations)
    counts = Counter(each.ids[0] for each in generations)
    assert set(counts) == {0, 1} and counts[0] / 3000 == pytest.approx(4 / 7, abs=0.03)
    assert {round(torch.tensor(each.logprobs[0]).exp().item(), 4) for each in generations} == {0.4, 0.3}


def episodes_of(model, count=6, **options):
    jobs = [Job(Task("Countdown-v0", options, seed=index % 2), "g", index) for index in range(count)]
    return run_episodes(jobs, ChatAgent(model, Sampling(0.8, 6)))


def test_concurrent_requests_share_forward_passes():
    model, passes = HFModel(tiny_network(), tiny_tokenizer()), []
    model.network.register_forward_hook(lambda *_: passes.append(1))
    episodes = episodes_of(model, 16, max_turns=2)
    assert all(episode.scored for episode in episodes)
    assert len(passes) <= 2 * 6


@pytest.mark.parametrize(
    "settings", [{}, {"family": "diffllama"}, {"family": "mistral", "sliding_window": 16}]
)
def test_recorded_logprobs_are_those_of_a_plain_forward_pass(settings):
    reference = tiny_network(**settings)
    for episode in episodes_of(HFModel(tiny_network(**settings), tiny_tokenizer()), max_turns=3):
        ids = []
        for turn in episode.turns:
            ids += turn.tokens.added + turn.tokens.sampled
            expected = plain_logprobs(reference, ids, 0.8)[-len(turn.tokens.sampled) :]
            assert turn.tokens.logprobs == pytest.approx(expected.tolist(), abs=1e-3)
        assert len(episode.turns) == 3


def test_a_full_context_is_an_overflow_and_broken_weights_are_an_error():
    [short] = episodes_of(HFModel(tiny_network(max_position_embeddings=120), tiny_tokenizer()), 1)
    assert short.ending is Ending.OVERFLOW
    model = HFModel(tiny_network(), tiny_tokenizer())
    model.network.lm_head.weight.data.fill_(torch.nan)
    assert all("not finite" in episode.error for episode in episodes_of(model))
