"""A tool's parameter as a form's field: from what is typed to an argument, and back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gym_agents.synthesis.english import capitalised


def titled(name: str) -> str:
    return capitalised(" ".join("ID" if word == "id" else word for word in name.split("_")))


def spelled(value: object) -> str:
    """Write a value as it is typed, and as pages show it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value)


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    hint: str
    required: bool
    is_text: bool
    is_list: bool
    choices: tuple[str, ...]
    subject: str | None
    """The table whose key it takes."""

    @classmethod
    def of(cls, name: str, schema: Mapping[str, Any], required: bool, subject: str | None) -> "Field":
        is_list = schema["type"] == "array"
        one = schema["items"] if is_list else schema
        choices = ("true", "false") if one["type"] == "boolean" else tuple(map(str, one.get("enum", ())))
        hints = [schema.get("description"), "YYYY-MM-DD" if one.get("format") == "date" else ""]
        if is_list:
            hints += ["one a line", f"from: {', '.join(choices)}" if choices else ""]
        hint = "; ".join(filter(None, hints))
        is_text = one["type"] == "string" and not choices
        if is_list:
            choices, subject = (), None
        return cls(name, hint, required, is_text, is_list, choices, subject)

    @property
    def label(self) -> str:
        return titled(self.name)

    def argument(self, typed: str) -> str | list[str] | None:
        """Tools read numbers from text. A blank field is left out, unless it can stand for an empty value."""
        typed = typed.replace("\r\n", "\n")
        if not typed and not self.required:
            return None
        if self.is_list:
            return [line for line in typed.split("\n") if line.strip()]
        return typed if typed or self.is_text or "" in self.choices else None

    def typed(self, argument: object) -> str:
        """Give what to type for an argument. In an optional field, a space stands for an empty value."""
        if argument is None:
            return ""
        text = "\n".join(map(spelled, argument)) if isinstance(argument, list) else spelled(argument)
        if self.choices and text not in self.choices:
            return next((each for each in self.choices if each.casefold() == text.strip().casefold()), text)
        return text or ("" if self.required else " ")
