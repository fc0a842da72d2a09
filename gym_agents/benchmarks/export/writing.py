"""Writes a run in the formats that other tools read."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from gym_agents.benchmarks.export.chat import chat_records, prompt_from
from gym_agents.benchmarks.export.tables import (
    COLUMNS,
    encodable,
    episode_rows,
    turn_rows,
    write_csv,
    write_parquet,
)
from gym_agents.benchmarks.folders import Folder, require_free
from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError, require_choice, require_count, require_extra, unknown_name
from gym_agents.core.files import atomic_file, json_line
from gym_agents.core.seating import role_of
from gym_agents.rollout.players import learns, policy_of
from gym_agents.rollout.run_folder import MANIFEST, read_episodes

FORMATS = {
    "chat": "chat.jsonl",
    "openai": "openai.jsonl",
    "parquet": "{rows}.parquet",
    "csv": "{rows}.csv",
    "swe-bench": "predictions.jsonl",
}
"""Each with the name of its file."""

_CHATS, _TABLES = ("chat", "openai"), ("parquet", "csv")
# JSON allows these bare, and `str.splitlines` breaks a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@dataclass(slots=True)
class Export:
    out: str
    records: int = 0
    errors: int = 0
    """The episodes that were left out because they were lost to errors. A table keeps them."""
    held_out: int = 0
    """The conversations that may be of held-out tasks. A model tuned on them cannot be tested on those."""


def export(
    run: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    format: str | None = None,
    keep: str | None = None,
    seats: str | Sequence[str] = (),
    attempt: int | None = None,
    rows: str | None = None,
) -> Export:
    """Write a run, suite or tournament to one file, by default in its folder. The run may be going on.

    `format` is by default `chat`, unless `out` ends in `.csv` or `.parquet`. `keep` is `success`, the default
    for conversations, or `all`. `seats` names seats or roles. A table's `rows` are `episodes` or `turns`.
    """
    if format is None:
        suffix = Path(out or "").suffix.lower()[1:]
        format = suffix if suffix in _TABLES else "chat"
    _require_settings(format, keep, attempt, rows, bool(seats))
    folder, rows = Folder.at(run), rows or "episodes"
    path = folder.path / FORMATS[format].format(rows=rows) if out is None else Path(out).expanduser()
    require_free(path, folder)
    only_successes = keep == "success" if keep else format in _CHATS
    attempt = 0 if attempt is None and format == "swe-bench" else attempt
    named = [seats] if isinstance(seats, str) else seats
    job = _Job(folder, format, rows, only_successes, named, attempt, Export(str(path)))
    try:
        with atomic_file(path) as file:
            job.write(file)
    except PermissionError:
        raise InputError(f"{path} cannot be written. Name another file with --out.") from None
    return job.done


def _require_settings(
    format: str, keep: str | None, attempt: int | None, rows: str | None, seats: bool
) -> None:
    require_choice("format", format, FORMATS)
    if keep is not None:
        require_choice("value of keep", keep, ("success", "all"))
    if rows is not None:
        require_choice("kind of row", rows, COLUMNS)
    if rows and format not in _TABLES:
        raise InputError(f"rows goes with csv and parquet, not with {format}.")
    if format == "swe-bench" and (keep or seats):
        raise InputError("Predictions hold every task's patch, so they take neither keep nor a seat.")
    require_count("attempt", 0 if attempt is None else attempt, 0)
    if format == "parquet":
        require_extra("parquet", "pyarrow")


@dataclass(slots=True)
class _Job:
    folder: Folder
    format: str
    rows: str
    only_successes: bool
    seats: Sequence[str]
    attempt: int | None
    done: Export
    _known_seats: set[str] = field(default_factory=set)

    def write(self, file: IO[bytes]) -> None:
        if self.format in _TABLES:
            (write_csv if self.format == "csv" else write_parquet)(file, self._records(), COLUMNS[self.rows])
        elif self.format == "swe-bench":
            file.writelines(map(json_line, self._records()))
        else:
            lines = (encodable(json.dumps(each, ensure_ascii=False)) for each in self._records())
            file.writelines(line.translate(_LINE_BREAKS).encode() + b"\n" for line in lines)
        for name in self.seats if self._known_seats else ():
            if not any(name in (seat, role_of(seat)) for seat in self._known_seats):
                raise InputError(unknown_name("seat", name, self._known_seats))
        if not self.done.records:
            which = "" if self.attempt is None else f" with attempt {self.attempt}"
            if self.only_successes:
                raise InputError(
                    f"{self.folder.path} has no success{which}. `--keep all` takes failures too."
                )
            which += " that holds a valid move" if self.format in _CHATS else ""
            raise InputError(f"{self.folder.path} has no scored episode{which}.")

    def _records(self) -> Iterator[dict[str, Any]]:
        # A training run's held-out benchmarks are not part of it. Each can be exported by its own folder.
        runs = {".": self.folder} if self.folder.kind == "train" else self.folder.runs()
        for name, run in runs.items():
            for episode in read_episodes(run.path):
                if self.attempt in (None, episode.attempt):
                    self._known_seats.update(episode.seats)
                    for record in self._records_of(name, run, episode):
                        self.done.records += 1
                        yield record

    def _records_of(self, name: str, run: Folder, episode: Episode) -> Iterator[dict[str, Any]]:
        chosen = [seat for seat in episode.seats if {seat, role_of(seat)} & {*self.seats}]
        if self.format in _TABLES:
            solved = episode.scored and all(episode.seats[seat].success for seat in chosen or episode.leads)
            if solved or not self.only_successes:
                default = episode.seats if self.rows == "turns" else episode.leads
                rows_of = turn_rows if self.rows == "turns" else episode_rows
                yield from rows_of(name, episode, chosen if self.seats else default)
        elif not episode.scored:
            self.done.errors += 1
        elif self.format == "swe-bench":
            yield _prediction(run, episode)
        elif episode.changed_seat is None:
            learners = [seat for seat, each in episode.seats.items() if learns(each.player)]
            for seat in chosen if self.seats else learners or episode.leads:
                yield from self._conversations(run, episode, seat)

    def _conversations(self, run: Folder, episode: Episode, name: str) -> Iterator[dict[str, Any]]:
        seat, turns = episode.seats[name], [turn for turn in episode.turns if turn.seat == name]
        if self.only_successes and not (episode.success if seat.supporting else seat.success):
            return
        prompt = prompt_from(_recorded_prompt(run, name, seat.player))
        for record in chat_records(seat, turns, prompt, arguments_as_text=self.format == "openai"):
            self.done.held_out += episode.task.split != "train"
            yield record


def _recorded_prompt(run: Folder, seat: str, player: str) -> Any:
    """A recipe's prompt is that of its policies, in training and in its held-out benchmarks."""
    agent = run.settings.get("seats", {}).get(seat) or run.settings.get("agent") or {}
    if policy_of(agent.get("name", player)) is None:
        return agent.get("prompt")
    training = run.path.resolve().parent.parent
    if run.kind == "eval" and (training / MANIFEST).exists():
        run = Folder.at(training)
    return run.settings.get("prompt")


def _prediction(run: Folder, episode: Episode) -> dict[str, Any]:
    made = next((seat.artifacts for seat in episode.seats.values() if seat.artifacts), {})
    if not {"instance_id", "patch"} <= made.keys():
        raise InputError(f"{run.path} holds no patches. Export a run of SWE-v0 in its fix mode.")
    name = run.settings.get("agent", {}).get("name", "unknown")
    return {"instance_id": made["instance_id"], "model_name_or_path": name, "model_patch": made["patch"]}
