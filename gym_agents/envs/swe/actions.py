"""What each tool does. A path is only ever followed inside the sandbox."""

import re
import shlex

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.swe.workspace import Workspace
from gym_agents.repos.outline import outline, parse
from gym_agents.repos.tree import MAX_TEXT_BYTES, File, lines_of

LINES_SHOWN = 200

_MATCHES_SHOWN = 50
_LINE_WIDTH = 400
_MAX_NAME = 1000
_GREP = "grep -rnIHZ --exclude-dir=.git --exclude-dir=node_modules"
_KEYWORDS = "def|class|function|func|fn|struct|enum|trait|interface|type|module|object|fun|record|define"


def shell(workspace: Workspace, command: str) -> str:
    if not command.strip():
        raise InvalidAction("The command is empty.")
    result, notes = workspace.run(command), []
    if result.status is None:
        notes.append(f"[Stopped after {workspace.runtime.limits.seconds:g} s.]")
    elif result.status:
        notes.append(f"[Exit status {result.status}.]")
    if result.restarted:
        notes.append("[The shell was restarted. Files are kept; its folder and variables are not.]")
    return "\n".join(filter(None, [result.output.rstrip("\n"), *notes])) or "[No output.]"


def view(workspace: Workspace, path: str, start: int = 1, end: int | None = None) -> str:
    try:
        lines = lines_of(_read(workspace, path))
    except IsADirectoryError:
        return (
            _apart(workspace, f"LC_ALL=C ls -1Ap -- {_word(path or '.')} | head -n {LINES_SHOWN}")
            or "[Empty.]"
        )
    if not lines:
        return f"{path} is empty."
    if not 1 <= start <= len(lines) or (end is not None and end < start):
        raise InvalidAction(f"{path} has lines 1 to {len(lines)}, and start must not be after end.")
    return _excerpt(path, lines, start, end or len(lines))


def edit(workspace: Workspace, path: str, new: str, old: str = "") -> str:
    try:
        before = _read(workspace, path) if old else ""
        if old and old not in before and "\r\n" in before:
            old, new = (re.sub("\r?\n", "\r\n", text) for text in (old, new))
        if old and (count := before.count(old)) != 1:
            advice = "Add lines around it." if count else "View the file, and copy the text with its spaces."
            raise InvalidAction(f"old occurs {count} times in {path}, and must occur once. {advice}")
        after = before.replace(old, new) if old else new
        workspace.sandbox.write(_checked(path), File.of(after).content)
    except UnicodeError:
        raise InvalidAction("new is not valid Unicode.") from None
    except OSError as error:
        raise InvalidAction(f"{path} cannot be written: {error.strerror}.") from None
    warning = "\nWarning: this is not valid Python." if path.endswith(".py") and not parse(after) else ""
    if not old or not after:
        return f"Wrote {path}.{warning}"
    first = before.count("\n", 0, before.index(old)) + 1
    last = first + new.count("\n")
    return f"Edited {_excerpt(path, lines_of(after), max(1, first - 3), last + 3)}{warning}"


def search(workspace: Workspace, text: str, path: str = ".") -> str:
    if not text.strip() or "\n" in text:
        raise InvalidAction("text must be one line, and not blank.")
    return _listing(_grep(workspace, "-F", text, path or ".")) or "No line has that text."


def definition(workspace: Workspace, name: str) -> str:
    """Python is parsed. In other languages, a definition is known by the word before its name."""
    if not re.fullmatch(r"\w+(\.\w+)*", name := name.strip().removesuffix("()")):
        raise InvalidAction("name must be a name, such as parse or Cache.get.")
    word = name.rpartition(".")[2]
    pattern = (
        rf"\b({_KEYWORDS}) +(\([^)]*\) *)?{word}\b|^(export )?((const|let|var) )?{word} *(:[^=]*)?=[^=]"
        rf"|\b(public|private|protected|static) [^=(]*\b{word}\("
    )
    matches = _grep(workspace, "-E", pattern, ".")
    found = []
    for path in list(dict.fromkeys(path for path, _, _ in matches if path.endswith(".py")))[:_MATCHES_SHOWN]:
        try:
            source = _read(workspace, path)
        except (InvalidAction, OSError):
            continue
        module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        found += [
            (path, source, each) for each in outline(source) if f".{module}.{each.name}".endswith(f".{name}")
        ]
    if len(found) == 1:
        path, source, only = found[0]
        return _excerpt(path, lines_of(source), only.lines[0], only.lines[-1])
    places = [(path, each.node.lineno, each.name) for path, _, each in found]
    return _listing(places or matches) or f"No definition of {name} was found."


def _checked(text: str) -> str:
    if len(text) > _MAX_NAME or re.search("[\0\ud800-\udfff]", text):
        raise InvalidAction(f"A path or a text to find must be valid text of up to {_MAX_NAME} characters.")
    return text


def _word(text: str) -> str:
    return shlex.quote(_checked(text))


def _read(workspace: Workspace, path: str) -> str:
    try:
        file = File(workspace.sandbox.read(_checked(path), max_bytes=MAX_TEXT_BYTES))
    except IsADirectoryError:
        raise
    except OSError as error:
        raise InvalidAction(f"{path} cannot be read: {error.strerror}.") from None
    if not file.is_text:
        raise InvalidAction(f"{path} is not a text file.")
    return file.text


def _apart(workspace: Workspace, command: str) -> str:
    """Nothing that the agent did to its shell changes what these commands do."""
    result = workspace.sandbox.run_apart(command)
    if result.status is None:
        raise InvalidAction("That took too long. Choose a smaller folder.")
    return result.output.rstrip("\n")


def _grep(workspace: Workspace, kind: str, pattern: str, path: str) -> list[tuple[str, int, str]]:
    command = f"{_GREP} {kind} -e {_word(pattern)} -- {_word(path)}"
    ordered = "LC_ALL=C sort -t '\\0' -k1,1 -k2,2n"
    output = _apart(workspace, f"{command} | {ordered} | cut -b 1-300 | head -n {_MATCHES_SHOWN + 1}")
    matches = re.findall(r"^(?:\./)?([^\0\n]+)\0(\d+):(.*)$", output, re.MULTILINE)
    if not matches and output.endswith("No such file or directory"):
        raise InvalidAction(f"There is no {path}.")
    return [(name, int(number), line.strip()) for name, number, line in matches]


def _listing(matches: list[tuple[str, int, str]]) -> str:
    lines = [f"{path}:{number}: {text}" for path, number, text in matches[:_MATCHES_SHOWN]]
    if len(matches) > _MATCHES_SHOWN:
        lines.append("[There are more.]")
    return "\n".join(lines)


def _excerpt(path: str, lines: list[str], start: int, end: int) -> str:
    end = min(end, len(lines), start + LINES_SHOWN - 1)
    shown = [f"{path}, lines {start} to {end} of {len(lines)}:"]
    for number in range(start, end + 1):
        line = lines[number - 1].rstrip("\r\n")
        if len(line) > _LINE_WIDTH:
            line = f"{line[:_LINE_WIDTH]} [...]"
        shown.append(f"{number}\t{line}")
    return File.of("\n".join(shown)).content.decode(errors="replace")
