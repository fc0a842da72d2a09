"""Writes a bug report from what a failing test saw, and from nothing else."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence

from gym_agents.repos.outline import Definition, parse
from gym_agents.repos.problem import find_test
from gym_agents.repos.results import Case
from gym_agents.repos.tree import Tree, lines_of

_MAX_CODE_LINES = 30
_MAX_MESSAGE_LINES = 12
_MIN_SECRET = 8
"""A shorter line, such as `else:`, gives nothing away."""


def steady(message: str) -> str:
    """Leave out what changes from run to run, and any place in the source."""
    message = re.sub(r"\b0x[0-9a-f]{6,}\b|(?<=\.\.\.)[0-9a-fx]{4,}(?=>)", "...", message)
    message = re.sub(r"/tmp/[^\s'\"]+", "/tmp/...", message)
    lines = [line[:200].rstrip() for line in message.splitlines() if not re.search(r"\.py\b|Use -v", line)]
    return "\n".join(lines[:_MAX_MESSAGE_LINES]).strip()


def issues_for(tree: Tree, failures: Sequence[Case], own_names: frozenset[str], count: int) -> list[str]:
    """Give a report for each failure that can be shown: wrong results before crashes, and short first."""
    reports = [report for case in failures for report in _report(tree, case, own_names, count)]
    return [text for _, text in sorted(reports, key=lambda report: (report[0], len(report[1]), report[1]))]


def gives_away(issue: str, patch: str) -> bool:
    """Say whether an issue quotes a line that the bug changed, in its right or its wrong form."""
    lines = [line[1:].strip() for line in patch.splitlines() if re.match(r"[-+](?![-+]{2} )", line)]
    pieces = (re.sub(r"^(return|if|elif|while|yield) |:$", "", line) for line in lines)
    return any(len(piece) >= _MIN_SECRET and piece in issue for piece in pieces)


def _report(tree: Tree, case: Case, own_names: frozenset[str], count: int) -> Iterator[tuple[bool, str]]:
    found, message = find_test(tree, case.name), steady(case.message)
    if not found or not message:
        return
    path, test = found
    reached = [line for file, line in case.frames if file.endswith(f"/{path}") and line in test.lines]
    statements = [each for each in test.node.body if not reached or each.lineno <= reached[0]]
    code = _code(tree[path].text, test, statements)
    if not statements or code.count("\n") > _MAX_CODE_LINES:
        return
    error = re.match(r"(?:\w+\.)*(\w+)(:|$)", message.partition("\n")[0])
    is_crash = error is not None and error[1] not in ("AssertionError", "Failed")
    subject = _subject(statements, own_names)
    if error and is_crash:
        title = f"Unexpected {error[1]} from {subject}"
    elif re.search("not raised|DID NOT RAISE", message):
        title = f"No error from {subject} where one is due"
    else:
        title = f"Wrong result from {subject}"
    variant = f" (for the case `{case.name.partition('[')[2][:-1]}`)" if case.name.endswith("]") else ""
    others = "\n\nOther uses have stopped working too, so please fix the cause." if count > 1 else ""
    yield (
        is_crash,
        f"{title}\n\nThis used to work{variant}:\n\n```python\n{code}\n```\n\n"
        f"Now it ends with:\n\n```\n{message}\n```{others}",
    )


def _code(source: str, test: Definition, statements: list[ast.stmt]) -> str:
    """Give the test as far as it ran, after the imports that it uses."""
    lines, module = lines_of(source), parse(source)
    last = statements[-1].end_lineno if statements else 0
    shown = textwrap.dedent("".join(lines[test.lines[0] - 1 : last]).replace("\r\n", "\n")).rstrip()
    used, imports = set(re.findall(r"\w+", shown)), []
    for node in module.body if module else ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [each for each in node.names if (each.asname or each.name).partition(".")[0] in used]
            imports += [ast.unparse(node)] if node.names else []
    return "\n\n".join(filter(None, ["\n".join(imports), shown]))


def _subject(statements: list[ast.stmt], own_names: frozenset[str]) -> str:
    """Name the last thing of the project that the test used, which need not be where the bug is."""
    nodes = [node for statement in reversed(statements) for node in ast.walk(statement)]
    variables = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    for node in nodes:
        name = getattr(node, "attr", getattr(node, "id", None))
        if name in own_names and name not in variables and not str(name).endswith(("Error", "Exception")):
            return f"`{name}`"
    return "the library"
