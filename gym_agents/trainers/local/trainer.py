"""The training loop: for each step, collect episodes, learn from them, record and save."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import torch

from gym_agents.core.errors import InputError
from gym_agents.rollout.job import step_of
from gym_agents.rollout.leftovers import Leftovers
from gym_agents.rollout.players import SHARED, policy_of
from gym_agents.rollout.run_folder import MANIFEST, open_run, read_episodes
from gym_agents.trainers.coaching.staff import Staff
from gym_agents.trainers.local.checkpoints import latest_checkpoint, restore_state, save_checkpoint
from gym_agents.trainers.local.collector import Collector
from gym_agents.trainers.local.learner import Learner, Updates
from gym_agents.trainers.local.players import Players, frozen_agent
from gym_agents.trainers.local.policy import verify_recipe
from gym_agents.trainers.local.served import ServedPolicies, require_servable
from gym_agents.trainers.protocol import Assignment
from gym_agents.trainers.schedule import Step
from gym_agents.trainers.stages import Reinforcement
from gym_agents.trainers.watch.figures import describe_step
from gym_agents.trainers.watch.held_out import evaluate_held_out, forget_after, is_due
from gym_agents.trainers.watch.monitor import Monitor


class LocalTrainer:
    def __init__(self, assignment: Assignment) -> None:
        self.schedule, self.folder = assignment.schedule, assignment.folder
        self.settings, self.stored = assignment.settings, assignment.stored
        self._checkpoints = self.folder / "checkpoints"
        recipe = self.schedule.recipe
        self._verify()
        for player in {each for name in recipe.stages for each in self.schedule.players(name)}:
            if policy_of(player) is None:
                frozen_agent(player, recipe)

    def _verify(self) -> None:
        recipe = self.schedule.recipe
        if recipe.trainer_options:
            raise InputError("trainer_options go to another library, and the local trainer uses none.")
        verify_recipe(recipe)
        require_servable(recipe)

    def dry_run(self) -> list[Path]:
        """No other library is given anything."""
        return []

    def run(self, *, progress: bool) -> list[dict[str, Any]]:
        """Train from the last checkpoint to the end, and return every step's metrics."""
        steps = list(self.schedule.steps())
        torch.manual_seed(self.schedule.recipe.seed)
        # A new run loads its model first, so that a model that fails to load leaves no folder behind.
        loaded = None if (self.folder / MANIFEST).exists() else self._load(None)
        with open_run(self.folder, self.settings, retry_errors=False) as log:
            saved, checkpoint = latest_checkpoint(self._checkpoints)
            forget_after(self.folder, saved)
            with Monitor(self.folder, self.settings, len(steps), saved, enabled=progress) as monitor:
                if saved < len(steps):
                    players, served = loaded or self._load(checkpoint)
                    later = (each for each in read_episodes(self.folder) if step_of(each.group) > saved)
                    collector = Collector(self.schedule, players, log, Leftovers(later), self.stored, served)
                    self._stages(steps, saved, collector, monitor)
        return monitor.rows

    def _load(self, checkpoint: Path | None) -> tuple[Players, ServedPolicies | None]:
        recipe = self.schedule.recipe
        players = Players(recipe, checkpoint, self.folder / "pool")
        shared = players.policies[SHARED]
        return players, ServedPolicies(recipe, shared, self.folder / ".served") if recipe.sampler else None

    def _stages(self, steps: Sequence[Step], saved: int, collector: Collector, monitor: Monitor) -> None:
        players, origin = collector.players, None
        for name in self.schedule.recipe.stages:
            own = [step for step in steps if step.stage_name == name]
            taken = [step for step in own if step.number <= saved]
            left = own[len(taken) :]
            checkpoint = latest_checkpoint(self._checkpoints)[1]
            players.admit(self.schedule.players(name), checkpoint)
            if left:
                players.set_version(left[0].number - 1)
                learner = Learner(self.schedule, name, players, origin, self.folder)
                if checkpoint and saved >= left[0].number - 1:
                    device = players.policies[SHARED].network.device
                    restore_state(checkpoint, device, learner.optimisers if taken else {})
                with closing(Staff(self.schedule, name, self.folder)) as staff:
                    self._recall(taken, staff, learner)
                    with closing(self._steps(left, staff, learner, collector, monitor)) as updates:
                        self._take(name, updates, learner, collector)
                del learner
            origin = self._checkpoints / name

    def _take(self, stage_name: str, updates: Updates[None], learner: Learner, collector: Collector) -> None:
        """Take a stage's optimiser steps. An adapter has its library take them."""
        figures = None
        with suppress(StopIteration):
            while True:
                figures = learner.take(updates.send(figures))

    def _steps(
        self, steps: Sequence[Step], staff: Staff, learner: Learner, collector: Collector, monitor: Monitor
    ) -> Updates[None]:
        recipe, players = self.schedule.recipe, collector.players
        if steps[0].number == 1 and recipe.evaluation:
            evaluate_held_out(self.schedule, steps[0].stage_name, 0, players.agent, self.folder)
        with closing(collector.batches(steps, staff)) as batches:
            for step in steps:
                started = time.perf_counter()
                played = next(batches)
                collected = time.perf_counter()
                earlier = [row for row in monitor.rows if row["stage"] == step.stage_name]
                learnt = yield from learner.learn(step, played.usable, earlier)
                row = describe_step(step, played) | learnt | played.figures
                row["play_seconds"] = collected - started
                row["update_seconds"] = time.perf_counter() - collected
                players.set_version(step.number)
                if is_due(recipe, step):
                    arguments = step.stage_name, step.number, players.agent, self.folder
                    row["held_out"] = evaluate_held_out(self.schedule, *arguments)
                monitor.record(row)
                if step.ends_stage or step.number % recipe.checkpoint_every == 0:
                    self._save(step, players, learner)

    def _save(self, step: Step, players: Players, learner: Learner) -> None:
        name = step.stage_name if step.ends_stage else f"step-{step.number:06}"
        optimisers = {} if step.ends_stage else learner.optimisers
        prompt = self.schedule.recipe.prompt
        save_checkpoint(self._checkpoints / name, step.number, players.policies, prompt, optimisers)
        # Not before: a run that resumed from the last checkpoint would meet the older snapshots again.
        if step.snapshots:
            players.forget_snapshots_before(step.snapshots[0])

    def _recall(self, taken: Sequence[Step], staff: Staff, learner: Learner) -> None:
        """Neither coaches nor a replay buffer are saved, since the log holds all that they were made from."""
        replays = taken and isinstance(taken[0].stage, Reinforcement) and taken[0].stage.replay
        if taken and (replays or staff.coaches):
            numbers = range(taken[0].number, taken[-1].number + 1)
            logged = Leftovers(each for each in read_episodes(self.folder) if step_of(each.group) in numbers)
            for step in taken:
                played = staff.play(step, logged.take)
                if replays:
                    learner.remember(step, played.usable)
