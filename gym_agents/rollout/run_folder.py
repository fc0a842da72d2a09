"""The run folder, and the append-only log of its episodes."""

import io
import json
import mmap
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError
from gym_agents.core.files import atomic_file, json_line, read_versioned, unwritable
from gym_agents.core.outputs import claim_folder
from gym_agents.rollout.episode_ids import EpisodeIds

RUN_FORMAT = 1
MANIFEST = "run.json"
EPISODES = "episodes.jsonl"
METRICS = "metrics.jsonl"

_MANIFESTS = (MANIFEST, "suite.json", "tournament.json")
_DERIVED = ("summary.json", "standings.json", "report.html")
_NOT_AN_EPISODE = (ValueError, LookupError, TypeError, AttributeError)


class EpisodeLog:
    """Appends an episode the moment that it finishes, so that a killed process loses none."""

    def __init__(self, file: io.FileIO, finished: EpisodeIds) -> None:
        self._file = file
        self.finished = finished
        """The ids of the episodes that have a score."""

    def append(self, episode: Episode) -> None:
        """A line that does not fit is taken back, or the next one would be joined to its stump."""
        line, written = json_line(episode.to_json()), 0
        try:
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            self._file.truncate(os.fstat(self._file.fileno()).st_size - written)
            advice = "The episodes in it are kept, and the same command resumes."
            raise unwritable(self._file.name, error, advice) from None
        if episode.scored:
            self.finished.add(episode.id)


@contextmanager
def open_run(folder: Path, settings: Mapping[str, Any], *, retry_errors: bool = True) -> Iterator[EpisodeLog]:
    """Begin or resume a run. A torn last line is dropped, and so are errors that are to be tried again."""
    with claim_folder(folder, MANIFEST, RUN_FORMAT, settings, leftovers_of):
        path = folder / EPISODES
        finished, has_errors = EpisodeIds(), False
        for _, episode in _lines(path):
            has_errors |= not episode.scored
            if episode.scored:
                finished.add(episode.id)
        if has_errors and retry_errors:
            with atomic_file(path) as copy:
                copy.writelines(line for line, episode in _lines(path) if episode.scored)
        with path.open("ab", buffering=0) as file:
            _mend_end(path, file)
            try:
                yield EpisodeLog(file, finished)
            finally:
                os.fsync(file.fileno())


def leftovers_of(folder: Path) -> list[Path] | None:
    """Give the files of a run, suite or tournament that got no further than errors, and else `None`."""
    order, found = [*_DERIVED, EPISODES, METRICS, *_MANIFESTS], []
    for path in filter(Path.is_file, folder.rglob("*")):
        if path.name == EPISODES:
            is_work = any(episode.scored for _, episode in _lines(path))
        elif path.name in _DERIVED:
            # Without its log, a report is all that is left of a run.
            is_work = not any(path.parent.rglob(EPISODES))
        else:
            is_work = path.name not in _MANIFESTS and path.stat().st_size > 0
        if is_work:
            return None
        found += [path] if path.name in order else []
    return sorted(found, key=lambda path: order.index(path.name))


def _mend_end(path: Path, file: io.FileIO) -> None:
    """Finish or drop a last line that has no end. It is done in place, since the disk may be full."""
    if not path.stat().st_size:
        return
    with path.open("rb") as reader, mmap.mmap(reader.fileno(), 0, access=mmap.ACCESS_READ) as content:
        whole = content.rfind(b"\n") + 1
        rest = content[whole:]
    if not rest:
        return
    try:
        Episode.from_json(json.loads(rest))
    except _NOT_AN_EPISODE:
        file.truncate(whole)
    else:
        file.write(b"\n")


def read_episodes(run: str | os.PathLike[str]) -> Iterator[Episode]:
    """Read a run's episodes one by one. The run may still be going on."""
    folder = Path(run).expanduser()
    read_versioned(folder / MANIFEST, RUN_FORMAT)
    return (episode for _, episode in _lines(folder / EPISODES))


def _lines(path: Path) -> Iterator[tuple[bytes, Episode]]:
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                episode = Episode.from_json(json.loads(line))
            except _NOT_AN_EPISODE as error:
                if not line.endswith(b"\n"):
                    return
                raise InputError(
                    f"{path}, line {number}: not an episode ({error}). Delete the line to play it again."
                ) from None
            yield line if line.endswith(b"\n") else line + b"\n", episode


def read_settings(manifest: Path, newest: int = RUN_FORMAT) -> dict[str, Any]:
    """Give the settings that a folder was begun with, from its `run.json` or the like."""
    settings = read_versioned(manifest, newest).get("settings")
    if not isinstance(settings, dict):
        raise InputError(f"{manifest} has no settings.")
    return settings
