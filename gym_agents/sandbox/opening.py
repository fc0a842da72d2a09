"""Choosing a back end. Where the chosen one cannot run, nothing runs."""

from gym_agents.core.errors import InputError, require_extra, unknown_name
from gym_agents.sandbox.bubblewrap import open_bubblewrap, require_bubblewrap
from gym_agents.sandbox.layout import check_blueprint
from gym_agents.sandbox.protocol import Blueprint, Sandbox

KINDS = ("bubblewrap", "docker")


def require_sandbox(kind: str) -> None:
    """Stop with an `InputError` that says what to install, unless this back end works here."""
    if kind == "docker":
        _require_sdk()
        from gym_agents.sandbox.container import require_engine

        require_engine()
    elif kind == "bubblewrap":
        require_bubblewrap()
    else:
        raise InputError(unknown_name("sandbox", kind, KINDS))


def open_sandbox(kind: str, blueprint: Blueprint) -> Sandbox:
    """Start a sandbox. It ends with `close`, when it is dropped, or when this process dies."""
    check_blueprint(blueprint)
    if kind != "docker":
        require_sandbox(kind)
        return open_bubblewrap(blueprint)
    # An engine that stops answering in the middle of a run is a fault, and no longer bad input.
    _require_sdk()
    from gym_agents.sandbox.container import open_container

    return open_container(blueprint)


def _require_sdk() -> None:
    # Any folder named `docker` on the path passes for the package, so a module within it is looked for too.
    require_extra("docker", "docker")
    require_extra("docker", "docker.client")
