"""What every sandbox offers, whichever back end runs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from gym_agents.core.errors import require_count, require_seconds


@dataclass(frozen=True, slots=True)
class Limits:
    """What the commands of one sandbox may use."""

    seconds: float = 60.0
    """For each command."""
    memory_mb: int = 2048
    """For all processes together."""
    processes: int = 128
    """Threads count too."""
    disk_mb: int = 512
    """For the work tree, and as much again for `/tmp`. Each may hold 256 files for each MB."""
    output_bytes: int = 65_536
    """Kept from each command: its start and its end."""

    def __post_init__(self) -> None:
        require_seconds("A time limit", self.seconds)
        require_count("memory_mb", self.memory_mb, 32)
        require_count("processes", self.processes, 8)
        require_count("disk_mb", self.disk_mb)
        require_count("output_bytes", self.output_bytes, 2)


@dataclass(frozen=True, slots=True)
class Blueprint:
    """What a sandbox is made from. It has no network, a read-only system, bash and `python3`."""

    workdir: str = "/workspace"
    """The writable work tree. It starts empty, or with what the image holds there."""
    image: str | None = None
    """For Docker. The default is the project's sandbox image."""
    mounts: Mapping[str, Path] = field(default_factory=dict)
    """Folders of the host, shown read-only at these paths."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Added to an otherwise clean environment."""
    limits: Limits = Limits()
    pull: bool = False
    """Whether Docker may download an image that the engine lacks."""


@dataclass(frozen=True, slots=True)
class Result:
    """What a command did. One that breaks a limit gives a result too."""

    output: str
    """Standard output and error together."""
    status: int | None
    """`None` if the command ran out of time and was stopped."""
    cut: bool = False
    """Whether the middle of the output was left out."""
    restarted: bool = False
    """Whether the shell was lost, with its folder, variables and background jobs. The files are kept."""


class Sandbox(Protocol):
    """A shell held open. A call raises `InfrastructureError` if the sandbox itself has died."""

    def run(self, command: str, *, seconds: float | None = None) -> Result:
        """Run a command with no input. The folder and variables carry over to the next."""

    def run_apart(self, command: str, *, seconds: float | None = None) -> Result:
        """Run a command in a new shell at the top of the work tree, with the first variables.

        No function, alias or trap of the held shell reaches it, and its status comes from the kernel.
        """

    def read(self, path: str, *, max_bytes: int | None = None) -> bytes:
        """Give a file, as the shell's user sees it. Paths count from the work tree.

        Raises `OSError`, also for what is no regular file or is over `max_bytes` (by default the disk limit).
        """

    def write(self, path: str, content: bytes) -> None:
        """Write a file as the shell's user, making its folders. Raises `OSError`."""

    def snapshot(self) -> bytes:
        """Give the work tree as a tar archive. Its content is the agent's, and is not to be trusted.

        Raises `OSError` if the tree cannot be packed into twice the disk limit.
        """

    def restore(self, archive: bytes) -> None:
        """End every process, the shell too, and replace the work tree with a tar archive's content.

        Raises `OSError` if the archive is broken or too large.
        """

    def close(self) -> None:
        """End every process and drop every file. Closing twice is fine."""
