"""The oracle knows the reference fix. It follows the issue's lead, reads the place, and only then edits."""

import difflib
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gym_agents.core.actions import ToolCall
from gym_agents.envs.swe.locating import reference_locations
from gym_agents.repos.problem import Problem
from gym_agents.repos.tree import EXECUTABLE, Changes, File, changed, changes_between, lines_of

_CONTEXT = 12
"""Lines viewed around a change."""


@dataclass(frozen=True, slots=True)
class Notes:
    """What the agent has been shown."""

    text: str = ""
    calls: frozenset[str] = frozenset()

    def after(self, call: ToolCall, observation: str) -> "Notes":
        return replace(self, text=f"{self.text}\n{observation}", calls=self.calls | {str(call)})


def next_in_fixing(problem: Problem, changes: Changes, notes: Notes, turns_left: int) -> ToolCall:
    """From any state: what else has been changed in the source is put back too."""
    now, wanted = changed(problem.start, changes), changed(problem.start, problem.fix)
    due = {
        path: file
        for path, file in changes_between(now, wanted).items()
        if (path in problem.start or path in problem.fix) and not problem.protects(path)
    }
    if not due:
        return ToolCall("submit")
    path, target = next(iter(due.items()))
    current, has_time = now.get(path), turns_left > 2 * len(due) + 2
    if target is None:
        return ToolCall("shell", {"command": f"rm -- {shlex.quote(path)}"})
    if current and current.content == target.content:
        flag = "+x" if target.mode == EXECUTABLE else "-x"
        return ToolCall("shell", {"command": f"chmod {flag} -- {shlex.quote(path)}"})
    if current is None or not current.content:
        return ToolCall("edit", {"path": path, "new": target.text})
    line, old, new = _replacement(current, target, one_hunk=has_time)
    look = _next_look(problem, notes, path, line, old) if has_time else None
    return look or ToolCall("edit", {"path": path, "old": old, "new": new})


def next_in_locating(problem: Problem, changes: Changes, notes: Notes, turns_left: int) -> ToolCall:
    for path, target in problem.fix.items():
        current = problem.start.get(path)
        is_intact = current and current.content and path not in changes
        if turns_left > 1 and current and is_intact and target and target.content != current.content:
            line, old, _ = _replacement(current, target, one_hunk=True)
            if look := _next_look(problem, notes, path, line, old):
                return look
    locations = [f"{path}:{name}" if name else path for path, name in reference_locations(problem)]
    return ToolCall("submit", {"locations": locations})


def _next_look(problem: Problem, notes: Notes, path: str, line: int, old: str) -> ToolCall | None:
    if path in notes.text and all(f"\t{each}" in notes.text for each in old.splitlines()):
        return None
    return next(
        (call for call in _looks(problem, notes, path, line, old) if str(call) not in notes.calls), None
    )


def _looks(problem: Problem, notes: Notes, path: str, line: int, old: str) -> Iterator[ToolCall]:
    """Look up a name from the issue, list folders until the file has been seen, and view it."""
    if lead := _lead(problem, path):
        yield ToolCall("definition", {"name": lead})
    parts = path.split("/")
    for depth in range(1, len(parts)):
        if path not in notes.text:
            yield ToolCall("view", {"path": "/".join(parts[:depth])})
    yield ToolCall("view", {"path": path})
    yield ToolCall(
        "view", {"path": path, "start": max(1, line - _CONTEXT), "end": line + old.count("\n") + _CONTEXT}
    )


def _lead(problem: Problem, path: str) -> str | None:
    """Give the issue's first name that the file defines, or else the one in its title."""
    source = problem.start[path].text if path in problem.start else ""
    defined = set(re.findall(r"\b(?:def|class) +(\w+)", source))
    title = problem.instance.issue.partition("\n")[0]
    names = [word for word in re.findall(r"\w+", problem.instance.issue) if word in defined]
    return next(iter([*re.findall(r"`([A-Za-z_]\w*)`", title), *names]), None)


def _replacement(current: File, target: File, *, one_hunk: bool) -> tuple[int, str, str]:
    """Give the line, the old text and the new text of an edit, with enough around it to occur once."""
    text = current.text
    old, new = lines_of(text), lines_of(target.text)
    hunks = [each for each in difflib.SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"]
    (_, start, _, new_start, _), (_, _, end, _, new_end) = hunks[0], hunks[0 if one_hunk else -1]
    first, last = start, end
    while not (piece := "".join(old[first:last])).strip() or text.find(piece) != text.rfind(piece):
        if (first, last) == (0, len(old)):
            break
        first, last = max(0, first - 1), min(len(old), last + 1)
    return first + 1, piece, "".join([*old[first:start], *new[new_start:new_end], *old[end:last]])
