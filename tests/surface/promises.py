"""Reads off the package what users' programs can rely on, as named sets of short facts."""

import ast
import dataclasses
import enum
import importlib
import inspect
import re
import types
import typing
from pathlib import Path

import click
import pydantic

import gym_agents
from gym_agents.agents.context.settings import BUILT_IN as STRATEGIES
from gym_agents.benchmarks.export.writing import FORMATS
from gym_agents.benchmarks.suites.file import SuiteFile
from gym_agents.cli import commands
from gym_agents.core.options import parameters_of
from gym_agents.core.registry import factory_of
from gym_agents.envs import BUILT_IN
from gym_agents.envs.web.own_site import task_file
from gym_agents.synthesis.written import WrittenTask, _WrittenPick
from gym_agents.trainers.advantages.estimator import BUILT_IN as ESTIMATORS
from gym_agents.trainers.advantages.estimator import Estimator
from gym_agents.trainers.methods import METHODS
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.rewards.settings import BUILT_IN as TERMS
from gym_agents.trainers.trl.config import Options as TrlOptions
from gym_agents.worlds import Money

SEPARATOR = " ; "
# Members and `parameters=` that only the package itself uses, and classes that only it makes: not promised.
INTERNAL = {
    "Prompt": {"word", "system_text", "without_help", "is_whole", "shows_choices", "messages"},
    "Desk": {"()", "wants_help", "finish"},
    "ChatAgent": {"with_model", "settings", "companions="},
    "Opening": {"allowed"},
    "Seat": {"briefing"},
    "TextGame": {"advance", "cast"},
    "TaskBase": {"()", "moves", "task_key"},
    "ToolTask": {"()"},
    "RemoteEnv": {"()"},
    "EnvServer": {"has_token"},
    "ToolServer": {"has_token"},
    "Money": set(vars(Money)),
    "WorldConnection": {"()", "close"},
}
_METHODS = (types.FunctionType, classmethod, staticmethod)
_STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def read_record(path):
    lines = (line.partition(": ") for line in path.read_text(encoding="utf-8").splitlines())
    return {name: facts.split(SEPARATOR) for name, _, facts in lines}


def public_modules():
    """Give the packages that have an `__all__`, without importing any other."""
    root = Path(gym_agents.__file__).parent
    exporting = [path.parent for path in sorted(root.rglob("__init__.py")) if "__all__" in path.read_text()]
    return [importlib.import_module(".".join(path.relative_to(root.parent).parts)) for path in exporting]


def names():
    """Give each public name with its parameters, and what its classes and results hold."""
    found = {}
    for module in public_modules():
        for name in module.__all__:
            _describe(f"{module.__name__}.{name}", getattr(module, name), found)
    return found


def _describe(name, value, found):
    if not inspect.isclass(value):
        found[name] = _parameters(value) if inspect.isfunction(value) else ["a value"]
        if inspect.isfunction(value):
            _describe_results(inspect.signature(value).return_annotation, found)
        return
    ours = [base for base in value.__mro__ if base.__module__.startswith("gym_agents")]
    members = {key: each for base in reversed(ours) for key, each in vars(base).items() if key[0] != "_"}
    internal = {"model_config"}.union(*(INTERNAL.get(base.__name__, ()) for base in ours))
    methods = {key for key, each in members.items() if isinstance(each, _METHODS)} - internal
    attributes = set(members).union(*map(_fields, ours)) - methods - internal
    is_made_by_users = "()" not in internal and not getattr(value, "_is_protocol", False)
    has_parameters = is_made_by_users and not issubclass(value, enum.Enum | Exception)
    bases = [f"is a {base.__name__}" for base in value.__mro__[1:] if base.__name__ in gym_agents.__all__]
    facts = _parameters(value) if has_parameters else ["a class"]
    found[name] = [*(fact for fact in facts if fact.partition("=")[0] + "=" not in internal), *bases]
    found[name] += [f".{key}" for key in sorted(attributes)]
    found.update({f"{name}.{key}": _parameters(getattr(value, key)) for key in sorted(methods)})


def _fields(kind):
    """Give what a class declares, and what it sets on its instances."""
    assigned = (
        node.attr
        for node in ast.walk(ast.parse(inspect.getsource(kind)))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) == "self"
    )
    return {key for key in [*inspect.get_annotations(kind), *assigned] if key[0] != "_"}


def _describe_results(annotation, found):
    for inner in typing.get_args(annotation):
        _describe_results(inner, found)
    if dataclasses.is_dataclass(annotation) and f"result {annotation.__name__}" not in found:
        fields = dataclasses.fields(annotation)
        found[f"result {annotation.__name__}"] = [f".{each.name}" for each in fields if each.name[0] != "_"]
        for each in fields:
            _describe_results(each.type, found)


def _parameters(function):
    """The required ones are one fact, since one more of them is a break too."""
    required, optional = [], []
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name.startswith("_"):
            continue
        if each.kind in _STARS:
            optional.append(_STARS[each.kind])
        elif each.default is each.empty:
            required.append(each.name)
        else:
            position = "" if each.kind is each.KEYWORD_ONLY else f"{place}:"
            optional.append(f"{position}{each.name}={_shown(each.default)}")
    return [f"{'async ' * inspect.iscoroutinefunction(function)}({', '.join(required)})", *optional]


def _shown(default):
    is_plain = default is None or type(default) in (bool, int, float, str) or default == ()
    return repr(default) if is_plain and len(repr(default)) < 40 else "..."


def flags():
    """Give what users type: commands, environments' options, and recipes' names and keys."""
    found = dict(_commands("gym-agents", commands))
    for env in BUILT_IN:
        parameters, _ = parameters_of(factory_of(env))
        required = [name for name, each in parameters.items() if each.default is each.empty]
        optional = [
            f"{name}={_shown(each.default)}" for name, each in parameters.items() if name not in required
        ]
        choices = _choices({name: each.annotation for name, each in parameters.items()})
        found[env] = [f"({', '.join(required)})", *optional, *choices]
    found["recipes"], found["methods"] = list(gym_agents.list_recipes()), list(METHODS)
    found["context strategies"], found["export formats"] = list(STRATEGIES), list(FORMATS)
    for name in ESTIMATORS:
        options = Estimator.of(name).options
        found[f"estimator {name}"] = ["()", *(f"{key}={_shown(each)}" for key, each in options.items())]
    found["reward terms"] = list(TERMS)
    found["browser task keys"] = [*task_file._FILE_KEYS, *task_file._TASK_KEYS, *task_file._CHECK_KEYS]
    sources = (path.read_text("utf-8") for path in Path(gym_agents.__file__).parent.rglob("*.py"))
    found["variables"] = sorted({name for text in sources for name in re.findall(r"GYM_AGENTS_\w+", text)})
    for section in (Recipe, TrlOptions, *TERMS.values(), SuiteFile, WrittenTask, _WrittenPick):
        _describe_settings(section, found)
    return found


def _commands(name, command):
    required = [each.opts[0] for each in command.params if each.required]
    optional = [
        flag + (f"={each.default}" if type(each.default) in (int, float, str) else "")
        for each in command.params
        if not each.required
        for flag in each.opts + each.secondary_opts
    ]
    yield name, [f"({', '.join(required)})", *optional]
    for word, inner in command.commands.items() if isinstance(command, click.Group) else ():
        yield from _commands(f"{name} {word}", inner)


def _describe_settings(annotation, found):
    for inner in typing.get_args(annotation):
        _describe_settings(inner, found)
    is_section = inspect.isclass(annotation) and issubclass(annotation, pydantic.BaseModel)
    if is_section and (name := f"section {annotation.__name__}") not in found:
        fields = {each.alias or key: each for key, each in annotation.model_fields.items()}
        required = [key for key, each in fields.items() if each.is_required()]
        optional = [f"{key}={_shown(each.default)}" for key, each in fields.items() if key not in required]
        choices = _choices({key: each.annotation for key, each in fields.items()})
        found[name] = [f"({', '.join(required)})", *optional, *choices]
        for each in fields.values():
            _describe_settings(each.annotation, found)


def _choices(annotations):
    return [f"{key} may be {value!r}" for key, each in annotations.items() for value in _literals(each)]


def _literals(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    return [value for inner in typing.get_args(annotation) for value in _literals(inner)]


def names_in(text):
    """Give the dotted names of the package that a page imports or mentions."""
    imports = re.findall(r"^from (gym_agents[\w.]*) import (.*)", text, re.MULTILINE)
    imported = {f"{module}.{name.strip()}" for module, names in imports for name in names.split(",")}
    return imported | set(re.findall(r"(?<!from )(?<![\"\w])gym_agents(?:\.\w+)+", text))
