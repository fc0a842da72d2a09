"""The tools as the agent is told of them, and the check of a call's arguments."""

from collections.abc import Sequence
from typing import Any

from gym_agents.core.actions import CALL_FORMAT, ToolCall
from gym_agents.core.errors import InvalidAction, unknown_name

_KINDS: dict[str, tuple[type, str]] = {
    "string": (str, "text"),
    "integer": (int, "a whole number"),
    "array": (list, "a list of texts"),
}


def _tool(name: str, description: str, /, *required: str, **properties: tuple[str, str]) -> dict[str, Any]:
    schemas = {
        key: {"type": kind, "description": text} | ({"items": {"type": "string"}} if kind == "array" else {})
        for key, (kind, text) in properties.items()
    }
    parameters = {"type": "object", "properties": schemas, "required": list(required)}
    return {"name": name, "description": description, "parameters": parameters}


_LOOKING = (
    _tool(
        "shell",
        "Run a bash command, with no input and no network. The folder and variables carry over.",
        "command",
        command=("string", "The command."),
    ),
    _tool(
        "view",
        "Show up to 200 numbered lines of a file, or list a folder.",
        "path",
        path=("string", "From the top of the repository."),
        start=("integer", "The first line to show."),
        end=("integer", "The last line to show."),
    ),
    _tool(
        "search",
        "Find the lines that contain a text.",
        "text",
        text=("string", "The exact text, on one line."),
        path=("string", "A file or folder to search in place of the whole repository."),
    ),
    _tool(
        "definition",
        "Show where a function, class or constant is defined.",
        "name",
        name=("string", "Such as parse or Cache.get."),
    ),
)
_EDIT = _tool(
    "edit",
    "Replace one piece of a file, or write a whole file.",
    "path",
    "new",
    path=("string", "From the top of the repository."),
    old=("string", "The exact text to replace, which must occur once. Leave it out to write the whole file."),
    new=("string", "The text to put there."),
)

TOOLS = {
    "fix": (*_LOOKING, _EDIT, _tool("submit", "Hand in your changes. This ends the episode.")),
    "locate": (
        *_LOOKING,
        _tool(
            "submit",
            "Name the places that must change. This ends the episode.",
            "locations",
            locations=(
                "array",
                "Each is path:function, path:Class.method, or a path for code outside those.",
            ),
        ),
    ),
}
INSTRUCTIONS = {
    "fix": (
        "Resolve the issue by changing the repository's source, then submit. Hidden tests decide. "
        "Changes to tests and to their settings are not used.\n"
        f"Make one tool call a turn: {CALL_FORMAT}"
    ),
    "locate": (
        "Find the code that must change to resolve the issue, and submit its locations. Do not fix it. "
        "A location too many costs as much as one too few.\n"
        f"Make one tool call a turn: {CALL_FORMAT}"
    ),
}


def checked_arguments(call: ToolCall, tools: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Give the arguments that have a value, or refuse the call."""
    schemas = {tool["name"]: tool["parameters"] for tool in tools}
    if call.name not in schemas:
        raise InvalidAction(unknown_name("tool", call.name, schemas))
    properties = schemas[call.name]["properties"]
    arguments = {name: value for name, value in call.arguments.items() if value is not None}
    for name, value in arguments.items():
        if name not in properties:
            raise InvalidAction(unknown_name(f"argument of {call.name}", name, properties))
        kind, wording = _KINDS[properties[name]["type"]]
        items = value if isinstance(value, list) else ()
        if type(value) is not kind or not all(isinstance(each, str) for each in items):
            raise InvalidAction(f"{name} must be {wording}.")
    for name in schemas[call.name]["required"]:
        if name not in arguments:
            raise InvalidAction(f"{call.name} needs the argument {name!r}.")
    return arguments
