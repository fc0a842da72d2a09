"""Imports a user's module or file. Whatever goes wrong in it is bad input, an exit too."""

import importlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from gym_agents.core.errors import InputError, describe_error, unknown_name
from gym_agents.core.hashing import digest

_file_lock = threading.RLock()


def load(target: str) -> Callable[..., Any]:
    """Import `module:name` or `file.py:name`."""
    source, _, name = target.rpartition(":")
    module = import_source(source)
    found: Any = module
    for part in name.split("."):
        found = getattr(found, part, None)
    if not callable(found):
        own = [
            key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__
        ]
        raise InputError(f"In {source}: {unknown_name('name', name, own)}")
    factory: Callable[..., Any] = found
    return factory


def import_source(source: str) -> ModuleType:
    """Import `package.module` or `file.py`."""
    try:
        return (
            _load_file(Path(source).expanduser())
            if source.endswith(".py")
            else importlib.import_module(source)
        )
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{source} could not be imported: {cause_of(error)}") from error


def cause_of(error: Exception | SystemExit) -> str:
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r})"
    if isinstance(error, ImportError | SyntaxError):
        # The last frame of these is the importer's own.
        return f"{type(error).__name__}: {error}"
    return describe_error(error)


def _load_file(path: Path) -> ModuleType:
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


@contextmanager
def blamed(name: str, passing: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Around a call of a user's code: what it raises is bad input, but for the errors in `passing`."""
    try:
        yield
    except passing:
        raise
    except Exception as error:
        raise InputError(f"{name} failed: {describe_error(error)}") from error
