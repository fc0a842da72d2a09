"""Who may talk to a server: this machine's programs, or whoever has the token. Never a web page."""

import hashlib
import hmac
import ipaddress
import os
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from gym_agents.core.errors import InputError

TOKEN_VARIABLE = "GYM_AGENTS_TOKEN"
_SHORTEST_TOKEN = 16


def read_token() -> str:
    """Give the token, or nothing if none is set. No message here or elsewhere may quote it."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and not re.fullmatch(rf"[!-~]{{{_SHORTEST_TOKEN},}}", token):
        raise InputError(
            f"{TOKEN_VARIABLE} must be {_SHORTEST_TOKEN} or more ASCII characters, with no spaces. "
            "`openssl rand -hex 32` makes one."
        )
    return token


def is_loopback(host: str) -> bool:
    """No name is looked up, since whoever owns a name decides where it points."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Access:
    """The rules of a server that is to listen on `host`."""

    def __init__(self, host: str) -> None:
        token = read_token()
        if not token and not is_loopback(host):
            raise InputError(
                f"Other machines could reach {host!r}, so it needs a token. Set {TOKEN_VARIABLE} here and "
                "for the clients, for example to the output of `openssl rand -hex 32`."
            )
        self._token_hash = _hash(token) if token else None

    @property
    def has_token(self) -> bool:
        return self._token_hash is not None

    def refusal(self, headers: Mapping[str, str], *, is_public: bool = False) -> tuple[int, str] | None:
        """Give the status and the reason to turn a request away with, if any."""
        host, origin = headers.get("Host", "").lower(), headers.get("Origin")
        # Some WebSocket libraries name the server itself. No page is served, so no page has that origin.
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return 403, "Web pages may not use this server."
        if self._token_hash is None:
            # A page whose name has been pointed at 127.0.0.1 passes the check above, and fails this one.
            return (
                None if is_loopback(_name_in(host)) else (403, "Without a token, the host must be loopback.")
            )
        scheme, _, offered = headers.get("Authorization", "").partition(" ")
        # Hashes are compared so that the time does not even tell the token's length.
        is_right = hmac.compare_digest(_hash(offered.strip()), self._token_hash)
        if is_public or (is_right and scheme.lower() == "bearer"):
            return None
        return 401, f"This server needs its token, from {TOKEN_VARIABLE}, as `Authorization: Bearer TOKEN`."


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.encode("utf-8", "replace")).digest()


def _name_in(host_header: str) -> str:
    try:
        return urlsplit(f"//{host_header}").hostname or ""
    except ValueError:
        return ""
