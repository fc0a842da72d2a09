"""What `train` asks of a trainer, and how one refuses what it cannot honour."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import pydantic

from gym_agents.core.errors import InputError
from gym_agents.trainers.demonstrations import StoredRun
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.schedule import Schedule


@dataclass(frozen=True, slots=True)
class Assignment:
    """A checked recipe, and where its run goes."""

    schedule: Schedule
    folder: Path
    settings: Mapping[str, Any]
    """What `run.json` records, and a resumed run must repeat."""
    stored: Mapping[str, StoredRun]
    """By the stage that imitates it."""


class Trainer(Protocol):
    """Built from an `Assignment`. Building one refuses what cannot work, and fetches no weights."""

    def dry_run(self) -> list[Path]:
        """Write and check what the library would be given, and name those files."""

    def run(self, *, progress: bool) -> list[dict[str, Any]]:
        """Train from the last checkpoint to the end, and return every step's metrics."""


def refuse_the_rest(recipe: Recipe, honoured: Collection[str]) -> None:
    """Refuse any setting that is off its default, unless it or a section above it is in `honoured`.

    A stage's keys are named `stage.KEY`, as in `stage.loss.clip_high`. So a new setting is refused by every
    adapter until that adapter is taught it.
    """
    sections = [
        ("", "", recipe),
        *(("stage.", f"stages.{name}.", each) for name, each in recipe.stages.items()),
    ]
    for general, own, section in sections:
        for key in _set_keys(section, general, {"stages", *honoured}):
            raise InputError(
                f"The {recipe.trainer} trainer cannot honour {own}{key.removeprefix(general)}. "
                "Leave it out, or use `trainer: local`."
            )


def _set_keys(section: pydantic.BaseModel, prefix: str, honoured: Collection[str]) -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        value, key = getattr(section, name), prefix + name
        if key in honoured or value == field.get_default(call_default_factory=True):
            continue
        if isinstance(value, pydantic.BaseModel) and any(each.startswith(f"{key}.") for each in honoured):
            yield from _set_keys(value, f"{key}.", honoured)
        else:
            yield key
