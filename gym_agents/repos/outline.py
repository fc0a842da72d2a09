"""Finds the classes and functions of Python source. It is parsed, never run."""

import ast
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

Function = ast.FunctionDef | ast.AsyncFunctionDef

_PARSING = threading.Lock()
"""Neither the warning filters nor, in Python 3.11, the parser can be used by two threads at once."""


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    """With the classes around it: `Cache.get`."""
    node: Function | ast.ClassDef

    @property
    def is_function(self) -> bool:
        return not isinstance(self.node, ast.ClassDef)

    @property
    def lines(self) -> range:
        """The numbers of its lines, from its first decorator."""
        first = min(each.lineno for each in (self.node, *self.node.decorator_list))
        return range(first, (self.node.end_lineno or first) + 1)


def parse(source: str) -> ast.Module | None:
    with _PARSING, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source.removeprefix("\ufeff"))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def outline(source: str) -> list[Definition]:
    """What a function defines inside itself counts as part of it. Broken source has no definitions."""
    module = parse(source)
    return list(_definitions(module, "")) if module else []


def _definitions(parent: ast.AST, prefix: str) -> Iterator[Definition]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, Function | ast.ClassDef):
            yield Definition(prefix + node.name, node)
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.If | ast.Try | ast.With | ast.ExceptHandler):
            yield from _definitions(node, prefix)
