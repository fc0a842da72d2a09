"""How much of a server its clients may take."""

from dataclasses import dataclass

from gym_agents.core.errors import require_count, require_seconds


@dataclass(frozen=True, slots=True)
class ServerLimits:
    connections: int = 512
    """Environments in play at once."""
    idle_seconds: float = 600.0
    """How long a client may keep an environment without a move. Pings and time in a step do not count."""
    message_bytes: int = 2**20
    """The largest message from a client."""

    def __post_init__(self) -> None:
        require_count("The limit on connections", self.connections)
        require_count("The limit on a message's bytes", self.message_bytes, minimum=1024)
        require_seconds("The limit on idle time", self.idle_seconds)

    def __str__(self) -> str:
        return (
            f"{self.connections:,} connections, {self.idle_seconds:g} s idle, "
            f"{self.message_bytes:,} bytes a message"
        )
