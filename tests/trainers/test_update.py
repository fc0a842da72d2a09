import random
import typing

import pytest
import torch

from gym_agents import Task
from gym_agents.agents import ChatAgent
from gym_agents.models import Sampling
from gym_agents.rollout import Job, run_episodes
from gym_agents.trainers.local.policy import load_policy
from gym_agents.trainers.local.update import Objective, accumulate_gradients, micro_batches, update
from gym_agents.trainers.losses import Known, policy_loss, token_weights
from gym_agents.trainers.recipe import load_recipe
from gym_agents.trainers.rows import Row, build_rows
from gym_agents.trainers.settings import Aggregation, Loss

STAGES = {"grpo": {"steps": 1, "learning_rate": 1e-3}}
CLIPPED = Objective(Loss(), temperature=0.8)


def policy_of(model, **settings):
    torch.manual_seed(0)
    policy = load_policy(load_recipe({"env": "x", "model": model, "stages": STAGES} | settings))
    for name, weight in policy.network.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.05)
    return policy


def sampled_rows(policy):
    jobs = [Job(Task("Countdown-v0", {"max_turns": 3}, seed=index % 2), "g", index) for index in range(6)]
    episodes = sorted(run_episodes(jobs, ChatAgent(policy, Sampling(0.8, 8))), key=lambda each: each.attempt)
    return [row for each in episodes for row in build_rows(each, [each.attempt - 2.0] * len(each.turns))]


def gradient(policy, rows, budget=10_000, objective=CLIPPED):
    policy.network.zero_grad()
    accumulate_gradients(policy, rows, objective, budget)
    return torch.cat(
        [weight.grad.flatten() for weight in policy.network.parameters() if weight.requires_grad]
    )


@pytest.mark.parametrize("lora", [{}, None], ids=["lora", "full"])
def test_sampler_logprobs_equal_the_trainers(tiny_model, lora):
    policy = policy_of(tiny_model, lora=lora)
    before = {name: weight.clone() for name, weight in policy.network.state_dict().items()}
    gap = accumulate_gradients(policy, sampled_rows(policy), CLIPPED, 10_000)["logprob_gap"]
    assert gap < 1e-3
    assert all(torch.equal(weight, before[name]) for name, weight in policy.network.state_dict().items())


def test_the_sampler_sees_an_update_at_once(tiny_model):
    policy = policy_of(tiny_model)
    optimiser = torch.optim.AdamW(
        [each for each in policy.network.parameters() if each.requires_grad], lr=0.02
    )
    stale = sampled_rows(policy)
    update(policy, optimiser, stale, CLIPPED, 10_000)
    assert accumulate_gradients(policy, stale, CLIPPED, 10_000)["logprob_gap"] > 0.1
    assert accumulate_gradients(policy, sampled_rows(policy), CLIPPED, 10_000)["logprob_gap"] < 1e-3


@pytest.mark.long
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


@pytest.mark.long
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


def known(advantages, **fields):
    zeros = torch.zeros(len(advantages))
    return Known(torch.tensor(advantages), zeros + 1, zeros.long(), zeros, zeros, **fields)


def test_the_clipped_loss_stops_pushing_beyond_its_bounds():
    logprobs = torch.tensor([1.5, 1.5, 0.5, 1.0, 4.0, 1.25]).log().requires_grad_()
    total, _ = policy_loss(logprobs, None, known([1.0, -1, -1, 2, -1, 1]), Loss(clip_high=0.28), 1)
    total.backward()
    assert total.item() == pytest.approx(-1.28 + 1.5 + 0.8 - 2 + 3 - 1.25)
    assert logprobs.grad.tolist() == pytest.approx([0, 1.5, 0, -2.0, 0, -1.25])


def test_the_corridor_pushes_entropy_back_in_and_the_bonus_pushes_it_up():
    entropy = torch.tensor([0.1, 1.0, 3.0], requires_grad=True)
    loss = Loss(entropy=0.5, corridor={"low": 0.5, "high": 2, "weight": 3})
    policy_loss(torch.zeros(3), entropy, known([0.0] * 3, usual_entropy=torch.ones(3)), loss, 0)[0].backward()
    assert entropy.grad.tolist() == pytest.approx([-0.5 - 1.5, -0.5, -0.5 + 1.5])


def test_the_kl_term_pulls_towards_the_reference():
    logprobs = torch.zeros(2, requires_grad=True)
    reference = torch.tensor([2.0, 0.5]).log()
    policy_loss(logprobs, None, known([0.0, 0.0], reference=reference), Loss(kl={"weight": 0.1}), 1)[
        0
    ].backward()
    # k3 has the slope 1 - p_ref / p.
    assert logprobs.grad.tolist() == pytest.approx([-0.1, 0.05])


def test_dr_grpos_mode_divides_by_rows_and_a_constant():
    assert token_weights([2, 5], "seq-mean-token-sum-norm", 8) == [1 / 16, 1 / 16]


@pytest.mark.long
@pytest.mark.parametrize("aggregation", typing.get_args(Aggregation))
@pytest.mark.parametrize(
    "terms",
    [
        {"ratio": "sequence", "sequence": "turn", "kl": {"weight": 0.5}},
        {"tis": {"level": "sequence"}, "entropy": 0.1, "corridor": {"low": 0.9, "high": 1.0}},
    ],
    ids=["gspo", "epo"],
)
def test_no_loss_has_a_gradient_that_depends_on_the_micro_batch(tiny_model, aggregation, terms):
    policy, rng = policy_of(tiny_model), random.Random(0)
    rows = sampled_rows(policy)
    for row in rows:
        row.old, row.reference = (
            [each + rng.gauss(0, 0.2) for each in row.masked(row.logprobs)] for _ in "ab"
        )
        del row.mask[len(row.mask) - rng.randrange(4) :]
        row.mask += [False] * (len(row.ids) - len(row.mask))
        del row.old[sum(row.mask) :], row.reference[sum(row.mask) :]
    objective = Objective(Loss(aggregation=aggregation, **terms), 0.8, 8, 3, dict.fromkeys(range(3), 5.0))
    whole, parts = (gradient(policy, rows, budget, objective) for budget in (10_000, 1))
    assert whole.norm() > 1e-2 and (whole - parts).norm() < 1e-4 * whole.norm()


def test_a_gradient_that_is_not_finite_leaves_the_weights_alone(tiny_model):
    policy = policy_of(tiny_model, lora=None)
    rows, weights = sampled_rows(policy), list(policy.network.parameters())
    before = [weight.clone() for weight in weights]
    weights[3].register_hook(lambda gradient: gradient * torch.nan)
    assert not update(policy, torch.optim.AdamW(weights), rows, CLIPPED, 10_000)
    assert all(map(torch.equal, weights, before))
