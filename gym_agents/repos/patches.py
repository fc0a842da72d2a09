"""Writes, reads and applies unified diffs, on trees in memory."""

import codecs
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gym_agents.repos.tree import Changes, File, Tree, is_safe, lines_of

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_NAMES = re.compile(r'diff --git ("a/.*"|a/.*?) ("b/.*"|b/.*)')
_NO_NEWLINE = "\n\\ No newline at end of file\n"
_FUZZ = 2
"""How many lines of context may differ at each end of a hunk, as with GNU patch."""


class PatchError(ValueError):
    """A patch is malformed, or does not fit the tree."""


@dataclass(slots=True)
class FilePatch:
    old: str | None
    new: str | None
    mode: str | None = None
    is_copy: bool = False
    is_binary: bool = False
    hunks: list[tuple[int, list[str]]] = field(default_factory=list)
    """Where each is expected, and its lines, which begin with a space, `-` or `+`."""

    @property
    def path(self) -> str:
        return self.new or self.old or ""


def write_patch(tree: Tree, changes: Changes) -> str:
    """Give the text that `git apply` takes."""
    return "".join(line for path in sorted(changes) for line in _diff(path, tree.get(path), changes[path]))


def _diff(path: str, old: File | None, new: File | None) -> Iterator[str]:
    before, after = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {before} {after}\n"
    if old and new and old.mode != new.mode:
        yield f"old mode {old.mode}\nnew mode {new.mode}\n"
    elif new and not old:
        yield f"new file mode {new.mode}\n"
    elif old and not new:
        yield f"deleted file mode {old.mode}\n"
    tab = "\t" if " " in path else ""
    for line in difflib.unified_diff(
        lines_of(old.text) if old else [],
        lines_of(new.text) if new else [],
        before + tab if old else "/dev/null",
        after + tab if new else "/dev/null",
    ):
        yield line if line.endswith("\n") else line + _NO_NEWLINE


def _quoted(path: str) -> str:
    raw = File.of(path).content
    text = "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in raw)
    return path if text == path else f'"{text}"'


def _path(text: str) -> str | None:
    text = text.partition("\t")[0].rstrip("\r\n")
    if text == "/dev/null":
        return None
    if text.startswith('"'):
        try:
            text = File(codecs.decode(text[1:-1].encode(), "unicode_escape").encode("latin-1")).text
        except UnicodeError:
            raise PatchError(f"the path {text[:80]!r} is badly quoted") from None
    path = re.sub("^[ab]/", "", text)
    if not is_safe(path):
        raise PatchError(f"the path {path[:80]!r} leads outside the repository")
    return path


def read_patch(text: str) -> list[FilePatch]:
    lines, position = lines_of(text if text.endswith("\n") else text + "\n"), 0
    parts: list[FilePatch] = []
    while position < len(lines):
        line = lines[position].rstrip("\r\n")
        position += 1
        if names := _NAMES.fullmatch(line):
            parts.append(FilePatch(_path(names[1]), _path(names[2])))
        elif line.startswith("--- ") and position < len(lines) and lines[position].startswith("+++ "):
            if not parts or parts[-1].hunks:
                parts.append(FilePatch(None, None))
            parts[-1].old, parts[-1].new = _path(line[4:]), _path(lines[position][4:])
            position += 1
        elif parts and (header := _HUNK.match(line)):
            position = _read_hunk(lines, position, header, parts[-1])
        elif parts and not parts[-1].hunks:
            _read_header(line, parts[-1])
    if text.strip() and not (parts and all(part.path for part in parts)):
        raise PatchError("it is not a unified diff")
    return parts


def _read_header(line: str, part: FilePatch) -> None:
    if line.startswith(("new file mode ", "new mode ")):
        part.mode = line.split()[-1]
    if line.startswith("new file mode "):
        part.old = None
    elif line.startswith("deleted file mode "):
        part.new = None
    part.is_copy |= line.startswith("copy from ")
    part.is_binary |= line.startswith(("Binary files ", "GIT binary patch"))


def _read_hunk(lines: list[str], position: int, header: re.Match[str], part: FilePatch) -> int:
    old_left, new_left = int(header[2] or 1), int(header[3] or 1)
    body: list[str] = []
    part.hunks.append((int(header[1]) - bool(old_left), body))
    while old_left > 0 or new_left > 0:
        line = lines[position] if position < len(lines) else "?"
        # Editors and mail strip the space from an empty line of context.
        line = " " + line if line in ("\n", "\r\n") else line
        if line[0] not in " -+":
            raise PatchError(f"a hunk of {part.path} is cut short")
        old_left, new_left = old_left - (line[0] != "+"), new_left - (line[0] != "-")
        has_no_newline = position + 1 < len(lines) and lines[position + 1].startswith("\\")
        body.append(line[:-1] if has_no_newline else line)
        position += 1 + has_no_newline
    return position


def apply_patch(tree: Tree, text: str) -> dict[str, File | None]:
    """Give the changes that a patch makes. Binary files are passed over."""
    changes: dict[str, File | None] = {}
    for part in read_patch(text):
        if part.is_binary:
            continue
        old = changes.get(part.old, tree.get(part.old)) if part.old else File(b"")
        if old is None:
            raise PatchError(f"there is no file {part.old}")
        content = "".join(_patched(lines_of(old.text), part))
        if part.old and not part.is_copy:
            changes[part.old] = None
        if part.new:
            try:
                changes[part.new] = File.of(content, part.mode or old.mode)
            except UnicodeError:
                raise PatchError(f"the new {part.new} is not valid Unicode") from None
    return changes


def _patched(lines: list[str], part: FilePatch) -> Iterator[str]:
    """Lines are matched whatever their endings, since archives and data sets differ in those."""
    bare, done, shift = [line.rstrip("\r\n") for line in lines], 0, 0
    for number, (expected, whole) in enumerate(part.hunks, 1):
        found = _place(bare, whole, expected + shift, done)
        if found is None:
            raise PatchError(f"hunk {number} does not fit {part.path}")
        start, body = found
        yield from lines[done:start]
        done, shift = start, start - expected
        old_side = [line for line in body if line[0] != "+"]
        needs_returns = old_side and lines[start].endswith("\r\n") and not old_side[0].endswith("\r\n")
        for line in body:
            if line[0] == "+":
                yield line[1:].replace("\n", "\r\n") if needs_returns else line[1:]
            elif line[0] == " ":
                yield lines[done]
            done += line[0] != "+"
    yield from lines[done:]


def _place(bare: list[str], body: list[str], expected: int, earliest: int) -> tuple[int, list[str]] | None:
    """Find the nearest place where a hunk fits, with as much of its context as can be kept."""
    for fuzz in range(_FUZZ + 1):
        wanted = [line[1:].rstrip("\r\n") for line in body if line[0] != "+"]
        starts = range(earliest, len(bare) - len(wanted) + 1) if wanted or not fuzz else ()
        for start in sorted(starts, key=lambda start: abs(start - expected)):
            if bare[start : start + len(wanted)] == wanted:
                return start, body
        if body and body[0][0] == " ":
            body, expected = body[1:], expected + 1
        if body and body[-1][0] == " ":
            body = body[:-1]
    return None
