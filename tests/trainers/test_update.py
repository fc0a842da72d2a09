import pytest
import torch

from gym_agents import Task
from gym_agents.agents import ChatAgent
from gym_agents.models import Sampling
from gym_agents.rollout import Job, run_episodes
from gym_agents.trainers.local.policy import load_policy
from gym_agents.trainers.local.update import accumulate_gradients, micro_batches, update
from gym_agents.trainers.losses import clipped_loss
from gym_agents.trainers.recipe import Grpo, load_recipe
from gym_agents.trainers.rows import Row, build_rows

STAGE = Grpo(steps=1, learning_rate=1e-3, temperature=0.8)


def policy_of(model, **settings):
    torch.manual_seed(0)
    policy = load_policy(load_recipe({"env": "x", "model": model, "stages": {"grpo": STAGE}} | settings))
    for name, weight in policy.network.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.05)
    return policy


def sampled_rows(policy):
    jobs = [Job(Task("Countdown-v0", {"max_turns": 3}, seed=index % 2), "g", index) for index in range(6)]
    episodes = sorted(run_episodes(jobs, ChatAgent(policy, Sampling(0.8, 8))), key=lambda each: each.attempt)
    return [row for each in episodes for row in build_rows(each, [each.attempt - 2.0] * len(each.turns))]


def gradient(policy, rows, budget=10_000):
    policy.network.zero_grad()
    accumulate_gradients(policy, rows, STAGE, budget)
    return torch.cat(
        [weight.grad.flatten() for weight in policy.network.parameters() if weight.requires_grad]
    )


@pytest.mark.parametrize("lora", [{}, None], ids=["lora", "full"])
def test_sampler_logprobs_equal_the_trainers(tiny_model, lora):
    policy = policy_of(tiny_model, lora=lora)
    before = {name: weight.clone() for name, weight in policy.network.state_dict().items()}
    _, gap = accumulate_gradients(policy, sampled_rows(policy), STAGE, 10_000)
    assert gap < 1e-3
    assert all(torch.equal(weight, before[name]) for name, weight in policy.network.state_dict().items())


def test_the_sampler_sees_an_update_at_once(tiny_model):
    policy = policy_of(tiny_model)
    optimiser = torch.optim.AdamW(
        [each for each in policy.network.parameters() if each.requires_grad], lr=0.02
    )
    stale = sampled_rows(policy)
    update(policy, optimiser, stale, STAGE, 10_000)
    assert accumulate_gradients(policy, stale, STAGE, 10_000)[1] > 0.1
    assert accumulate_gradients(policy, sampled_rows(policy), STAGE, 10_000)[1] < 1e-3


@pytest.mark.parametrize("lora", [{}, None], ids=["lora", "full"])
@pytest.mark.parametrize(
    ("settings", "budget"),
    [
        ({}, 200),
        ({"prefix_tree": False}, 10_000),
        ({"prefix_tree": False}, 1),
        ({"gradient_checkpointing": True}, 10_000),
    ],
)
def test_memory_settings_do_not_change_the_gradient(tiny_model, lora, settings, budget):
    reference = policy_of(tiny_model, lora=lora)
    rows = sampled_rows(reference)
    expected = gradient(reference, rows)
    assert expected.abs().max() > 1e-2
    assert (
        gradient(policy_of(tiny_model, lora=lora, **settings), rows, budget) - expected
    ).abs().max() < 1e-4


def test_gradient_checkpointing_really_recomputes(tiny_model):
    policy, calls = policy_of(tiny_model, gradient_checkpointing=True), []
    rows = sampled_rows(policy)
    policy.network.get_base_model().model.layers[0].self_attn.register_forward_hook(
        lambda *_: calls.append(1)
    )
    gradient(policy, rows)
    assert len(calls) == 2


@pytest.mark.parametrize("lora", [{}, None], ids=["lora", "full"])
def test_bf16_follows_the_float32_gradient_and_trains_float32_weights(tiny_model, lora):
    policy = policy_of(tiny_model, lora=lora, bf16=True)
    rows = sampled_rows(policy)
    low, high = gradient(policy, rows), gradient(policy_of(tiny_model, lora=lora), rows)
    assert policy.uses_tree and low.dtype == torch.float32
    assert 0.98 < torch.cosine_similarity(low, high, dim=0) < 1


def test_micro_batches_count_a_shared_prefix_once():
    rows = [Row([1] * 50 + [index] * 10) for index in range(2, 10)]
    assert [len(batch) for batch in micro_batches(rows, 100, as_tree=True)] == [5, 3]
    assert [len(batch) for batch in micro_batches(rows, 200, as_tree=False)] == [3, 3, 2]


def test_the_clipped_loss_stops_pushing_beyond_the_bound():
    logprobs = torch.tensor([1.5, 1.5, 0.5, 1.0]).log().requires_grad_()
    losses = clipped_loss(logprobs, torch.zeros(4), torch.tensor([1.0, -1.0, -1.0, 2.0]), 0.2)
    losses.sum().backward()
    assert losses.tolist() == pytest.approx([-1.2, 1.5, 0.8, -2.0])
    assert logprobs.grad.tolist() == pytest.approx([0, 1.5, 0, -2.0])


def test_a_gradient_that_is_not_finite_leaves_the_weights_alone(tiny_model):
    policy = policy_of(tiny_model, lora=None)
    rows, weights = sampled_rows(policy), list(policy.network.parameters())
    before = [weight.clone() for weight in weights]
    weights[3].register_hook(lambda gradient: gradient * torch.nan)
    assert not update(policy, torch.optim.AdamW(weights), rows, STAGE, 10_000).applied
    assert all(map(torch.equal, weights, before))
