"""Packs episodes into a page. Stored lines are compressed as they are, and only the browser parses them.

That keeps a report cheap to write, and no character of an episode is ever part of the page's markup.
"""

import base64
import itertools
import json
import math
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from gym_agents.benchmarks.folders import OUTCOMES
from gym_agents.core.errors import require_choice, require_count

MOST_EPISODES = 20_000
MOST_BYTES = 300_000_000
"""Of stored text, before compression. A browser holds up to twice as much."""

_PACK_BYTES = 2**19
# Inside a JSON string every quotation mark is escaped, so no text can look like this.
_TOKEN_IDS = re.compile(rb'"tokens": ?\{"added": ?\[[^{}]*\}')


@dataclass(frozen=True, slots=True)
class Selection:
    """Which episodes of each run a page holds."""

    outcome: str | None = None
    search: str | None = None
    skip: int = 0
    limit: int = MOST_EPISODES

    def __post_init__(self) -> None:
        if self.outcome is not None:
            require_choice("outcome", self.outcome, OUTCOMES)
        require_count("skip", self.skip, 0)
        require_count("limit", self.limit)

    def takes(self, line: bytes) -> bool:
        if not (self.outcome or self.search):
            return True
        episode = json.loads(line)
        if self.outcome and _outcome(episode) != self.outcome:
            return False
        wanted = (self.search or "").lower()
        return any(wanted in text.lower() for text in _texts(episode))

    def __str__(self) -> str:
        parts = [
            self.outcome and f"outcome {self.outcome}",
            self.search and f"text {self.search!r}",
            self.skip and f"skipping {self.skip:,} of each run",
        ]
        return ", ".join(part for part in parts if part)


@dataclass(frozen=True, slots=True)
class Source:
    label: str
    lines: Callable[[], Iterable[bytes]]
    latest: bool = False
    """Where not all fit, the last are kept."""


@dataclass(slots=True)
class Packing:
    """Iterating gives each pack with the number of its source. The counts are known after that."""

    sources: Sequence[Source]
    selection: Selection
    held: int = field(default=0, init=False)
    matched: int = field(default=0, init=False)
    _bytes: int = field(default=0, init=False)

    def __iter__(self) -> Iterator[tuple[int, str]]:
        for number, source in enumerate(self.sources):
            # The sources that are left share the room that is left.
            left = len(self.sources) - number
            count = math.ceil((self.selection.limit - self.held) / left)
            room = (MOST_BYTES - self._bytes) // left
            lines = self._last(source, count, room) if source.latest else self._first(source, count, room)
            pack, size = [], 0
            for line in lines:
                pack.append(line)
                size += len(line)
                if size >= _PACK_BYTES:
                    yield number, self._packed(pack)
                    pack, size = [], 0
            if pack:
                yield number, self._packed(pack)

    def _matching(self, source: Source) -> Iterator[bytes]:
        for line in filter(self.selection.takes, source.lines()):
            self.matched += 1
            yield line

    def _first(self, source: Source, count: int, size: int, skip: int | None = None) -> Iterator[bytes]:
        matching = self._matching(source)
        start = self.selection.skip if skip is None else skip
        for line in itertools.islice(matching, start, start + count):
            line = _without_ids(line)
            size -= len(line)
            if size < 0:
                break
            yield line
        deque(matching, maxlen=0)

    def _last(self, source: Source, count: int, size: int) -> Iterator[bytes]:
        """A first pass finds where to begin, so that no episode waits in memory."""
        sizes, total = deque[int](maxlen=count + self.selection.skip), 0
        for line in filter(self.selection.takes, source.lines()):
            sizes.append(len(_without_ids(line)))
            total += 1
        from_the_end = itertools.accumulate(itertools.islice(reversed(sizes), self.selection.skip, None))
        fitting = sum(needed <= size for needed in from_the_end)
        return self._first(source, fitting, size, max(total - self.selection.skip - fitting, 0))

    def _packed(self, lines: list[bytes]) -> str:
        text = b"".join(lines)
        self.held += len(lines)
        self._bytes += len(text)
        return base64.b64encode(zlib.compress(text, 1)).decode("ascii")


def _without_ids(line: bytes) -> bytes:
    return _TOKEN_IDS.sub(b'"tokens":null', line) if b'"added"' in line else line


def _outcome(episode: dict[str, Any]) -> str:
    """Go by what the line states, as the page's script does."""
    if episode["ending"] == "error":
        return "error"
    leads = (seat for seat in episode["seats"].values() if not seat.get("supporting"))
    is_judged = any(seat.get("judged", True) for seat in leads)
    return "solved" if episode["success"] else "failed" if is_judged else "unjudged"


def _texts(episode: dict[str, Any]) -> Iterator[str]:
    """Give what is searched. The page's script has the same list."""
    yield from (str(episode.get(name) or "") for name in ("id", "task_id", "task_type", "ending", "error"))
    for turn in episode["turns"]:
        yield from (turn["observation"], turn["reply"])
    for seat in episode["seats"].values():
        yield from (seat["final_observation"], *seat.get("artifacts", {}).values())
