"""TRL's `GRPOTrainer`, fed with rows that are already played, masked and credited.

Its `rollout_func` must give one row for each prompt. An episode gives any number (a row for each seat and
context, and none after an error), so rows enter one hook later, as the inputs of a training step.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import datasets
import torch
from transformers import PrinterCallback
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer

from gym_agents.models.hf.model import HFModel
from gym_agents.trainers.local.learner import Update, Updates
from gym_agents.trainers.local.update import micro_batches
from gym_agents.trainers.losses import token_weights
from gym_agents.trainers.rows import Row

_FIGURES = {"loss": "loss", "grad_norm": "grad_norm", "kl": "kl", "clip_ratio/region_mean": "clip_fraction"}


class RowTrainer(GRPOTrainer):
    def __init__(self, config: GRPOConfig, policy: HFModel, optimiser: Any, token_budget: int) -> None:
        self._policy, self._budget = policy, token_budget
        # TRL would take the weights that a resumed run loaded as its reference. Rows bring the right one's.
        beta, config.beta = config.beta, 0.0
        with _plain_attention(policy):
            super().__init__(
                policy.network,
                reward_funcs=_already_paid,
                args=config,
                train_dataset=datasets.Dataset.from_dict(
                    {"prompt": [""] * config.per_device_train_batch_size}
                ),
                processing_class=policy.template.tokenizer,
                optimizers=(optimiser, None),
            )
        self.beta = config.beta = beta
        self.remove_callback(PrinterCallback)

    def take(self, updates: Updates[None]) -> None:
        """Run TRL's training loop, with an optimiser step for each update."""
        self._updates = updates
        if self._advance(None):
            self.train()

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any) -> torch.Tensor:  # type: ignore[override]
        """Accumulate over micro-batches. TRL averages within each, so each is scaled by its share."""
        rows, objective = self._due.rows, self._due.objective
        assert objective.loss is not None
        lengths, constant = [sum(row.mask) for row in rows], objective.loss.length or objective.max_tokens
        weights = token_weights(lengths, objective.loss.aggregation, constant)
        shares = {id(row): n * weight for row, n, weight in zip(rows, lengths, weights, strict=True)}
        total = torch.zeros((), device=self.args.device)
        with _plain_attention(self._policy):
            for batch in micro_batches(rows, self._budget, as_tree=False):
                tensors = inputs_of(batch, self._tokenizer.pad_token_id, int(self.pad_to_multiple_of or 1))
                inputs = tensors | {"share": sum(shares[id(row)] for row in batch)}
                total += super().training_step(model, inputs, None)  # type: ignore[no-untyped-call]
        gradients = [weight.grad for weight in model.parameters() if weight.grad is not None]
        self._is_finite = bool((total + torch.nn.utils.get_total_norm(gradients)).isfinite())
        if not self._is_finite:
            model.zero_grad()
        return total

    def _prepare_inputs(self, inputs: dict[str, Any]) -> Any:
        return self._prepare_input(inputs)

    def _compute_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        return super()._compute_loss(model, inputs) * inputs["share"]  # type: ignore[no-untyped-call]

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        """TRL logs after each optimiser step, which is when the run may go on to the next."""
        super().log(logs, start_time)
        if "grad_norm" in logs:
            figures = {ours: logs[theirs] for theirs, ours in _FIGURES.items() if theirs in logs}
            self.control.should_training_stop = not self._advance(figures if self._is_finite else None)

    def _advance(self, figures: dict[str, float] | None) -> bool:
        try:
            self._due: Update = self._updates.send(figures)
        except StopIteration:
            return False
        return True


def inputs_of(rows: Sequence[Row], pad_id: int, multiple: int = 1) -> dict[str, torch.Tensor]:
    """Lay rows out as TRL's loss reads them.

    All prompts end where the first reply begins, so that padding is on the right and moves no position.
    """
    start = min(row.mask.index(True) for row in rows)
    width = -(-max(len(row.ids) for row in rows) // multiple) * multiple

    def padded(values: Iterator[Sequence[float]], filler: float = 0) -> torch.Tensor:
        return torch.tensor([[*each, *[filler] * (width - len(each))] for each in values])

    ids, present = padded((row.ids for row in rows), pad_id), padded([1] * len(row.ids) for row in rows)
    trained = padded(row.mask for row in rows).bool()

    def spread(values: Iterator[Sequence[float]]) -> torch.Tensor:
        flat = torch.tensor([value for each in values for value in each], dtype=torch.float32)
        return torch.zeros(trained.shape).masked_scatter(trained, flat)[:, start:]

    inputs = {
        "prompt_ids": ids[:, :start],
        "prompt_mask": present[:, :start],
        "completion_ids": ids[:, start:],
        "completion_mask": present[:, start:],
        "tool_mask": trained[:, start:].long(),
        "advantages": spread(row.masked(row.advantages) for row in rows),
        "sampling_per_token_logps": spread(row.masked(row.logprobs) for row in rows),
        "old_per_token_logps": spread(row.old or row.masked(row.logprobs) for row in rows),
        "num_items_in_batch": trained.sum(),
    }
    if rows[0].reference:
        inputs["ref_per_token_logps"] = spread(row.reference or [] for row in rows)
    return inputs


def _already_paid(**_: Any) -> list[float | None]:
    """TRL demands a reward function."""
    raise AssertionError("Rows come with their advantages, so TRL has nothing to score.")


@contextmanager
def _plain_attention(policy: HFModel) -> Iterator[None]:
    """Our sampler runs prefix trees, and TRL runs padded batches."""
    network = policy.network
    own = network.config._attn_implementation
    if policy.uses_tree:
        network.set_attn_implementation(network.get_correct_attn_implementation(None))
    try:
        yield
    finally:
        if policy.uses_tree:
            network.set_attn_implementation(own)
