"""Finds environments by id: built in, registered in code, or installed as plug-ins."""

import functools
import importlib
import importlib.metadata
import importlib.util
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import gymnasium

from gym_agents.core.errors import GymAgentsError, InputError, describe_error, unknown_name
from gym_agents.core.hashing import digest, digest_files
from gym_agents.core.options import checked_options, parameters_of, required_options

PLUGIN_GROUP = "gym_agents.envs"
NAMESPACE = "GymAgents"

Factory = Callable[..., Any]

_targets: dict[str, str | Factory] = {}
_file_lock = threading.RLock()


@dataclass(frozen=True, slots=True)
class Listing:
    """One row of `gym-agents list`."""

    id: str
    api: str
    oracle: bool
    ready: bool
    """Whether it can be made here with no options."""
    needs: list[str]


def register(env_id: str, target: str | Factory) -> None:
    """Give an id to a class or function, or to `"module:Class"`, which is imported when first made."""
    if not re.fullmatch(r"\w[\w.-]*-v\d+", env_id):
        raise InputError(f"An environment id is a name and a version, like 'Maze-v0', not {env_id!r}.")
    # Running a notebook cell again defines a new class of the same name, which may take over.
    if env_id in _targets and _describe(_targets[env_id]) != _describe(target):
        raise InputError(f"{env_id} is already registered, as {_describe(_targets[env_id])}.")
    _targets[env_id] = target
    gymnasium.registry.pop(f"{NAMESPACE}/{env_id}", None)
    gymnasium.register(f"{NAMESPACE}/{env_id}", entry_point=target)


def register_plugins() -> None:
    """Register the entry points of installed packages. Nothing of theirs is imported yet."""
    for entry in importlib.metadata.entry_points(group=PLUGIN_GROUP):
        try:
            register(entry.name, entry.value)
        except InputError as error:
            warnings.warn(f"The plug-in {entry.value} was skipped. {error}", stacklevel=2)


def target_of(env: str) -> str | Factory:
    """Give what an id stands for. `file.py:Class` and `module:Class` stand for themselves."""
    env_id = env.removeprefix(f"{NAMESPACE}/")
    if env_id in _targets:
        return _targets[env_id]
    if ":" in env:
        return env
    if env.endswith(".py"):
        raise InputError(f"Name the class in the file too: {env}:ClassName")
    raise InputError(unknown_name("environment", env, _targets))


def factory_of(env: str) -> Factory:
    """Give the class or function behind an id, importing it if need be."""
    target = target_of(env)
    return load(target) if isinstance(target, str) else target


def make(env: str, /, *, parallel: bool = False, **options: Any) -> Any:
    """Make an environment from its id or from `file.py:Class`.

    A game comes in PettingZoo's AEC form, or in the Parallel form with `parallel=True`. With `seat=` or
    `opponent=`, it is one seat against the others' scripts, as a Gymnasium environment.
    """
    factory = factory_of(env)
    if options.keys() & {"seat", "opponent"}:
        factory = _seat_factory(env, factory)
    options = checked_options(env, factory, options)
    made = factory(**options)
    spec = gymnasium.registry.get(f"{NAMESPACE}/{env.removeprefix(f'{NAMESPACE}/')}")
    if spec and isinstance(made, gymnasium.Env):
        spec = replace(spec, entry_point=factory) if isinstance(factory, functools.partial) else spec
        made.unwrapped.spec = replace(spec, kwargs=options, order_enforce=False, disable_env_checker=True)
    return _parallel_form(env, made) if parallel else made


def make_for_split(env: str, options: Any, split: str) -> Any:
    """Make an environment on a split. One that takes no `split` has the same tasks in all."""
    parameters, takes_any = parameters_of(factory_of(env))
    return make(env, **({**options, "split": split} if takes_any or "split" in parameters else options))


@contextmanager
def failures_explained(env: str) -> Iterator[None]:
    """Around a first trial of an environment: if it cannot even start, that is bad input."""
    try:
        yield
    except GymAgentsError:
        raise
    except Exception as error:
        raise InputError(f"{env} could not be started: {describe_error(error)}") from error


def source_fingerprint(env: str) -> str:
    """Hash the file of `file.py:Class`, which has no version to tell of a change."""
    source = env.rpartition(":")[0]
    return digest_files([Path(source)]) if source.endswith(".py") else ""


def list_envs() -> list[Listing]:
    """Describe every registered environment. One that fails to load is listed with the cause."""
    return [_listing(env_id) for env_id in sorted(_targets)]


def load(target: str) -> Factory:
    """Import `module:name` or `file.py:name`."""
    source, _, name = target.rpartition(":")
    try:
        module = _load_file(Path(source)) if source.endswith(".py") else importlib.import_module(source)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{source} could not be imported: {type(error).__name__}: {error}") from error
    found = getattr(module, name, None)
    if not callable(found):
        own = [
            key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__
        ]
        raise InputError(f"In {source}: {unknown_name('name', name, own)}")
    factory: Factory = found
    return factory


def _load_file(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    name = f"gym_agents_file_{digest(os.path.realpath(path))}"
    with _file_lock:
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, path)
            assert spec is not None and spec.loader is not None
            sys.modules[name] = importlib.util.module_from_spec(spec)
            # As for a script, the files beside it can be imported.
            sys.path.append(str(path.resolve().parent))
            try:
                spec.loader.exec_module(sys.modules[name])
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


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
        factory = factory_of(env_id)
    except InputError as error:
        return Listing(env_id, "unknown", oracle=False, ready=False, needs=[str(error)])
    needs = [f"option {name}" for name in required_options(factory)]
    kind = _declared_class(factory)
    try:
        # A missing extra is named before any option, since no option would help.
        if hasattr(kind, "require_installed"):
            kind.require_installed()
        if not needs:
            made = factory()
            kind = type(made.unwrapped)
            made.close()
    except Exception as error:
        needs = [str(error)]
    api = "unknown"
    if isinstance(kind, type):
        api = "gymnasium" if issubclass(kind, gymnasium.Env) else "pettingzoo"
    oracle = bool(getattr(kind, "has_oracle", hasattr(kind, "oracle")))
    return Listing(env_id, api, oracle, ready=not needs, needs=needs)


def _declared_class(factory: Factory) -> Any:
    """A function stands for the first environment class that its return annotation names."""
    returned = getattr(factory, "__annotations__", {}).get("return")
    first = next(iter(get_args(returned)), returned)
    return first if isinstance(first, type) and hasattr(first, "reset") else factory
