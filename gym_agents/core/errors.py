"""Errors, sorted by whose fault they are, and the checks of a setting that raise them."""

import difflib
import importlib.util
import math
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import TypeGuard, TypeVar

_PACKAGE = Path(__file__).parents[1]
_Value = TypeVar("_Value")


class GymAgentsError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(GymAgentsError, ValueError):
    """The user gave something wrong. The command line prints the message and exits with 2."""


class InfrastructureError(GymAgentsError):
    """A server, browser or sandbox failed. The episode is recorded as an error and never scored."""


class ReplayError(GymAgentsError):
    """The same seed and replies led somewhere else, so the environment is not repeatable."""


class ContextOverflow(GymAgentsError):
    """The conversation no longer fits in the model's context."""


class InvalidAction(GymAgentsError):
    """Raised by an environment's rules. The agent loses the turn and is shown the message."""


def describe_error(error: Exception) -> str:
    """Name the cause of a caught error, and for a bug also the line that raised it."""
    if isinstance(error, GymAgentsError):
        return str(error) or type(error).__name__
    frame = traceback.extract_tb(error.__traceback__)[-1]
    path = Path(frame.filename)
    # A user's file may have the name of one of ours.
    name = path.relative_to(_PACKAGE.parent) if path.is_relative_to(_PACKAGE) else path.name
    return f"{type(error).__name__}: {error} ({name}, line {frame.lineno})"


def returned(value: _Value, kind: type, method: str) -> _Value:
    """Pass on what an environment's own method gave. Another type is a bug in it."""
    if not isinstance(value, kind):
        raise TypeError(f"{method}() must return {kind.__name__}, not {type(value).__name__}")
    return value


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """Word the message for a name that does not exist, with the nearest one that does."""
    names = sorted(known)
    shown = str(name)[:80]
    by_lower_case = {each.lower(): each for each in names}
    nearest = difflib.get_close_matches(shown.lower(), by_lower_case, n=1)
    if nearest:
        return f"Unknown {kind} {shown!r}. Did you mean {by_lower_case[nearest[0]]!r}?"
    if not names:
        return f"Unknown {kind} {shown!r}. There are none."
    more = f", and {len(names) - 20} more." if len(names) > 20 else "."
    return f"Unknown {kind} {shown!r}. Choose from: {', '.join(names[:20])}{more}"


def is_installed(module: str) -> bool:
    """A mere folder of that name imports too, as an empty namespace, and does not count."""
    spec = importlib.util.find_spec(module)
    return spec is not None and spec.origin is not None


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless the modules of an optional extra are present."""
    missing = [module for module in modules if not is_installed(module)]
    if missing:
        raise InputError(
            f'This needs {", ".join(missing)}. In the gym-agents checkout, run: pip install ".[{extra}]"'
        )


def require_choice(kind: str, name: object, known: Iterable[str]) -> None:
    """Refuse anything but one of the `known` names."""
    names = list(known)
    if name not in names:
        raise InputError(unknown_name(kind, name, names))


def require_count(name: str, value: object, minimum: int = 1, maximum: int | None = None) -> None:
    """Refuse anything but a whole number within the bounds."""
    if not isinstance(value, int) or isinstance(value, bool) or value < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    if maximum is not None and value > maximum:
        raise InputError(f"{name} may be {maximum} at most, not {value}.")


def require_cost(name: str, value: object) -> None:
    if not _is_number(value) or value < 0:
        raise InputError(f"{name} must be a number of at least 0, not {value!r}.")


def require_share(name: str, value: object) -> None:
    if not _is_number(value) or not 0 <= value <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}.")


def require_seconds(name: str, value: object) -> None:
    if not _is_number(value) or value <= 0:
        raise InputError(f"{name} must be a number of seconds above 0, not {value!r}.")


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf
