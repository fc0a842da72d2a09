"""Parses YAML into nodes, within limits, and refuses what YAML would read otherwise than it was meant."""

import re
from collections.abc import Iterable
from pathlib import Path

import yaml

from gym_agents.core.errors import InputError
from gym_agents.core.files import read_text

MAX_YAML_MB = 4
MAX_DEPTH = 50

SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(_[0-9]{3})+)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}

_ENDING_BLANKS = re.compile(r"(?<![ \t\xa0])[ \t\xa0]++(?=[\r\n]|\Z)")
# Text that is pasted from a web page has these, and YAML takes them for letters.
_NO_BREAK_SPACE = re.compile(r"^[ -]*+(?:[\w-]++:)?\xa0", re.MULTILINE)
_USE_PLAIN_SPACES = "there is a no-break space here. Use plain spaces."
_HASH = re.compile(r" #[^\s#]| +#[0-9]")


class _Refusal(yaml.MarkedYAMLError):
    """Valid YAML, which we do not take."""

    def __init__(self, mark: yaml.Mark, problem: str) -> None:
        super().__init__(problem=problem, problem_mark=mark)


class _Composer(yaml.SafeLoader):
    """YAML as people expect it: `1e-5` is a number, and `no`, `010` and `18:40` are text."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}
        """Each finished node's depth and characters, with its aliases written out."""

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        mark = event.start_mark
        self._depth += 1
        self._require_within_limits(mark, self._depth, 0)
        node = super().compose_node(parent, index)
        self._depth -= 1
        if not isinstance(event, yaml.AliasEvent):
            self._finish(node)
        elif node not in self._extents:
            raise _Refusal(mark, f"*{event.anchor} is used inside itself.")
        return node

    def _finish(self, node: yaml.Node) -> None:
        if isinstance(node, yaml.ScalarNode):
            _check_scalar(node)
            self._extents[node] = (1, len(node.value) + 1)
            return
        children = node.value
        if isinstance(node, yaml.MappingNode):
            _check_keys(node)
            children = [each for pair in node.value for each in pair]
        extents = [self._extents[child] for child in children]
        depth, size = max((each[0] for each in extents), default=0), sum(each[1] for each in extents)
        self._extents[node] = (depth + 1, size + 1)
        self._require_within_limits(node.start_mark, depth + 1, size)

    def _require_within_limits(self, mark: yaml.Mark, depth: int, size: int) -> None:
        if depth > MAX_DEPTH:
            raise _Refusal(mark, f"this is nested more than {MAX_DEPTH} deep, which is the limit.")
        if size > MAX_YAML_MB * 2**20:
            raise _Refusal(mark, f"its aliases make this larger than {MAX_YAML_MB} MB, which is the limit.")


_Composer.yaml_implicit_resolvers = {
    None: [(f"tag:yaml.org,2002:{kind}", re.compile(f"^(?:{form})$")) for kind, form in SCALARS.items()]
}


def read_yaml(path: Path) -> yaml.Node | None:
    return compose_yaml(read_text(path, MAX_YAML_MB), path)


def compose_yaml(text: str, source: object) -> yaml.Node | None:
    """Give the one document that is not empty, if there is one. Its marks are places in `text`."""
    # Blanks at the end of a line are never meant, and YAML refuses a tab there.
    text = _ENDING_BLANKS.sub(lambda blanks: " " * len(blanks[0]), text)
    try:
        nodes = yaml.compose_all(text, _Composer)
        documents = [node for node in nodes if node.value != "" or getattr(node, "style", None)]
        if len(documents) > 1:
            raise _Refusal(documents[1].start_mark, "a second document begins here. Give only one.")
    except yaml.MarkedYAMLError as error:
        if not isinstance(error, _Refusal) and (pasted := _NO_BREAK_SPACE.search(text)):
            line = text.count("\n", 0, pasted.end()) + 1
            raise InputError(f"{source}, line {line}: {_USE_PLAIN_SPACES}") from None
        raise invalid_yaml(error, source) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{source}, line {line}: YAML does not allow {text[error.position]!a}.") from None
    except (ValueError, OverflowError):
        raise InputError(f"{source}: this is not valid YAML: a number in it is out of range.") from None
    return documents[0] if documents else None


def invalid_yaml(error: yaml.MarkedYAMLError, source: object) -> InputError:
    place, problem = (
        f"{source}, line {error.problem_mark.line + 1 if error.problem_mark else 1}",
        error.problem,
    )
    if isinstance(error, _Refusal):
        return InputError(f"{place}: {problem}")
    if "'\\t'" in str(problem):
        advice = "Use spaces, not tabs."
    elif "double-quoted" in str(error.context) and "escape" in str(problem):
        advice = "Put text that has a backslash, such as a Windows path, in single quotes."
    else:
        advice = "Check the indents, and quote text that has a colon or begins with a sign."
    return InputError(f"{place}: this is not valid YAML: {problem}. {advice}")


def line_of(node: yaml.Node | None, keys: Iterable[object]) -> int | None:
    """Follow keys and positions as far as they lead, and give the line of the last."""
    line = None
    for key in keys:
        if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            named = node = node.value[key]
        elif isinstance(node, yaml.MappingNode) and (pairs := [p for p in node.value if p[0].value == key]):
            named, node = pairs[0]
        else:
            break
        line = named.start_mark.line + 1
    return line


def is_cut_by_a_hash(node: yaml.ScalarNode) -> bool:
    """Say whether a comment follows with no space after its `#`, as the `#12` of `order #12` does."""
    return node.style is None and bool(_HASH.match(node.end_mark.buffer or "", node.end_mark.pointer))


def _check_scalar(node: yaml.ScalarNode) -> None:
    if node.style is None and _NO_BREAK_SPACE.match(node.value):
        raise _Refusal(node.start_mark, _USE_PLAIN_SPACES)
    if is_cut_by_a_hash(node) and node.tag.endswith((":str", ":null")):
        buffer = node.end_mark.buffer or ""
        following = buffer[buffer.index("#", node.end_mark.pointer) + 1]
        # After one word, such as `easy #or hard`, it is surely a comment.
        if not node.value or " " in node.value or following.isdigit():
            raise _Refusal(
                node.end_mark, "YAML takes the # here for a comment. Quote the text, or put a space after #."
            )


def _check_keys(node: yaml.MappingNode) -> None:
    seen = set()
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _Refusal(key.start_mark, "a key must be text. Quote text that begins with a bracket.")
        if key.value in seen:
            raise _Refusal(key.start_mark, f"{key.value[:60]} is given twice.")
        seen.add(key.value)
        is_bare = value.value == "" and value.start_mark.index == value.end_mark.index >= key.end_mark.index
        between = (key.end_mark.buffer or "")[key.end_mark.pointer : value.start_mark.pointer]
        if node.flow_style and is_bare and ":" not in between:
            raise _Refusal(
                key.start_mark,
                f"{key.value[:60]!r} has no value. Between braces, write `key: value` with a space, "
                "write 0.5 and not 0,5, and quote text that has a comma.",
            )
