"""verl's synchronous trainer, with our advantages, minibatches, benchmarks and records hooked in."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

import transfer_queue as tq
from verl.trainer.ppo.v1 import PPOTrainerSync
from verl.utils.metric import reduce_metrics

from gym_agents.core.hashing import derive_rng
from gym_agents.rollout.run_folder import EpisodeLog
from gym_agents.trainers.credit import minibatches
from gym_agents.trainers.handover import last_stage
from gym_agents.trainers.playing import play_groups, require_progress
from gym_agents.trainers.protocol import Assignment
from gym_agents.trainers.verl import queued
from gym_agents.trainers.verl.lessons import Lesson, Lessons, lessons_of
from gym_agents.trainers.verl.model import Cast, VerlModel
from gym_agents.trainers.watch.figures import describe_step
from gym_agents.trainers.watch.held_out import evaluate_held_out
from gym_agents.trainers.watch.monitor import Monitor

Metrics = dict[str, Any]


class _NoRows(Exception):
    """No episode of the step can be learnt from. It carries the batch of reports."""


class HookedTrainer(PPOTrainerSync):  # type: ignore[misc]
    def __init__(
        self,
        config: Any,
        assignment: Assignment,
        log: EpisodeLog,
        monitor: Monitor,
        rows_per_update: int | None,
    ) -> None:
        super().__init__(config)
        self._schedule, self._folder = assignment.schedule, assignment.folder
        self._recipe, self._steps = self._schedule.recipe, list(self._schedule.steps())
        self._stage_name, self._stage = last_stage(self._recipe)
        self._log, self._monitor, self._rows_per_update = log, monitor, rows_per_update
        self._row: Metrics = {}
        self._keys: dict[str, str] = {}
        self._lessons = Lessons(0)

    def on_init_end(self) -> None:
        super().on_init_end()
        self._cast = Cast(VerlModel(self.get_llm_client(), self._recipe, self.config), self._recipe)

    def _step_once(self, metrics: Metrics, timing_raw: Metrics, sample_batch_size: int) -> Any:
        try:
            return super()._step_once(metrics, timing_raw, sample_batch_size)
        except _NoRows as skipped:
            return skipped.args[0]

    def _balance_batch(self, batch: Any, metrics: Metrics) -> Any:
        """Take the reports out of the batch, and log their episodes."""
        step = self._steps[self.global_steps - 1]
        self._keys, episodes = queued.unpack(batch, self._stage.tasks)
        by_id = {episode.id: episode for episode in episodes}
        # A plan's chances come from its group's name, so it picks the same episodes here as in the worker.
        played = play_groups(
            self._schedule.jobs(step), self._stage, lambda jobs: [by_id[job.id] for job in jobs]
        )
        for episode in played.episodes:
            self._log.append(episode)
        require_progress(step.number, [], played.episodes)
        self._usable, self._lessons = played.usable, Lessons(0)
        self._row = describe_step(step, played) | {"skipped_updates": 0, "loss": None, "grad_norm": None}
        if not self._keys:
            raise _NoRows(batch)
        rows = list(self._keys.values())
        tq.kv_clear(keys=list(set(batch.keys) - set(rows)), partition_id=batch.partition_id)
        return super()._balance_batch(batch.select_keys(rows), metrics)

    def _get_required_batch_multiple(self, dp_size: int) -> int:
        """Have verl add enough blank rows for any minibatch to be shared out evenly."""
        self._ranks = dp_size
        return math.ceil((len(self._keys) + dp_size - 1) / dp_size) * dp_size

    def _compute_old_log_prob(self, batch: Any, metrics: Metrics) -> Any:
        return self._budgeted(super()._compute_old_log_prob(self._budgeted(batch), metrics))

    def _compute_advantage(self, batch: Any, metrics: Metrics) -> Any:
        values = {}
        if self._stage.critic:
            by_key = dict(zip(batch.keys, queued.read(batch, "values")["values"].unbind(), strict=True))
            values = {name: by_key[key].double().numpy() for name, key in self._keys.items()}
        decode = self._cast.model.template.decode
        self._lessons = lessons_of(self._usable, self._stage, self.global_steps - 1, decode, values)
        policy = self._by_key(self._lessons.policy)
        queued.write_numbers(batch, "advantages", policy)
        queued.write_numbers(batch, "returns", self._by_key(self._lessons.critic))
        queued.write_masks(batch, policy)
        if self._stage.loss.tis:
            metrics |= queued.write_importance_weights(batch, self.config.algorithm.rollout_correction)
        return batch

    def _update_critic(self, batch: Any, metrics: Metrics) -> Any:
        """A critic of turns is trained on fewer tokens than the policy, so it has masks of its own."""
        queued.write_masks(batch, self._by_key(self._lessons.critic))
        outputs = [
            self.critic_wg.train_mini_batch(each).get() for each in self._parts(batch, self._lessons.critic)
        ]
        queued.write_masks(batch, self._by_key(self._lessons.policy))
        self._report("critic", outputs, metrics)
        self._row["value_loss"] = metrics.get("critic/vf_loss")
        self._row["critic_warmup"] = self.global_steps <= getattr(self._stage.critic, "warmup", 0)
        return batch

    def _update_actor(self, batch: Any, metrics: Metrics) -> Any:
        outputs = [
            self.actor_rollout_wg.update_actor(each) for each in self._parts(batch, self._lessons.policy)
        ]
        self._report("actor", outputs, metrics)
        self._row |= {"loss": metrics.get("actor/pg_loss"), "grad_norm": metrics.get("actor/grad_norm")}
        return batch

    def _validate(self) -> Metrics:
        arguments = self._stage_name, self.global_steps, self._cast.agent, self._folder
        figures = self._row["held_out"] = evaluate_held_out(self._schedule, *arguments)
        names = ("episodes", "success_rate", "mean_reward")
        return {f"held_out/{env}/{name}": own[name] or 0 for env, own in figures.items() for name in names}

    def _compute_metrics(self, batch: Any, metrics: Metrics, timing_raw: Metrics, **position: int) -> None:
        if self._keys:
            super()._compute_metrics(batch, metrics, timing_raw, **position)
        lessons = self._lessons
        self._row["skipped_updates"] += not lessons.is_finite
        self._row |= {
            "groups": lessons.groups,
            "trained_groups": len(lessons.policy),
            "trained_tokens": sum(sum(each.mask) for group in lessons.policy for each in group),
            "play_seconds": timing_raw["gen"],
            "update_seconds": timing_raw["step"] - timing_raw["gen"],
        }
        metrics |= {f"gym/{name}": value for name, value in self._row.items() if type(value) in (int, float)}
        self._monitor.record(self._row)

    def _by_key(self, groups: list[list[Lesson]]) -> dict[str, Lesson]:
        return {self._keys[lesson.name]: lesson for group in groups for lesson in group}

    def _budgeted(self, batch: Any) -> Any:
        """verl fails on a row that is longer than a micro-batch."""
        longest = max(tag["seq_len"] for tag in batch.tags)
        batch.extra_info["max_token_len_per_gpu"] = max(self._recipe.micro_batch_tokens, longest)
        return batch

    def _parts(self, batch: Any, groups: list[list[Lesson]]) -> Iterator[Any]:
        """Give a batch for each optimiser step."""
        for lessons in self._minibatches(groups):
            part = queued.shared_out(batch, [self._keys[each.name] for each in lessons], self._ranks)
            part.extra_info |= {
                # Blank rows do not count in a mean over sequences.
                "global_batch_size": len(lessons),
                "mini_batch_size": len(part),
                "temperature": self._stage.temperature,
                "calculate_entropy": self._stage.loss.entropy > 0,
            }
            yield self._budgeted(part)

    def _minibatches(self, groups: list[list[Lesson]]) -> Iterator[list[Lesson]]:
        seed, size = self._recipe.seed, self._rows_per_update
        if size is None:
            yield from minibatches(groups, self._stage, seed, self.global_steps)
            return
        rows = [lesson for group in groups for lesson in group]
        for epoch in range(self._stage.epochs):
            derive_rng("rows", seed, self.global_steps, epoch).shuffle(rows)
            yield from (rows[start : start + size] for start in range(0, len(rows), size))

    def _report(self, owner: str, outputs: list[Any], metrics: Metrics) -> None:
        """verl skips an update whose gradient is not finite."""
        figures = defaultdict(list)
        for update in (reduce_metrics(dict(output["metrics"])) for output in outputs):
            is_applied = math.isfinite(update["grad_norm"])
            self._row["skipped_updates"] += not is_applied
            for name, value in update.items() if is_applied else ():
                figures[f"{owner}/{name.removeprefix(f'{owner}/')}"].append(float(value))
        metrics |= {name: fmean(values) for name, values in figures.items()}
