"""Reads a program or an answer from a reply, and words what the agent sees."""

import re
import textwrap

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.swe.python_tool.problem import Problem
from gym_agents.sandbox import Limits, Result

_BLOCKS = (
    ("<python>", "</python>"),
    ("```python\n", "\n```"),
    ("```py\n", "\n```"),
    ("<answer>", "</answer>"),
)
_FENCE = re.compile(r"\A\s*```(?:python|py)?[ \t]*\n|\n```\Z")
_TAG = re.compile(r"<(?=\||/?(?:python|answer|output|action|think|tool_call|tool_response)>)")
_KILLED = 137


def instructions(limits: Limits) -> str:
    return (
        "Solve the problem with Python. To run a program, reply <python>code</python>. What it prints, and "
        "the value of its last line, come back inside <output></output>. Each program starts afresh in the "
        "folder that holds the problem's files, and only files in that folder are kept for the next. It has "
        f"the standard library, no network and {limits.seconds:g} seconds. To finish, reply "
        "<answer>answer</answer>, with only the number or text asked for. You can answer once."
    )


def statement(problem: Problem) -> str:
    files = ", ".join(f"{name} ({len(content):,} bytes)" for name, content in problem.files.items())
    return f"{problem.question}\n\nFiles: {files}" if files else problem.question


def read_action(action: str) -> tuple[bool, str]:
    """Say whether the reply's first block is an answer, and give its text.

    An answer that follows a program was written without its output, and so is ignored.
    """
    blocks = []
    for opening, closing in _BLOCKS:
        start = action.find(opening)
        end = action.find(closing, start + len(opening))
        if start >= 0 and end >= 0:
            blocks.append((start, opening == "<answer>", action[start + len(opening) : end]))
    if blocks:
        _, is_answer, text = min(blocks)
        text = textwrap.dedent(_FENCE.sub("", text.rstrip())).strip()
        if text:
            return is_answer, text
    raise InvalidAction(
        "Reply with a program in a python tag to run it, or with your answer in an answer tag."
    )


def shown(result: Result, limits: Limits) -> str:
    parts = [_TAG.sub("&lt;", result.output.rstrip())]
    if result.status is None:
        parts.append(f"(Stopped after {limits.seconds:g} seconds.)")
    elif result.status == _KILLED:
        parts.append(f"(Killed, as for over {limits.memory_mb} MB of memory or for too many files.)")
    elif result.status:
        parts.append(f"(Exit status {result.status}.)")
    text = "\n".join(filter(None, parts)) or "(Nothing was printed.)"
    return f"<output>\n{text}\n</output>"
