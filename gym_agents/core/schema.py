"""Validates the files that people write, and words what is wrong with them."""

import re
import typing
from collections.abc import Iterable
from typing import Any, TypeVar

import pydantic
import yaml

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.yaml_nodes import SCALARS, compose_yaml, invalid_yaml, line_of


class _UnknownKey(ValueError):
    def __init__(self, key: object, known: Iterable[str]) -> None:
        super().__init__(unknown_name("key", key, known))
        self.key = key


class Strict(pydantic.BaseModel):
    """A frozen record that refuses unknown keys and suggests the nearest known one."""

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key in data:
                if key not in cls.model_fields:
                    raise _UnknownKey(key, cls.model_fields)
        return data


Record = TypeVar("Record", bound=Strict)


def validate(kind: type[Record], data: object, source: object, node: yaml.Node | None = None) -> Record:
    """Build a record, or raise one message that names the source, the key and the cause.

    Given the node that the data came from, it also names the line.
    """
    try:
        return kind.model_validate(data)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["type"] == "missing":
            message = "this key is required"
        elif first["type"] != "value_error":
            message += f", not {str(first['input'])[:60]!r}"
        keys = [part for part in first["loc"] if not str(part).startswith("<")]
        place, cause = ".".join(map(str, keys)), first.get("ctx", {}).get("error")
        if line := line_of(node, [*keys, cause.key] if isinstance(cause, _UnknownKey) else keys):
            source = f"{source}, line {line}"
        ending = "" if message.endswith("?") else "."
        raise InputError(f"{source}: {place + ': ' if place else ''}{message}{ending}") from None


class _Discriminator(pydantic.Discriminator):
    """Hashable in spite of its error's context, so that a tagged union may be optional."""

    def __hash__(self) -> int:
        return hash(self.discriminator)


def tagged(key: str, **kinds: type[Strict]) -> Any:
    """Build the annotation of a union whose member is named by one key."""

    def tag_of(value: Any) -> str:
        return f"<{value.get(key) if isinstance(value, dict) else getattr(value, key, None)}>"

    members = tuple(typing.Annotated[kind, pydantic.Tag(f"<{name}>")] for name, kind in kinds.items())
    discriminator = _Discriminator(
        tag_of,
        custom_error_type="value_error",
        custom_error_context={"error": f"{key} must be one of: {', '.join(kinds)}"},
    )
    return typing.Annotated[typing.Union[members], discriminator]  # noqa: UP007 (built from a tuple)


class _Constructor(yaml.constructor.SafeConstructor):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError):
            problem = f"{node.value!r:.40} cannot be read as {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


def value_of(node: yaml.Node | None, source: object) -> Any:
    try:
        return node and _Constructor().construct_document(node)
    except yaml.MarkedYAMLError as error:
        raise invalid_yaml(error, source) from None


def parse_yaml(text: str, source: object) -> Any:
    """Parse YAML, or raise one message that names the source and the line."""
    return value_of(compose_yaml(text, source), source)


def parse_assignment(text: str) -> tuple[str, Any]:
    """Read `KEY=VALUE`. Numbers, true, false, null, lists and mappings are YAML; the rest is text."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"Expected KEY=VALUE, not {text!r:.200}.")
    bare = value.strip()
    is_yaml = bare.startswith(("[", "{", '"', "'")) or any(
        re.fullmatch(SCALARS[kind], bare) for kind in ("null", "bool", "int", "float")
    )
    return key.strip(), parse_yaml(bare, text[:200]) if bare and is_yaml else value
