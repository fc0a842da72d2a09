"""The training loop: play episodes, turn them into rows, update, record."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from gym_agents.agents.chat import ChatAgent, DemonstratingAgent
from gym_agents.agents.protocol import Agent
from gym_agents.benchmarks.metrics import summarise
from gym_agents.benchmarks.report import write_report
from gym_agents.core.episode import Episode
from gym_agents.core.errors import InfrastructureError
from gym_agents.core.files import write_json
from gym_agents.core.progress import Progress
from gym_agents.models.hf.model import HFModel
from gym_agents.models.protocol import Sampling
from gym_agents.rollout.run_folder import MANIFEST, RUN_FORMAT, EpisodeLog, open_run, read_episodes
from gym_agents.rollout.runner import run_episodes
from gym_agents.trainers.advantages import group_episodes, grpo
from gym_agents.trainers.local.checkpoints import latest_checkpoint, restore_state, save_checkpoint
from gym_agents.trainers.local.policy import load_policy
from gym_agents.trainers.local.update import update
from gym_agents.trainers.metrics_log import MetricsLog
from gym_agents.trainers.recipe import Grpo, Recipe, Stage
from gym_agents.trainers.rows import Row, build_rows
from gym_agents.trainers.schedule import Step, jobs_of, step_of, steps_of


class LocalTrainer:
    def __init__(
        self, recipe: Recipe, folder: Path, settings: Mapping[str, Any], num_tasks: int | None
    ) -> None:
        self._recipe, self._folder, self._settings, self._num_tasks = recipe, folder, settings, num_tasks
        self._checkpoints = folder / "checkpoints"

    def run(self, *, progress: bool) -> list[dict[str, Any]]:
        """Train from the last checkpoint to the end, and return every step's metrics."""
        steps = list(steps_of(self._recipe))
        torch.manual_seed(self._recipe.seed)
        # A new run loads its model first, so that a model that fails to load leaves no folder behind.
        policy = None if (self._folder / MANIFEST).exists() else load_policy(self._recipe)
        with open_run(self._folder, self._settings, retry_errors=False) as log:
            saved_step, checkpoint = latest_checkpoint(self._checkpoints)
            metrics = MetricsLog(self._folder, keep_steps=saved_step)
            if saved_step < len(steps):
                policy = policy or load_policy(self._recipe, checkpoint)
                with Progress("training", len(steps), done=saved_step, enabled=progress) as bar:
                    self._train(policy, checkpoint, steps[saved_step:], log, metrics, bar)
            write_json(
                self._folder / "summary.json",
                {"format": RUN_FORMAT, "steps": len(steps), "last": metrics.rows[-1]},
            )
            last = (each for each in read_episodes(self._folder) if step_of(each.group) == len(steps))
            title = f"Training {self._recipe.model} on {self._recipe.env}"
            write_report(self._folder / "report.html", title, self._settings, [], metrics.rows, last)
        return metrics.rows

    def _train(
        self,
        policy: HFModel,
        checkpoint: Path | None,
        steps: Sequence[Step],
        log: EpisodeLog,
        metrics: MetricsLog,
        bar: Progress,
    ) -> None:
        # Episodes that finished after the last checkpoint are used again, not played again.
        unused = {
            each.id: each
            for each in read_episodes(self._folder)
            if each.scored and step_of(each.group) >= steps[0].number
        }
        policy.version = steps[0].number - 1
        optimiser = _optimiser(policy, steps[0].stage)
        if checkpoint:
            restore_state(checkpoint, policy, optimiser)
        for step in steps:
            started = time.perf_counter()
            if step.index == 0:
                optimiser = _optimiser(policy, step.stage)
            episodes = self._play(policy, step, log, unused)
            played = time.perf_counter()
            row = _describe(step, episodes) | self._learn(policy, optimiser, step, episodes)
            policy.version = step.number
            metrics.append(
                row | {"play_seconds": played - started, "update_seconds": time.perf_counter() - played}
            )
            if step.ends_stage:
                save_checkpoint(self._checkpoints, step.stage_name, policy, None)
            elif step.number % self._recipe.checkpoint_every == 0:
                save_checkpoint(self._checkpoints, f"step-{step.number:06}", policy, optimiser)
            bar.advance(_note(row))

    def _play(
        self, policy: HFModel, step: Step, log: EpisodeLog, unused: dict[str, Episode]
    ) -> list[Episode]:
        agent: Agent = DemonstratingAgent(policy.template, policy.context_length)
        if isinstance(step.stage, Grpo):
            agent = ChatAgent(policy, Sampling(step.stage.temperature, self._recipe.max_tokens))
        jobs = jobs_of(step, self._recipe, self._num_tasks)
        unplayed = [job for job in jobs if job.id not in unused]
        episodes = [unused.pop(job.id) for job in jobs if job.id in unused]

        def record(episode: Episode) -> None:
            log.append(episode)
            episodes.append(episode)

        run_episodes(unplayed, agent, concurrency=self._recipe.concurrency, on_episode=record)
        if len(episodes) < len(jobs) or not any(episode.scored for episode in episodes):
            cause = next(episode.error for episode in reversed(episodes) if episode.error)
            raise InfrastructureError(
                f"Training stopped at step {step.number}, since episodes keep failing: {cause}"
            )
        return episodes

    def _learn(
        self, policy: HFModel, optimiser: torch.optim.Optimizer, step: Step, episodes: list[Episode]
    ) -> dict[str, Any]:
        groups = _rows_by_group(step.stage, episodes)
        parts = min(step.stage.updates if isinstance(step.stage, Grpo) else 1, len(groups))
        optimiser.param_groups[0]["lr"] = step.learning_rate
        updates = [
            update(
                policy,
                optimiser,
                [row for rows in groups[part::parts] for row in rows],
                step.stage,
                self._recipe.micro_batch_tokens,
            )
            for part in range(parts)
        ]
        applied = [each for each in updates if each.applied]
        return {
            "trained_groups": len(groups),
            "trained_tokens": sum(sum(row.mask) for rows in groups for row in rows),
            "loss": sum(each.loss for each in applied) / len(applied) if applied else None,
            "grad_norm": max((each.grad_norm for each in applied), default=None),
            "logprob_gap": applied[0].logprob_gap if applied and isinstance(step.stage, Grpo) else None,
            "skipped_updates": len(updates) - len(applied),
        }


def _rows_by_group(stage: Stage, episodes: list[Episode]) -> list[list[Row]]:
    """Build the rows that carry a signal: all of a demonstration's, and those with an advantage otherwise."""
    groups = group_episodes(episodes)
    advantages = (
        grpo(groups)
        if isinstance(stage, Grpo)
        else [[[1.0] * len(each.turns) for each in group] for group in groups]
    )
    rows = [
        [
            row
            for episode, values in zip(group, by_episode, strict=True)
            for row in build_rows(episode, values)
            if any(row.advantages)
        ]
        for group, by_episode in zip(groups, advantages, strict=True)
    ]
    return [each for each in rows if each]


def _optimiser(policy: HFModel, stage: Stage) -> torch.optim.Optimizer:
    weights = [weight for weight in policy.network.parameters() if weight.requires_grad]
    return torch.optim.AdamW(weights, lr=stage.learning_rate, weight_decay=stage.weight_decay, fused=True)


def _describe(step: Step, episodes: list[Episode]) -> dict[str, Any]:
    summary = summarise(episodes)
    measured = ("episodes", "errors", "success_rate", "mean_reward", "mean_turns", "invalid_rate")
    labels = {"step": step.number, "stage": step.stage_name, "method": step.stage.method}
    return (
        labels | {name: getattr(summary, name) for name in measured} | {"learning_rate": step.learning_rate}
    )


def _note(row: Mapping[str, Any]) -> str:
    figure = (
        f"loss {row['loss'] or 0:.3f}"
        if row["method"] == "imitation"
        else f"success {row['success_rate']:.0%}"
    )
    warnings = [
        ", no signal" if not row["trained_groups"] else "",
        ", update skipped: gradient not finite" if row["skipped_updates"] else "",
        f", {row['errors']} episodes lost to errors" if row["errors"] else "",
    ]
    return f"{row['stage']}: {figure}{''.join(warnings)}"
