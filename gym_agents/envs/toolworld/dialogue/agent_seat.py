"""`ToolDialogue-Agent-v0`: the agent's seat as a Gymnasium environment."""

from typing import Any, Literal

from gym_agents.core.one_seat import OneSeat, Opponent


class DialogueAgent(OneSeat):
    """`opponent` is a persona's name, or a function that plays the customer."""

    blocking = False

    def __init__(
        self, opponent: Opponent | None = None, seat: Literal["agent"] = "agent", **forwarded: Any
    ) -> None:
        super().__init__("ToolDialogue-v0", seat, opponent, **forwarded)
