"""Environments as a service: any of them over OpenEnv, and a task's tools over MCP."""

from typing import TYPE_CHECKING

from gym_agents.core.exports import lazy_exports
from gym_agents.serve.limits import ServerLimits

if TYPE_CHECKING:
    from gym_agents.serve.client import RemoteEnv, connect
    from gym_agents.serve.live import over_mcp
    from gym_agents.serve.openenv_server import EnvServer
    from gym_agents.serve.tool_server import ToolServer, ToolTask

__all__ = ["EnvServer", "RemoteEnv", "ServerLimits", "ToolServer", "ToolTask", "connect", "over_mcp"]

__getattr__ = lazy_exports(
    __name__,
    {
        "EnvServer": "openenv_server",
        "RemoteEnv": "client",
        "ToolServer": "tool_server",
        "ToolTask": "tool_server",
        "connect": "client",
        "over_mcp": "live",
    },
)
