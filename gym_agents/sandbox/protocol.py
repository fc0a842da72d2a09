"""What every sandbox offers, whichever back end runs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Limits:
    """What the commands of one sandbox may use."""

    seconds: float = 60.0
    """For each command."""
    memory_mb: int = 2048
    processes: int = 128
    disk_mb: int = 512
    output_bytes: int = 65_536
    """Kept from each command: its start and its end."""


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
    """Whether the shell was lost, with its folder and variables. The files are kept."""


class Sandbox(Protocol):
    """A shell held open. A call raises `InfrastructureError` if the sandbox itself has died."""

    def run(self, command: str, *, seconds: float | None = None) -> Result:
        """Run a command with no input. The folder and variables carry over to the next."""

    def read(self, path: str) -> bytes:
        """Give a file, as the shell's user sees it. Paths count from the work tree. Raises `OSError`."""

    def write(self, path: str, content: bytes) -> None:
        """Write a file as the shell's user, making its folders. Raises `OSError`."""

    def snapshot(self) -> bytes:
        """Give the work tree as a tar archive. Its content is the agent's, and is not to be trusted."""

    def restore(self, archive: bytes) -> None:
        """Replace the work tree with a tar archive's content."""

    def close(self) -> None:
        """End every process and drop every file. Closing twice is fine."""
