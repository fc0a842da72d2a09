"""Turns the next call of a task's solution into the next action in the browser."""

import json
from collections.abc import Iterator, Mapping, Sequence

from gym_agents.core.actions import ToolCall
from gym_agents.envs.web.browser.view import Element, PageView
from gym_agents.envs.web.world_site.fields import spelled
from gym_agents.envs.web.world_site.outline import Operation
from gym_agents.envs.web.world_site.parts import Control, Input, Link, path_of
from gym_agents.envs.web.world_site.site import AttemptSite

_ROLES = ("link", "textbox", "combobox", "button")


def next_action(call: ToolCall, site: AttemptSite, view: PageView) -> str:
    """It follows the link that gets furthest, and types only what no link has filled in."""
    if call.name == "finish":
        return _with_text("answer", None, spelled(call.arguments.get("answer")))
    elements = [each for each in view.find() if each.role in _ROLES]
    if len(elements) != len(site.controls):
        return "goto[/]"
    controls = list(zip(site.controls, elements, strict=True))
    operation = site.outline.operations[call.name]
    wanted = operation.typed(call.arguments)
    if not operation.posts:
        is_details = operation.details and site.outline.details_of(operation.details) is operation
        rows = _row_links(operation, wanted) if is_details else []
        if action := _follow(controls, [Link.to(operation, wanted), *rows]):
            return action
        if wanted.keys() - {field.name for field in operation.shown_fields}:
            return f"goto[{Link.to(operation, wanted).address}]"
    return (
        _fill(controls, operation, wanted)
        or _follow(controls, list(_ways(site.controls, operation, wanted)))
        or "goto[/]"
    )


def _ways(controls: Sequence[Control], operation: Operation, wanted: Mapping[str, str]) -> Iterator[Link]:
    """List the links that lead towards an operation, the best first."""
    direct = [each for each in controls if isinstance(each, Link) and each.path == path_of(operation)]
    filled = [each for each in direct if each.typed and each.typed.items() <= wanted.items()]
    yield from sorted(filled, key=lambda link: -len(link.typed))
    yield from _row_links(operation, wanted)
    yield Link.to(operation, {})
    yield Link("", f"/{operation.section}")


def _row_links(operation: Operation, wanted: Mapping[str, str]) -> list[Link]:
    return [Link.to_row(str(key.subject), wanted[key.name]) for key in operation.keys if key.name in wanted]


def _follow(controls: Sequence[tuple[Control, Element]], ways: Sequence[Link]) -> str | None:
    for way in ways:
        for link, element in controls:
            if isinstance(link, Link) and (link.path, link.typed) == (way.path, way.typed):
                return f"click[{element.number}]"
    return None


def _fill(
    controls: Sequence[tuple[Control, Element]], operation: Operation, wanted: Mapping[str, str]
) -> str | None:
    """Mend the first field that differs, or else submit. Give `None` if the page has no such form."""
    for control, element in controls:
        if not isinstance(control, Input) or control.form.operation is not operation:
            continue
        if control.field is None:
            return f"click[{element.number}]"
        text = wanted.get(control.field.name, "")
        if control.field.choices:
            if element.value != (option := " ".join(text.split()) or element.options[0]):
                return _with_text("select", element.number, option)
        elif (element.value or "") != (text := text.replace("\r\n", "\n")):
            return _with_text("type", element.number, text)
    return None


def _with_text(verb: str, number: int | None, text: str) -> str:
    """Text that could be read as a tag of the reply, or as a second action, goes in a JSON string."""
    if "<" not in text and "\n" not in text:
        return f"{verb}[{text}]" if number is None else f"{verb}[{number}][{text}]"
    quoted = json.dumps(text, ensure_ascii=False).replace("<", "\\u003c")
    return f"{verb}({quoted})" if number is None else f"{verb}({number}, {quoted})"
