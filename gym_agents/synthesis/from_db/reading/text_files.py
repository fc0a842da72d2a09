"""Reads scripts and CSV files, which are held in memory whole."""

from collections.abc import Iterable
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.files import read_text

MAX_MB = 64


def require_small(source: Path, files: Iterable[Path]) -> None:
    size = sum(path.stat().st_size for path in files) / 2**20
    if size > MAX_MB:
        raise InputError(
            f"{source} holds {size:,.0f} MB, and the limit for a script or CSV files is {MAX_MB} MB. "
            "Load it into a database, and give that as the source."
        )


def read_saved_text(path: Path) -> str:
    """Read UTF-8, UTF-16 with a byte-order mark, or else Windows-1252, in which spreadsheets save."""
    try:
        text = read_text(path)
    except InputError as error:
        try:
            text = path.read_bytes().decode("cp1252")
        except UnicodeDecodeError:
            raise error from None
    if "\x00" in text:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    return text
