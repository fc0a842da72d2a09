"""A step's batch, which lies in verl's TransferQueue."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import torch
import transfer_queue as tq
from tensordict import TensorDict
from verl import DataProto
from verl.trainer.ppo.rollout_corr_helper import compute_rollout_correction_and_add_to_batch
from verl.workers.utils.padding import response_to_nested

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.trainers.verl.lessons import Lesson


def unpack(batch: Any, groups: int) -> tuple[dict[str, str], list[Episode]]:
    """Give each row's key by its name, and the episodes in the reports. A reported failure is raised."""
    extras = read(batch, "extra_fields")["extra_fields"] if batch.keys else []
    by_key = dict(zip(batch.keys, (getattr(each, "data", each) for each in extras), strict=True))
    reports = [each for each in by_key.values() if "row" not in each]
    for report in reports:
        if "failure" in report:
            raise (InputError if report["is_input"] else InfrastructureError)(report["failure"])
    if len(reports) < groups:
        raise InfrastructureError(f"verl lost {groups - len(reports)} of a step's groups. Its log says why.")
    episodes = [Episode.from_json(each) for report in reports for each in json.loads(report["episodes"])]
    return {each["row"]: key for key, each in by_key.items() if "row" in each}, episodes


def read(batch: Any, *fields: str) -> Any:
    return tq.kv_batch_get(keys=batch.keys, partition_id=batch.partition_id, select_fields=list(fields))


def write(batch: Any, keys: Sequence[str], **fields: Any) -> None:
    data = TensorDict(fields, batch_size=len(keys))
    tq.kv_batch_put(keys=list(keys), partition_id=batch.partition_id, fields=data)


def write_numbers(batch: Any, field: str, lessons: Mapping[str, Lesson]) -> None:
    """Rows with no lesson get zeros."""
    numbers = [
        lessons[key].numbers if key in lessons else [0.0] * tag["response_len"]
        for key, tag in zip(batch.keys, batch.tags, strict=True)
    ]
    write(batch, batch.keys, **{field: _nested(numbers, torch.float32)})


def write_masks(batch: Any, lessons: Mapping[str, Lesson]) -> None:
    if lessons:
        masks = _nested([lesson.mask for lesson in lessons.values()], torch.int64)
        write(batch, list(lessons), response_mask=masks, loss_mask=masks)


def write_importance_weights(batch: Any, correction: Any) -> dict[str, Any]:
    """Have verl weigh the gap between its sampler and its trainer, and give its figures."""
    data = read(batch, "response_mask", "rollout_log_probs", "old_log_probs")
    weighed, figures = compute_rollout_correction_and_add_to_batch(
        DataProto(batch=data.to_padded_tensor()), correction
    )
    weights = response_to_nested(weighed.batch["rollout_is_weights"], data["response_mask"])
    write(batch, batch.keys, rollout_is_weights=weights)
    return dict(figures)


def shared_out(batch: Any, keys: Sequence[str], ranks: int) -> Any:
    """Select rows, padded to an equal number for each rank and ordered so that each has a like load."""
    tags = dict(zip(batch.keys, batch.tags, strict=True))
    padding = [key for key, tag in tags.items() if tag.get("is_padding")]
    ordered = sorted([*keys, *padding[: -len(keys) % ranks]], key=lambda key: -tags[key]["seq_len"])
    chosen = [key for rank in range(ranks) for key in ordered[rank::ranks]]
    return tq.KVBatchMeta(keys=chosen, tags=[tags[key] for key in chosen], partition_id=batch.partition_id)


def _nested(rows: Sequence[Sequence[float]], dtype: torch.dtype) -> torch.Tensor:
    return torch.nested.as_nested_tensor(
        [torch.tensor(row, dtype=dtype) for row in rows], layout=torch.jagged
    )
