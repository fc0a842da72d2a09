"""Which writes the customer has allowed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from gym_agents.core.actions import ToolCall
from gym_agents.core.hashing import digest
from gym_agents.worlds.world import World


@dataclass(frozen=True, slots=True)
class Consent:
    """A yes covers exact calls, once each, so that there is no blanket one."""

    allowed: tuple[str, ...] = ()
    is_broken: bool = False
    """Whether rows were changed by a call that no yes covered. A later yes does not mend that."""

    def covers(self, world: World, call: ToolCall) -> bool:
        return _key(world, call) in self.allowed

    def allowing(self, world: World, calls: Iterable[ToolCall]) -> Self:
        return replace(self, allowed=tuple(sorted([*self.allowed, *(_key(world, call) for call in calls)])))

    def after_write(self, world: World, call: ToolCall) -> Self:
        if not self.covers(world, call):
            return replace(self, is_broken=True)
        allowed = list(self.allowed)
        allowed.remove(_key(world, call))
        return replace(self, allowed=tuple(allowed))


def _key(world: World, call: ToolCall) -> str:
    """Arguments are compared as the tool reads them, so that 25 is 25.0."""
    return digest([call.name, world.tools[call.name].read(call.arguments)])
