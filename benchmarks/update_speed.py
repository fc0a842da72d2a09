"""One GRPO update of rollouts that share a prompt: a padded batch against the prefix tree.

Each rollout has 100 tokens of its own, of which 60 are trained. Both sides use the trainer's own update
with LoRA, apply the output layer only where a token is trained, and take the batch in one piece.
"""

from collections.abc import Callable

import torch
from timing import arguments, compare, text_ids

from gym_agents.trainers.local.policy import load_policy
from gym_agents.trainers.local.update import Objective, update
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.rows import Row
from gym_agents.trainers.settings import Loss
from gym_agents.trainers.stages import Reinforcement

STAGE = Reinforcement(steps=1, learning_rate=1e-6)
OWN_MASK = [True] * 30 + [False] * 40 + [True] * 30


def updater(model: str, prompt: int, rollouts: int, *, prefix_tree: bool) -> Callable[[], object]:
    policy = load_policy(Recipe(env="none", model=model, stages={"grpo": STAGE}, prefix_tree=prefix_tree))
    assert policy.uses_tree == prefix_tree
    tokenizer, mask = policy.template.tokenizer, [False] * prompt + OWN_MASK
    rows = []
    for index in range(rollouts):
        # A first token of its own keeps a rollout from sharing any more than the prompt.
        ids = [
            *text_ids(tokenizer, 0, prompt),
            100 + index,
            *text_ids(tokenizer, 1 + index, len(OWN_MASK) - 1),
        ]
        rows.append(Row(ids, mask, [(-1.0) ** index] * len(ids), [-3.0] * len(ids)))
    weights = [weight for weight in policy.network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, lr=STAGE.learning_rate, fused=True)
    return lambda: update(policy, optimiser, rows, Objective(Loss()), token_budget=1 << 30)


if __name__ == "__main__":
    given = arguments(__doc__)
    compare(
        {
            "padded batch": updater(given.model, given.prompt, given.rollouts, prefix_tree=False),
            "prefix tree": updater(given.model, given.prompt, given.rollouts, prefix_tree=True),
        },
        given.repeats,
    )
