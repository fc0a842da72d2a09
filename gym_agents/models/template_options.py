"""Fixes a chat template's variables, such as `enable_thinking`, by writing them into its source.

A saved tokenizer then carries the choice to whatever loads it, whatever that passes to the template.
"""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

import jinja2

from gym_agents.core.errors import InputError, unknown_name

_CONVERSATION = frozenset({"messages", "tools", "documents", "add_generation_prompt"})
# Chat templates are rendered with `trim_blocks`, which drops the newline after a statement.
_FIXED = re.compile(r'\{% set (\w+) = ("(?:[^"\\]|\\.)*"|true|false|none|[-+.e0-9]+) %\}\n')


def fix_options(template: str | Mapping[str, str], options: Mapping[str, Any]) -> str | dict[str, str]:
    """Give the template, or each of a tokenizer's named ones, with the options set. Earlier ones give way."""
    sources = [template] if isinstance(template, str) else template.values()
    known = {name for source in sources for name in _names_in(source)} - _CONVERSATION
    for name in options:
        if name not in known:
            hint = unknown_name("variable", name, known).partition(" Choose from")[0]
            raise InputError(f"template_options: the model's chat template would ignore this. {hint}")
    literals = {name: _literal(name, value) for name, value in options.items()}
    if isinstance(template, str):
        return _with_literals(template, literals)
    return {name: _with_literals(source, literals) for name, source in template.items()}


def _names_in(source: str) -> set[str]:
    """Lex it, since only transformers can parse the tags that it adds to Jinja."""
    try:
        return {text for _, kind, text in jinja2.Environment().lex(source) if kind == "name"}
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"The model's chat template is not valid Jinja: {error}") from None


def _with_literals(source: str, literals: Mapping[str, str]) -> str:
    earlier = {}
    while found := _FIXED.match(source):
        earlier[found[1]], source = found[2], source[found.end() :]
    lines = [f"{{% set {name} = {literal} %}}\n" for name, literal in {**earlier, **literals}.items()]
    return "".join(lines) + source


def _literal(name: str, value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, str) and value.lower() in ("true", "false"):
        raise InputError(
            f"template_options.{name} is text, which a template takes for true. Drop the quotes."
        )
    if isinstance(value, bool | int | str) or (isinstance(value, float) and math.isfinite(value)):
        return json.dumps(value, ensure_ascii=False)
    raise InputError(f"template_options.{name} must be true, false, null, a number or text, not {value!r}.")
