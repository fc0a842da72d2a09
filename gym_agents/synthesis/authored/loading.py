"""Runs the Python files that a user names, to get the worlds that they declare."""

import os
import sys
import threading
import traceback
import types
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.files import read_text
from gym_agents.core.hashing import digest
from gym_agents.synthesis.authored.definition import PythonWorld
from gym_agents.worlds.tables import add_stand_ins

Source = str | os.PathLike[str] | PythonWorld
Sources = Source | Sequence[Source] | None

_lock = threading.RLock()


@dataclass(frozen=True, slots=True)
class Loaded:
    world: PythonWorld
    label: str
    """What messages call it."""
    fingerprint: str


def load_sources(sources: Sources) -> list[Loaded]:
    if sources is None:
        return []
    with _lock:
        loaded = [_load(source) for source in (sources if isinstance(sources, list | tuple) else [sources])]
        for each in loaded:
            if each.world.tables:
                add_stand_ins(each.world.tables)
    return loaded


def _load(source: object) -> Loaded:
    if isinstance(source, PythonWorld):
        return Loaded(source, source.name or "PythonWorld", source.fingerprint())
    if not isinstance(source, str | os.PathLike) or Path(source).suffix != ".py":
        raise InputError(f"Expected a .py file or a PythonWorld, not {str(source)[:80]!r}.")
    path = Path(source).expanduser()
    text = read_text(path)
    found = {id(each): each for each in vars(_module(path, text)).values() if isinstance(each, PythonWorld)}
    if len(found) != 1:
        raise InputError(f"{path} must hold one `world = PythonWorld(...)`, and it holds {len(found)}.")
    return Loaded(found.popitem()[1], path.name, digest(text))


def _module(path: Path, text: str) -> types.ModuleType:
    """A file runs once for each content that it has had, so an edit is seen without a restart."""
    absolute = path.resolve()
    name = f"gym_agents_world_{digest([str(absolute), text])}"
    with _lock:
        if name not in sys.modules:
            module = sys.modules[name] = types.ModuleType(name)
            module.__file__ = str(absolute)
            # As for a script, the files beside it can be imported.
            if str(absolute.parent) not in sys.path:
                sys.path.append(str(absolute.parent))
            try:
                exec(compile(text, absolute, "exec", dont_inherit=True), vars(module))
            except BaseException as error:
                del sys.modules[name]
                if isinstance(error, KeyboardInterrupt):
                    raise
                raise InputError(_explain(error, path)) from error
        return sys.modules[name]


def _explain(error: BaseException, path: Path) -> str:
    absolute = str(path.resolve())
    if isinstance(error, SyntaxError) and error.filename == absolute:
        return f"{path}, line {error.lineno}: SyntaxError: {error.msg}"
    lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == absolute]
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f"{path}, line {lines[-1]}: {cause}" if lines else f"{path}: {cause}"
