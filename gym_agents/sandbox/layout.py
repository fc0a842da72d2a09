"""What the inside of a sandbox looks like, on either back end."""

import posixpath
import re
import stat
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.sandbox.protocol import Blueprint

NOBODY = 65534
HOST_NAME = "sandbox"
MEGABYTE = 1 << 20
SHARED_MEMORY_MB = 64
FILES_PER_MB = 256
"""As many as fit if none is empty."""
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
VARIABLES = {"HOME": "/tmp", "USER": "nobody", "LANG": "C.UTF-8", "TERM": "dumb", "PAGER": "cat"}

_RESERVED = ("/", "/tmp", "/usr", "/bin", "/lib", "/etc")
_OPEN_TO_ALL = stat.S_IROTH | stat.S_IXOTH


def check_blueprint(blueprint: Blueprint) -> None:
    """Refuse paths and variables that no back end could honour."""
    for place in (blueprint.workdir, *blueprint.mounts):
        if not re.fullmatch(r"(/[^/\0]+)+|/", place) or posixpath.normpath(place) != place:
            raise InputError(f"A path in a sandbox must be absolute and plain, like /data, not {place!r}.")
        if place in _RESERVED or place.split("/")[1] in ("dev", "proc", "sys"):
            raise InputError(f"{place} belongs to the sandbox's system. Choose another path, like /data.")
    for place, folder in blueprint.mounts.items():
        if posixpath.commonpath([place, blueprint.workdir]) in (place, blueprint.workdir):
            raise InputError(f"The work tree {blueprint.workdir} and the mount {place} must lie apart.")
        if not Path(folder).is_dir():
            raise InputError(f"Cannot show {folder} in a sandbox: it is not a folder.")
    for name, value in blueprint.variables.items():
        if not re.fullmatch(r"[^=\0]+", name) or not isinstance(value, str) or "\0" in value:
            raise InputError(f"The variable {name!r} needs a name without '=' and text without NUL.")


def binds(blueprint: Blueprint) -> dict[str, Path]:
    """Give the host's path for each path to bind.

    A folder that only its owner may enter, as a temporary one is, would be shut to the sandbox's user,
    so its entries are bound one by one. A link that leads out of it is left out: binding would follow it.
    """
    found = {}
    for place, given in sorted(blueprint.mounts.items()):
        folder = Path(given).resolve()
        entries = [] if folder.stat().st_mode & _OPEN_TO_ALL == _OPEN_TO_ALL else sorted(folder.iterdir())
        if not entries:
            found[place] = folder
        for entry in entries:
            if entry.exists() and entry.resolve().is_relative_to(folder):
                found[f"{place}/{entry.name}"] = entry.resolve()
    return found
