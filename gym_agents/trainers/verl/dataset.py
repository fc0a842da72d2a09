"""The Parquet dataset: a row for each group of each step, in the schedule's order."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gym_agents.rollout.job import Job
from gym_agents.trainers.handover import job_from_text, job_to_text, write_parquet
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.verl.settings import AGENT


def write_dataset(path: Path, schedule: Schedule) -> None:
    jobs = [job for step in schedule.steps() for job in schedule.jobs(step)]
    write_parquet(path, list(map(_row, range(len(jobs)), jobs)))


def job_of(row: Mapping[str, Any]) -> Job:
    return job_from_text(row["extra_info"]["job"])


def _row(index: int, job: Job) -> dict[str, Any]:
    """verl wants a prompt, and no model sees it."""
    return {
        "prompt": [{"role": "user", "content": job.group}],
        "agent_name": AGENT,
        "data_source": job.task.env,
        "reward_model": {"style": "rule", "ground_truth": ""},
        "extra_info": {"index": index, "job": job_to_text(job)},
    }
