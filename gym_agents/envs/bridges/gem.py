"""`GEM-v0`: any game of the `gem-llm` package."""

from typing import Any

from gym_agents.core.errors import require_extra
from gym_agents.envs.bridges.hosted_env import HostedEnv
from gym_agents.envs.bridges.hosting.protocol import Setup

# At import, so that `gym-agents list` names the extra before the option.
require_extra("gem", "gem")


class GemBridge(HostedEnv):
    instructions = "Follow the rules in the first message. Put each move or answer in \\boxed{}."

    def __init__(
        self, *, game: str, game_options: dict[str, Any] | None = None, network: bool = False, **options: Any
    ) -> None:
        super().__init__(**options)
        self.connect(Setup("gem", game, game_options or {}, network))
