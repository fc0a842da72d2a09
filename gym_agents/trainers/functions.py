"""Checks the options that a recipe gives to an estimator or a reward function against its parameters."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

import pydantic

from gym_agents.core.schema import Strict, validate


def options_for(
    name: str, function: Callable[..., Any], given: Mapping[str, Any], supplied: Collection[str] = ()
) -> dict[str, Any]:
    """Give every option, defaults too. The first parameter, and those `supplied`, are the trainer's."""
    fields: dict[str, Any] = {
        each.name: (_checkable(each.annotation), ... if each.default is each.empty else each.default)
        for each in later_parameters(function)
        if each.name not in supplied and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    }
    return dict(validate(pydantic.create_model("Options", __base__=Strict, **fields), dict(given), name))


def later_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Give all but the first."""
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError:
        # A name that was imported for a type checker alone.
        signature = inspect.signature(function)
    return list(signature.parameters.values())[1:]


def _checkable(annotation: Any) -> Any:
    """Give the type that an option is checked against. One that pydantic does not know takes anything."""
    if annotation is inspect.Parameter.empty or isinstance(annotation, str):
        return Any
    try:
        pydantic.TypeAdapter(annotation)
    except pydantic.PydanticSchemaGenerationError:
        return Any
    return annotation
