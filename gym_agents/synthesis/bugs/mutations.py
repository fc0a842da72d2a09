"""Small wrong changes to a function. Its syntax tree says where, and all other text stays as it was."""

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from gym_agents.repos.outline import Function, outline

_OPERATORS: dict[type, tuple[str, tuple[str, ...]]] = {
    ast.Lt: ("<", ("<=", ">")),
    ast.LtE: ("<=", ("<", ">=")),
    ast.Gt: (">", (">=", "<")),
    ast.GtE: (">=", (">", "<=")),
    ast.Eq: ("==", ("!=",)),
    ast.NotEq: ("!=", ("==",)),
    ast.In: ("in", ("not in",)),
    ast.NotIn: ("not in", ("in",)),
    ast.Is: ("is", ("is not",)),
    ast.IsNot: ("is not", ("is",)),
    ast.Add: ("+", ("-",)),
    ast.Sub: ("-", ("+",)),
    ast.Mult: ("*", ("+",)),
    ast.Div: ("/", ("//",)),
    ast.FloorDiv: ("//", ("/", "%")),
    ast.Mod: ("%", ("//",)),
    ast.BitOr: ("|", ("&",)),
    ast.BitAnd: ("&", ("|",)),
    ast.And: ("and", ("or",)),
    ast.Or: ("or", ("and",)),
}
_LOOK_ALIKES = {
    name: other
    for pair in (
        ("min", "max"),
        ("any", "all"),
        ("startswith", "endswith"),
        ("lower", "upper"),
        ("ljust", "rjust"),
        ("lstrip", "rstrip"),
        ("find", "rfind"),
        ("partition", "rpartition"),
        ("keys", "values"),
        ("append", "extend"),
        ("bisect_left", "bisect_right"),
        ("floor", "ceil"),
    )
    for name, other in (pair, pair[::-1])
}
_WRAPPERS = ("sorted", "reversed", "abs", "list", "tuple", "set", "dict", "int", "str", "round")
_TIDIERS = ("strip", "lstrip", "rstrip", "lower", "upper", "casefold", "copy")
# A changed message is no bug, and Python 3.11 misplaces what is inside an f-string.
_LEFT_ALONE = (ast.Raise, ast.Assert, ast.JoinedStr, ast.arguments)

Located = ast.expr | ast.stmt | ast.keyword
Edit = tuple[str, int, int, bytes]


@dataclass(frozen=True, slots=True)
class Mutation:
    path: str
    function: str
    kind: str
    start: int
    end: int
    replacement: bytes

    def applied_to(self, content: bytes) -> bytes:
        return content[: self.start] + self.replacement + content[self.end :]


def mutations_of(path: str, content: bytes) -> list[Mutation]:
    """List the mutations of every function in a file. A few may not parse."""
    try:
        definitions = outline(content.decode())
    except UnicodeDecodeError:
        return []
    source = _Source(content)
    return [
        Mutation(path, definition.name, *edit)
        for definition in definitions
        if isinstance(definition.node, Function)
        for edit in source.edits(definition.node)
    ]


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    waiting = [node]
    while waiting:
        if not isinstance(each := waiting.pop(), _LEFT_ALONE):
            yield each
            notes = (getattr(each, "annotation", None), getattr(each, "returns", None))
            waiting += [child for child in ast.iter_child_nodes(each) if child not in notes]


class _Source:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._starts = [0, *itertools.accumulate(map(len, content.splitlines(keepends=True)))]
        self._starts[0] = 3 if content.startswith(b"\xef\xbb\xbf") else 0

    def edits(self, function: Function) -> Iterator[Edit]:
        parameters = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
        for node in (each for statement in function.body for each in _walk(statement)):
            yield from self._operators(node)
            yield from self._values(node, parameters)
            if isinstance(node, ast.Call):
                yield from self._calls(node)
        for node in _walk(function):
            yield from self._statements(node)

    def _span(self, node: Located) -> tuple[int, int]:
        end = self._starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return self._starts[node.lineno - 1] + node.col_offset, end

    def _text(self, node: Located) -> bytes:
        return self._content[slice(*self._span(node))]

    def _operators(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Compare(left, operators, others):
                for before, operator, after in zip([left, *others], operators, others, strict=False):
                    yield from self._between("comparison", before, operator, after)
            case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
                yield from self._between("arithmetic", left, operator, right)
            case ast.BoolOp(operator, values):
                yield from self._between("logic", values[0], operator, values[1])
                for value in (values[0], values[-1]):
                    yield "lost condition", *self._span(node), self._text(value)
            case ast.UnaryOp(ast.Not()):
                yield "logic", *self._span(node), self._text(node).removeprefix(b"not").lstrip()

    def _between(self, kind: str, left: ast.expr, operator: ast.AST, right: ast.expr) -> Iterator[Edit]:
        start, end = self._span(left)[1], self._span(right)[0]
        sign, others = _OPERATORS.get(type(operator), ("", ()))
        gap = self._content[start:end]
        if sign.encode() in gap and b"#" not in gap:
            for other in others:
                yield kind, start, end, gap.replace(sign.encode(), other.encode())

    def _values(self, node: ast.AST, parameters: list[str]) -> Iterator[Edit]:
        match node:
            case ast.Constant(bool(value)):
                yield "constant", *self._span(node), str(not value).encode()
            case ast.Constant(int(value)) if value < 10**9:
                start, end = self._span(node)
                # Nobody writes -0.
                lowest = 1 if self._content[start - 1 : start] == b"-" else 0
                for other in (value + 1, value - 1)[: 1 + (value > lowest)]:
                    yield "constant", start, end, str(other).encode()
            case ast.Name(name, ast.Load()) if name in parameters and len(parameters) > 1:
                yield "wrong variable", *self._span(node), parameters[parameters.index(name) - 1].encode()

    def _calls(self, call: ast.Call) -> Iterator[Edit]:
        name = getattr(call.func, "attr", getattr(call.func, "id", ""))
        end = self._span(call.func)[1]
        if name in _LOOK_ALIKES:
            yield "wrong call", end - len(name), end, _LOOK_ALIKES[name].encode()
        if isinstance(call.func, ast.Name) and name in _WRAPPERS and len(call.args) == 1:
            yield "lost call", *self._span(call), self._text(call.args[0])
        if isinstance(call.func, ast.Attribute) and name in _TIDIERS:
            yield "lost call", *self._span(call), self._text(call.func.value)
        if len(call.args) > 1 and name not in ("isinstance", "issubclass", "getattr", "hasattr"):
            first, second = map(self._span, call.args[:2])
            swapped = (
                self._text(call.args[1]) + self._content[first[1] : second[0]] + self._text(call.args[0])
            )
            yield "swapped arguments", first[0], second[1], swapped
        arguments: list[Located] = [*call.args, *call.keywords]
        if call.keywords and len(arguments) > 1:
            yield "lost argument", self._span(arguments[-2])[1], self._span(arguments[-1])[1], b""

    def _statements(self, node: ast.AST) -> Iterator[Edit]:
        if isinstance(node, ast.Break | ast.Continue):
            yield "logic", *self._span(node), b"continue" if isinstance(node, ast.Break) else b"break"
        for block in (getattr(node, name, None) for name in ("body", "orelse")):
            for statement in block if isinstance(block, list) and len(block) > 1 else ():
                start, end = self._starts[statement.lineno - 1], self._starts[statement.end_lineno]
                stands_alone = re.fullmatch(rb"\s*", self._content[start : self._span(statement)[0]])
                if stands_alone and _can_be_lost(statement):
                    yield "lost statement", start, end, b""


def _can_be_lost(statement: ast.stmt) -> bool:
    """Losing a name's only assignment gives a NameError, which points straight at the gap."""
    match statement:
        case ast.Expr(ast.Call()) | ast.AugAssign() | ast.Delete() | ast.If(orelse=[]):
            return True
        case ast.Assign([ast.Attribute() | ast.Subscript()]):
            return True
        case ast.Assign([ast.Name(name)], value):
            return any(isinstance(each, ast.Name) and each.id == name for each in ast.walk(value))
    return False
