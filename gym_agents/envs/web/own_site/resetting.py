"""The two ways to put a site back in its first state: a request, and a function that the user passes."""

import http.client
import json
from collections.abc import Callable
from contextlib import closing
from urllib.parse import urlsplit

from gym_agents.core.errors import InfrastructureError, InputError, describe_error
from gym_agents.core.importing import load

Hook = Callable[[str], object]
"""It is given the task's id."""

_SECONDS = 120


def post_to(address: str) -> Hook:
    """No proxy is used and no redirect is followed, so the request reaches this address alone."""
    parts = urlsplit(address)
    connect = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    target = parts._replace(scheme="", netloc="", fragment="").geturl()

    def post(task_id: str) -> None:
        with closing(connect(parts.netloc, timeout=_SECONDS)) as connection:
            try:
                connection.request(
                    "POST", target, json.dumps({"task": task_id}), {"Content-Type": "application/json"}
                )
                status = connection.getresponse().status
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise InfrastructureError(f"The site's reset, {address}, failed: {error}") from error
        # A redirect is most often to a login page, and then nothing was reset.
        if status >= 300:
            raise InfrastructureError(f"The site's reset, {address}, answered with status {status}.")

    return post


def given_hook(option: str | Hook) -> Hook:
    function = load(option) if isinstance(option, str) and ".py:" in option else option
    if not callable(function):
        raise InputError(f"reset must be a function, or name one as hooks.py:name, not {option!r}.")

    def call(task_id: str) -> None:
        try:
            function(task_id)
        except Exception as error:
            raise InfrastructureError(f"The reset hook failed: {describe_error(error)}") from error

    return call
