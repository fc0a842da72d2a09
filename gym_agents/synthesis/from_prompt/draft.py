"""Reads a model's reply as a draft of a world, and holds it to its limits. Nothing in it is run here."""

import ast
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pydantic

from gym_agents.core.actions import extract_action
from gym_agents.core.schema import Strict
from gym_agents.synthesis.written import WrittenTask
from gym_agents.worlds.spec import Delete, Insert, Rows, Value, WorldSpec

MOST_CHARACTERS = 200_000
MOST_TASKS = 50
_MOST_TABLES, _MOST_TOOLS, _MOST_ROWS, _MOST_STEPS = 30, 60, 200, 20
_MOST_NESTED_LOOPS = 3
_MOST_ERRORS = 50
_MOST_OPENINGS = 20
_LONGEST_EXPRESSION = 1000
# Not one in the middle of a line, which is more likely part of some code.
_ANY_OBJECT = re.compile(r'^\{\s*"', re.MULTILINE)
_OPENING = re.compile(r'\{\s*"(spec|rows|tasks)"\s*:')
_DECODER = json.JSONDecoder(strict=False)


class Faults(Exception):
    """What is wrong with a draft, in words for the model."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults


class Draft(Strict):
    spec: WorldSpec
    rows: dict[str, list[dict[str, Value]]]
    """By table, with values as an agent writes them."""
    tasks: tuple[WrittenTask, ...] = pydantic.Field(min_length=1)


def read_draft(reply: str, *, is_cut: bool = False) -> Draft:
    """Find the JSON object in a reply, among prose or in a fence, or raise `Faults`."""
    if len(reply) > MOST_CHARACTERS:
        raise Faults(f"The reply is longer than {MOST_CHARACTERS} characters. Make the world smaller.")
    try:
        draft = Draft.model_validate(_decode(extract_action(reply), is_cut))
    except pydantic.ValidationError as error:
        raise Faults(*_describe(error)) from None
    if faults := [*_oversized(draft), *_unwitnessed(draft.spec)]:
        raise Faults(*faults)
    return draft


def _decode(text: str, is_cut: bool) -> Any:
    """Prose may quote a piece of the object, so the longest one counts, whether or not it is valid."""
    openings = list(islice(_OPENING.finditer(text), _MOST_OPENINGS)) or list(_ANY_OBJECT.finditer(text))[:1]
    if not openings:
        raise Faults('The reply holds no JSON object. Write no code: only "spec", "rows" and "tasks".')
    try:
        start = max((opening.start() for opening in openings), key=lambda start: _reach(text, start))
        data = _DECODER.raw_decode(text, start)[0]
        json.dumps(data, ensure_ascii=False, allow_nan=False).encode()
    except json.JSONDecodeError as error:
        if is_cut or error.pos >= len(text) or error.msg.startswith("Unterminated"):
            raise Faults(
                "The JSON stops before its end. Write a smaller world, with no indentation."
            ) from None
        near = text[max(error.pos - 60, 0) : error.pos + 20]
        raise Faults(f"The JSON is not valid: {error.msg}, near {near!r}.") from None
    except (ValueError, RecursionError):
        raise Faults("The JSON is nested too deeply, or holds an impossible number or character.") from None
    return data


def _reach(text: str, start: int) -> int:
    """Count the characters that read as JSON from `start` on."""
    try:
        return _DECODER.raw_decode(text, start)[1] - start
    except json.JSONDecodeError as error:
        return error.pos - start


def _describe(error: pydantic.ValidationError) -> Iterator[str]:
    places: list[str] = []
    for each in error.errors()[:_MOST_ERRORS]:
        place = ".".join(str(part) for part in each["loc"] if not str(part).startswith("<"))
        # A list whose only item is wrong is also reported as too short.
        if not any(earlier.startswith(f"{place}.") for earlier in places):
            message = "this key is required" if each["type"] == "missing" else each["msg"]
            yield f"{place or 'The object'}: {message.removeprefix('Value error, ')}"
        places.append(place)


def _oversized(draft: Draft) -> Iterator[str]:
    sizes = [
        ("tables", len(draft.spec.tables), _MOST_TABLES),
        ("tools", len(draft.spec.tools), _MOST_TOOLS),
        ("tasks", len(draft.tasks), MOST_TASKS),
        ("rows in one table", max(map(len, draft.rows.values()), default=0), _MOST_ROWS),
        ("steps in one task", max(len(task.steps) for task in draft.tasks), _MOST_STEPS),
    ]
    for what, count, most in sizes:
        if count > most:
            yield f"There are {count} {what}. The most allowed is {most}."
    if any(task.setup for task in draft.tasks):
        yield 'A task has a setup. Put those rows in "rows" instead.'
    for expression in _expressions(draft.spec):
        if len(expression) > _LONGEST_EXPRESSION:
            yield f"`{expression[:60]}` is longer than {_LONGEST_EXPRESSION} characters. Shorten it."
        elif _nested_loops(_tree(expression)) > _MOST_NESTED_LOOPS:
            yield f"`{expression[:120]}` nests more than {_MOST_NESTED_LOOPS} `for` clauses. Simplify it."


def _unwitnessed(spec: WorldSpec) -> Iterator[str]:
    """The expected rows come from the tools themselves, so only an invariant can show a tool's bug."""
    written = {effect.table for tool in spec.tools for effect in tool.effects}
    watched = {
        ast.unparse(node.iter)
        for invariant in spec.invariants
        for node in ast.walk(_tree(invariant.expression))
        if isinstance(node, ast.comprehension)
    }
    if not watched & (written or watched):
        table = min(written, default="table")
        yield (
            "spec.invariants: state at least one that ranges over a table that the tools change, "
            f"as in all(... for x in {table})."
        )


def _expressions(spec: WorldSpec) -> Iterator[str]:
    yield from (invariant.expression for invariant in spec.invariants)
    for tool in spec.tools:
        yield from (find.where for find in tool.finds)
        yield from (guard.require for guard in tool.guards)
        for effect in tool.effects:
            yield from () if isinstance(effect, Insert) else [effect.where]
            yield from () if isinstance(effect, Delete) else effect.values.values()
        yield from tool.result.fields.values()
        if isinstance(tool.result, Rows):
            yield from (tool.result.where, *tool.result.order_by)


def _tree(expression: str) -> ast.AST:
    """One that does not parse is reported, with its cause, when the world is built."""
    try:
        return ast.parse(expression.strip()[:_LONGEST_EXPRESSION], mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Constant(None)


def _nested_loops(tree: ast.AST) -> int:
    deepest, waiting = 0, [(tree, 0)]
    while waiting:
        node, depth = waiting.pop()
        depth += len(node.generators) if isinstance(node, ast.GeneratorExp) else 0
        deepest = max(deepest, depth)
        waiting += [(child, depth) for child in ast.iter_child_nodes(node)]
    return deepest
