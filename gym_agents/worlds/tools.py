"""What a world asks of a tool, whether the spec describes it or Python code does."""

from collections.abc import Mapping
from typing import Any, Protocol

from gym_agents.worlds.database import Database


class WorldTool(Protocol):
    name: str
    writes: bool
    """Whether a call may change rows."""

    @property
    def schema(self) -> dict[str, Any]:
        """Its `name`, `description` and `parameters`, as `info["tools"]` gives them."""

    def read(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Turn an agent's arguments into those of `run`, or raise `InvalidAction` with what is wrong."""

    def run(self, database: Database, arguments: Mapping[str, Any]) -> Any:
        """Give the result as plain data, or raise `InvalidAction` having changed nothing."""

    def broken_rules(self, database: Database, arguments: Mapping[str, Any]) -> list[str]:
        """Name the reasons of the unenforced guards that a call would break. It changes nothing."""


def records_in(result: Any) -> list[dict[str, Any]]:
    """List every JSON object in a result, however deep."""
    if isinstance(result, dict):
        return [result, *records_in(list(result.values()))]
    nested = (each for each in result if isinstance(each, dict | list)) if isinstance(result, list) else ()
    return [record for each in nested for record in records_in(each)]
