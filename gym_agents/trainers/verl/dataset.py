"""The Parquet dataset: a row for each group of each step, in the schedule's order."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from gym_agents.core.episode import Task
from gym_agents.core.files import atomic_file
from gym_agents.rollout.job import Job
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.verl.settings import AGENT


def write_dataset(path: Path, schedule: Schedule) -> None:
    jobs = [job for step in schedule.steps() for job in schedule.jobs(step)]
    with atomic_file(path) as file:
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(map(_row, range(len(jobs)), jobs))), file)


def job_of(row: Mapping[str, Any]) -> Job:
    stored = json.loads(row["extra_info"]["job"])
    return Job(Task(**stored.pop("task")), **stored)


def _row(index: int, job: Job) -> dict[str, Any]:
    """verl wants a prompt, and no model sees it. The job is JSON, since options differ between the rows."""
    stored = {"task": asdict(job.task), "group": job.group, "seed": job.seed, "players": dict(job.players)}
    return {
        "prompt": [{"role": "user", "content": job.group}],
        "agent_name": AGENT,
        "data_source": job.task.env,
        "reward_model": {"style": "rule", "ground_truth": ""},
        "extra_info": {"index": index, "job": json.dumps(stored, default=str)},
    }
