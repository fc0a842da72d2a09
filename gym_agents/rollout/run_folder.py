"""The run folder, and the append-only log of its episodes."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError
from gym_agents.core.files import atomic_file, json_line, read_versioned
from gym_agents.core.outputs import claim_folder

RUN_FORMAT = 1
MANIFEST = "run.json"
EPISODES = "episodes.jsonl"


class EpisodeLog:
    """Appends an episode the moment that it finishes, so that a killed process loses none."""

    def __init__(self, file: IO[bytes], finished: set[str]) -> None:
        self._file = file
        self.finished = finished
        """The ids of the episodes that have a score."""

    def append(self, episode: Episode) -> None:
        self._file.write(json_line(episode.to_json()))
        self._file.flush()
        if episode.scored:
            self.finished.add(episode.id)


@contextmanager
def open_run(folder: Path, settings: Mapping[str, Any], *, retry_errors: bool = True) -> Iterator[EpisodeLog]:
    """Begin or resume a run. A torn last line is dropped, and so are errors that are to be tried again."""
    with claim_folder(folder, MANIFEST, RUN_FORMAT, settings):
        path = folder / EPISODES
        path.touch()
        finished, kept_bytes = set(), 0
        for line, episode in _lines(path):
            if episode.scored:
                finished.add(episode.id)
            kept_bytes += len(line) if episode.scored or not retry_errors else 0
        if kept_bytes != path.stat().st_size:
            with atomic_file(path) as file:
                file.writelines(line for line, episode in _lines(path) if episode.scored or not retry_errors)
        with path.open("ab") as file:
            yield EpisodeLog(file, finished)
            os.fsync(file.fileno())


def read_episodes(run: str | os.PathLike[str]) -> Iterator[Episode]:
    """Read a run's episodes one by one. The run may still be going on."""
    read_versioned(Path(run) / MANIFEST, RUN_FORMAT)
    return (episode for _, episode in _lines(Path(run) / EPISODES))


def _lines(path: Path) -> Iterator[tuple[bytes, Episode]]:
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                episode = Episode.from_json(json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                if not line.endswith(b"\n"):
                    return
                raise InputError(
                    f"{path}, line {number}: not an episode ({error}). Delete the line to play it again."
                ) from None
            yield line if line.endswith(b"\n") else line + b"\n", episode
