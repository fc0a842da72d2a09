"""Choosing a back end. Where the chosen one cannot run, nothing runs."""

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.sandbox.bubblewrap import open_bubblewrap, require_bubblewrap
from gym_agents.sandbox.layout import check_blueprint
from gym_agents.sandbox.protocol import Blueprint, Sandbox

KINDS = ("bubblewrap", "docker")


def require_sandbox(kind: str) -> None:
    """Stop with an `InputError` that says what to install, unless this back end works here."""
    if kind not in KINDS:
        raise InputError(unknown_name("sandbox", kind, KINDS))
    require_bubblewrap()


def open_sandbox(kind: str, blueprint: Blueprint) -> Sandbox:
    """Start a sandbox. It ends with `close`, when it is dropped, or when this process dies."""
    require_sandbox(kind)
    check_blueprint(blueprint)
    if kind == "docker":
        raise InputError("The Docker back end is not built yet.")
    return open_bubblewrap(blueprint)
