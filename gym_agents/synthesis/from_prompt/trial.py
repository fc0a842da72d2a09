"""Tries a reply in a process of its own, with limited time and memory.

A short reply can ask for a great deal of work, in SQL, in compiling it, or in following a plan. One limit on
the process bounds all three.
"""

import json
import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from gym_agents.core.errors import InfrastructureError
from gym_agents.synthesis.from_prompt.draft import Faults, read_draft
from gym_agents.synthesis.from_prompt.proving import prove_draft
from gym_agents.synthesis.report import save_gated
from gym_agents.worlds.folder import load_world

CPU_SECONDS = 30
_MEMORY_BYTES = 2 << 30
_MOST_FAULTS, _LONGEST_FAULT = 12, 600
_TOO_COSTLY = (
    "Checking the world took too much time or memory. Use fewer rows, and simpler expressions and steps."
)
_CHILD = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    f"from {__name__} import try_for_parent; try_for_parent(sys.argv[2], int(sys.argv[3]))"
)


@dataclass(frozen=True, slots=True)
class Verdict:
    proved: int
    """How many tasks passed. If any did, the world was saved."""
    faults: list[str]


def try_reply(reply: str, folder: Path, *, is_cut: bool = False) -> Verdict:
    """Judge a reply, and save its world in `folder` if it has a proved task."""
    try:
        read_draft(reply, is_cut=is_cut)
    except Faults as found:
        return _verdict(0, list(found.faults))
    child = subprocess.run(
        [sys.executable, "-c", _CHILD, json.dumps(sys.path), str(folder), str(CPU_SECONDS)],
        input=json.dumps(reply),
        capture_output=True,
        text=True,
        errors="replace",
    )
    if child.returncode < 0:
        return Verdict(0, [_TOO_COSTLY])
    if child.returncode:
        raise InfrastructureError(f"The gate could not run: {child.stderr.strip().rpartition(chr(10))[2]}")
    return _verdict(**json.loads(child.stdout.splitlines()[-1]))


def try_for_parent(folder: str, seconds: int) -> None:
    """Run in the other process."""
    limits = {resource.RLIMIT_CPU: int(time.process_time()) + 1 + seconds, resource.RLIMIT_CORE: 0}
    for kind, limit in (limits | {resource.RLIMIT_DATA: _MEMORY_BYTES + _data_bytes()}).items():
        # A limit that is already lower stays, and macOS has none on memory.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
    print(json.dumps(asdict(_try(json.load(sys.stdin), Path(folder)))))


def _try(reply: str, folder: Path) -> Verdict:
    try:
        gated, faults = prove_draft(read_draft(reply))
        if gated.world.tasks:
            save_gated(gated, folder)
            load_world(folder)
    except Faults as found:
        return Verdict(0, list(found.faults))
    except MemoryError:
        return Verdict(0, [_TOO_COSTLY])
    except OSError:
        raise
    except Exception as error:
        return Verdict(0, [f"The world could not be played: {error}"])
    return Verdict(len(gated.world.tasks), faults)


def _data_bytes() -> int:
    """What the imports have reserved, which grows with the number of cores."""
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    return 0


def _verdict(proved: int, faults: list[str]) -> Verdict:
    return Verdict(proved, [fault[:_LONGEST_FAULT] for fault in faults[:_MOST_FAULTS]])
