"""A task's own solution: actions that give elements by name, since their numbers are not known ahead."""

import re
from dataclasses import dataclass, replace

from gym_agents.envs.web.browser.actions import Action, parse_action
from gym_agents.envs.web.browser.view import PageView

_NAMED = re.compile(
    r"(click|check|uncheck|hover)\s*\[(.+)\]|(type|select|press|scroll)\s*\[(.+?)\]\s*(\[.*\])", re.DOTALL
)
_FIELDS = ("textbox", "searchbox", "spinbutton", "slider", "combobox", "listbox")
_BOXES = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio")


@dataclass(frozen=True, slots=True)
class Step:
    action: Action
    name: str | None = None

    @classmethod
    def read(cls, text: str) -> "Step":
        """Raises `InvalidAction`."""
        if not (found := _NAMED.fullmatch(text)):
            return cls(parse_action(text))
        return cls(parse_action(f"{found[1] or found[3]}[0]{found[5] or ''}"), (found[2] or found[4]).strip())

    def on(self, view: PageView) -> Action | None:
        """Aim at an element with this name, or failing that this number; `None` if there is none."""
        if self.name is None:
            return self.action
        name, numbered = self.name.casefold(), view.find()
        found = [each for each in numbered if name in (each.name.casefold(), each.hint.casefold())]
        found = found or [each for each in numbered if str(each.number) == name]
        found.sort(key=lambda each: not self._suits(each.role))
        return replace(self.action, number=found[0].number) if found else None

    def _suits(self, role: str) -> bool:
        """A search box and its button often have one name."""
        if self.action.verb in ("check", "uncheck"):
            return role in _BOXES
        return (role in _FIELDS) == (self.action.verb in ("type", "select", "press"))
