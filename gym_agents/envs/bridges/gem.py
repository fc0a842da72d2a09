"""`GEM-v0`: any game of the `gem-llm` package."""

import sys
from typing import Any

from gym_agents.core.errors import InputError, is_installed, require_extra
from gym_agents.envs.bridges.hosted_env import HostedEnv
from gym_agents.envs.bridges.hosting.protocol import Setup


class GemBridge(HostedEnv):
    instructions = "Follow the rules in the first message. Put each move or answer in \\boxed{}."

    def __init__(
        self, *, game: str, game_options: dict[str, Any] | None = None, network: bool = False, **options: Any
    ) -> None:
        self.require_installed()
        super().__init__(**options)
        self.connect(Setup("gem", game, game_options or {}, network))

    @staticmethod
    def require_installed() -> None:
        if sys.version_info[:2] != (3, 11) and not is_installed("gem"):
            raise InputError('This needs gem, which needs Python 3.11. With that, run: pip install ".[gem]"')
        require_extra("gem", "gem")
