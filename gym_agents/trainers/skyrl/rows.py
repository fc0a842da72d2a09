"""The tasks of a run as the rows of SkyRL's dataset."""

import json
from typing import Any

from gym_agents.trainers.handover import job_to_text
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.skyrl.registration import ENV_CLASS


def rows_of(schedule: Schedule, model: str) -> list[dict[str, Any]]:
    """Give a row for each group."""
    recipe = schedule.recipe
    shared = {"model": model, "prompt": recipe.prompt.model_dump(), "max_tokens": recipe.max_tokens}
    return [
        {
            "prompt": [{"role": "user", "content": f"{job.task.env}, task {job.task.seed}"}],
            "env_class": ENV_CLASS,
            "data_source": job.task.env,
            ENV_CLASS: json.dumps({"job": job_to_text(job)} | shared),
        }
        for step in schedule.steps()
        for job in schedule.jobs(step)
    ]
