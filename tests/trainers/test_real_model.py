"""The few tests that run SmolLM2-135M-Instruct."""

import pytest
import torch

from gym_agents import Task, evaluate, train
from gym_agents.agents import ChatAgent
from gym_agents.models import Sampling
from gym_agents.rollout import Job, run_episodes
from gym_agents.trainers.local.policy import load_policy
from gym_agents.trainers.recipe import load_recipe
from gym_agents.trainers.rows import build_rows
from tests.support.envs import Sums
from tests.support.models import REAL_MODEL

pytestmark = [pytest.mark.long, pytest.mark.real_model]


def test_rows_logprobs_and_gradients_are_exact_on_a_tool_world(tiny_world):
    settings = {"env": "x", "model": REAL_MODEL, "stages": {"grpo": {"steps": 1, "learning_rate": 1}}}
    policies = []
    for prefix_tree in (True, False):
        torch.manual_seed(0)
        policies.append(load_policy(load_recipe(settings | {"prefix_tree": prefix_tree})))
        for name, weight in policies[-1].network.named_parameters():
            if "lora_B" in name:
                torch.nn.init.normal_(weight, std=0.003)
    tree = policies[0]
    jobs = [
        Job(Task("ToolWorld-v0", {"world": tiny_world, "max_turns": 2}), "g", attempt) for attempt in range(3)
    ]
    episodes = run_episodes(jobs, ChatAgent(tree, Sampling(1.0, 12)))
    rows = [row for episode in episodes for row in build_rows(episode, [1, 1])]
    assert tree.uses_tree and len(rows) == 3
    for episode, row in zip(episodes, rows, strict=True):
        first, second = episode.turns
        between = f"{first.reply}<|im_end|>\n<|im_start|>user\n{second.observation}<|im_end|>\n"
        between += "<|im_start|>assistant\n"
        assert between in tree.template.tokenizer.decode(row.ids)

    gradients = []
    for policy in policies:
        logprobs = policy.score(rows)
        assert logprobs.tolist() == pytest.approx(
            [each for row in rows for each in row.masked(row.logprobs)], abs=1e-3
        )
        logprobs.mean().backward()
        gradients.append(
            torch.cat([each.grad.flatten() for each in policy.network.parameters() if each.requires_grad])
        )
    assert gradients[1].abs().max() > 1e-2
    assert (gradients[0] - gradients[1]).abs().max() < 1e-4


class Terse(Sums):
    """The model gives a straight answer now and then, and otherwise starts to explain."""

    instructions = "Answer briefly."

    def generate(self, rng):
        return rng.randint(1, 9), rng.choice(["pens", "cups", "cats", "hats", "keys", "eggs", "maps", "toys"])

    def start(self):
        return "I have {} {}. How many do I have?".format(*self.task)

    def oracle(self):
        return f"You have {self.task[0]}"


def test_grpo_alone_teaches_the_real_model_on_held_out_tasks(tmp_path):
    env, stage = f"{__file__}:Terse", {"steps": 5, "tasks": 3, "group_size": 16, "learning_rate": 3e-4}
    result = train(
        {"env": env, "model": REAL_MODEL, "max_tokens": 4, "stages": {"grpo": stage}}, tmp_path / "train"
    )
    before, after = (
        evaluate(env, f"hf:{model}", tmp_path / name, tasks=12, attempts=8, max_tokens=4)
        for name, model in (("before", REAL_MODEL), ("after", result.checkpoint))
    )
    assert after.interval[0] > before.interval[1]
