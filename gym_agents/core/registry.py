"""Finds environments by id: built in, registered in code, installed as plug-ins, or known to Gymnasium."""

import difflib
import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium

from gym_agents.core.base import EnvBase
from gym_agents.core.errors import GymAgentsError, InputError, unknown_name
from gym_agents.core.hashing import digest_files
from gym_agents.core.importing import cause_of, import_source, load
from gym_agents.core.listing import Listing
from gym_agents.core.notes import warn_once
from gym_agents.core.options import checked_options, parameters_of
from gym_agents.core.plain import PLAIN_OPTIONS, GymnasiumId, PlainEnv
from gym_agents.core.plugins import Plugin, find_plugins

NAMESPACE = "GymAgents"

Factory = Callable[..., Any]

_ID = r"\w[\w.-]*-v\d+"
_INSTALLED = {"site-packages", "dist-packages"}
QUESTIONS = "Questions-v0"
_QUESTION_FILES = (".csv", ".tsv", ".jsonl", ".json", ".parquet")

_targets: dict[str, str | Factory] = {}
_packages: dict[str, str] = {}
"""The plug-in that each installed id is from."""
_skipped: list[Plugin] = []


def register(env_id: str, target: str | Factory) -> None:
    """Give an id to a class or function, or to `"module:Class"`, which is imported when first made."""
    if not re.fullmatch(_ID, env_id):
        raise InputError(f"An environment id is a name and a version, like 'Maze-v0', not {env_id!r}.")
    # Running a notebook cell again defines a new class of the same name, which may take over.
    if env_id in _targets and _describe(_targets[env_id]) != _describe(target):
        raise InputError(f"{env_id} is already registered, as {_describe(_targets[env_id])}.")
    _targets[env_id] = target
    gymnasium.registry.pop(f"{NAMESPACE}/{env_id}", None)
    gymnasium.register(f"{NAMESPACE}/{env_id}", entry_point=target)


def register_plugins() -> None:
    """Register the entry points of installed packages. Nothing of theirs is imported, and nothing raises."""
    plugins = list(find_plugins())
    for plugin in plugins:
        rivals = {each.package for each in plugins if each.env_id == plugin.env_id} - {plugin.package}
        fault = plugin.fault
        if rivals and not fault:
            # Letting the first win would leave it to the order of a folder's files.
            fault = f"{', '.join(sorted(rivals))} has that id too. Uninstall one, or use {plugin.target}."
        if not fault:
            try:
                register(plugin.env_id, plugin.target)
                _packages[plugin.env_id] = plugin.package
            except (InputError, gymnasium.error.Error) as error:
                fault = str(error)
        if fault:
            _skipped.append(replace(plugin, fault=fault))


def registered_ids() -> list[str]:
    return sorted(_targets)


def target_of(env: str) -> str | Factory:
    """Give what an id stands for. A file of questions, `file.py:Class` and the like stand for themselves."""
    env_id = env.removeprefix(f"{NAMESPACE}/")
    if env_id in _targets:
        if faults := _faults(env_id):
            warn_once(faults)
        return _targets[env_id]
    if ":" in env or is_question_file(env):
        return env
    if env.endswith(".py"):
        raise InputError(f"Name the class in the file too: {env}:ClassName")
    if faults := _faults(env_id):
        raise InputError(faults)
    # None of Gymnasium's own is over text, and its FrozenLake-v1 is a slip for ours.
    if (spec := gymnasium.registry.get(env)) and not str(spec.entry_point).startswith("gymnasium."):
        with failures_explained(env):
            return GymnasiumId(spec)
    raise InputError(f"{_unknown(env)} {_faults('')}".strip())


def factory_of(env: str) -> Factory:
    """Give the class or function behind an id, importing it if need be."""
    target = target_of(QUESTIONS if is_question_file(env) else env)
    if not isinstance(target, str):
        return target
    try:
        source, _, name = target.rpartition(":")
        if not hasattr(import_source(source), name) and name in gymnasium.registry:
            with failures_explained(env):
                return GymnasiumId(gymnasium.registry[name])
        return load(target)
    except InputError as error:
        if package := _packages.get(env.removeprefix(f"{NAMESPACE}/")):
            raise InputError(f"The plug-in {package} is broken. {error}") from error
        raise


def make(env: str, /, *, parallel: bool = False, **options: Any) -> Any:
    """Make an environment from its id, from `file.py:Class` or from a file of questions.

    A game comes in PettingZoo's AEC form, or in the Parallel form with `parallel=True`. With `seat=` or
    `opponent=`, it is one seat against the others' scripts, as a Gymnasium environment.
    """
    if is_question_file(env):
        env, options = QUESTIONS, {"questions": env} | options
    factory = factory_of(env)
    if options.keys() & {"seat", "opponent"}:
        factory = _seat_factory(env, factory)
    added = {name: options.pop(name) for name in PLAIN_OPTIONS if name in options and _lacks(factory, name)}
    options = checked_options(env, factory, options)
    made = factory(**options)
    spec = gymnasium.registry.get(f"{NAMESPACE}/{env.removeprefix(f'{NAMESPACE}/')}")
    if spec and isinstance(made, gymnasium.Env):
        spec = replace(spec, entry_point=factory) if isinstance(factory, functools.partial) else spec
        made.unwrapped.spec = replace(spec, kwargs=options, order_enforce=False, disable_env_checker=True)
    if isinstance(made, gymnasium.Env) and not isinstance(made.unwrapped, EnvBase):
        registered = factory.spec if isinstance(factory, GymnasiumId) else None
        made = PlainEnv(made, env, registered, has_own_limit=not _lacks(factory, "max_turns"), **added)
    elif added:
        made.close()
        raise InputError(unknown_name(f"{env} option", min(added), parameters_of(factory)[0]))
    return _parallel_form(env, made) if parallel else made


def make_for_split(env: str, options: Any, split: str) -> Any:
    """Make an environment on a split. One that takes no `split` has the same tasks in all."""
    if not _lacks(factory_of(env), "split"):
        return make(env, **{**options, "split": split})
    made = make(env, **options)
    if split == "test":
        warn_once(f"{env} has no splits, so these tasks are not held out from any training on it.")
    return made


@contextmanager
def failures_explained(env: str) -> Iterator[None]:
    """Around a first trial of an environment: if it cannot even start, that is bad input."""
    try:
        yield
    except GymAgentsError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{env} could not be started: {cause_of(error)}") from error


def source_fingerprint(env: str) -> str:
    """Hash the file of `file.py:Class`, which has no version to tell of a change."""
    source = env.rpartition(":")[0]
    return digest_files([Path(source).expanduser()]) if source.endswith(".py") else ""


def code_fingerprint(env: str) -> str:
    """Hash an environment's file while it may be edited: one named by its path, or an editable plug-in's."""
    env_id = env.removeprefix(f"{NAMESPACE}/")
    target = _targets.get(env_id, env)
    if not isinstance(target, str):
        return ""
    if env_id not in _packages:
        return source_fingerprint(target)
    # The module that the entry point names may only import the class.
    modules = import_source(target.rpartition(":")[0]), inspect.getmodule(factory_of(env))
    paths = dict.fromkeys(Path(getattr(module, "__file__", None) or "") for module in modules)
    editable = [each for each in paths if each.is_file() and not _INSTALLED & set(each.parts)]
    return digest_files(editable) if editable else ""


def list_envs() -> list[Listing]:
    """Describe every registered environment. A plug-in that is broken is listed with the cause."""
    skipped = [Listing.broken(f"{each.env_id} ({each.package})".strip(), _fault(each)) for each in _skipped]
    return [*map(_listing, registered_ids()), *skipped]


def is_question_file(env: str) -> bool:
    return env.lower().endswith(_QUESTION_FILES) and ".py:" not in env


def _unknown(env: str) -> str:
    with suppress(OSError, ValueError):
        if env and any([*Path(env).glob("world.json"), *Path(env).glob("*/world.json")]):
            return f"{env} is a folder of tool worlds. Play it as: ToolWorld-v0 -o world={env}"
    is_new = re.fullmatch(_ID, env) and not difflib.get_close_matches(env, _targets, cutoff=0.8)
    advice = " If it is your own, install its package first." if is_new else ""
    return unknown_name("environment", env, _targets) + advice


def _lacks(factory: Factory, option: str) -> bool:
    """The `**kwargs` of a plain environment were not written with our options in mind."""
    parameters, takes_any = parameters_of(factory)
    is_plain = isinstance(factory, GymnasiumId) or (
        isinstance(factory, type) and issubclass(factory, gymnasium.Env) and not issubclass(factory, EnvBase)
    )
    return option not in parameters and (is_plain or not takes_any)


def _fault(plugin: Plugin) -> str:
    return f"The plug-in {plugin.package} was skipped. {plugin.fault}"


def _faults(env_id: str) -> str:
    return " ".join(_fault(each) for each in _skipped if each.env_id == env_id)


def _seat_factory(env: str, factory: Factory) -> Factory:
    """Leave anything but a game as it is, and also a game that has such options of its own."""
    from gym_agents.core.game import TextGame
    from gym_agents.core.one_seat import OneSeat

    is_game = isinstance(factory, type) and issubclass(factory, TextGame)
    if not is_game or parameters_of(factory)[0].keys() & {"seat", "opponent"}:
        return factory
    return functools.partial(OneSeat, env)


def _parallel_form(env: str, made: Any) -> Any:
    from pettingzoo import ParallelEnv

    from gym_agents.core.game import TextGame
    from gym_agents.core.parallel import ParallelGame

    if isinstance(made, TextGame):
        return ParallelGame(made)
    if not isinstance(made, ParallelEnv):
        raise InputError(f"{env} has no Parallel form.")
    return made


def _describe(target: str | Factory) -> str:
    if isinstance(target, str):
        return target
    return f"{target.__module__}:{getattr(target, '__qualname__', repr(target))}"


def _listing(env_id: str) -> Listing:
    try:
        return Listing.of(env_id, factory_of(env_id))
    except InputError as error:
        return Listing.broken(env_id, str(error))
