"""A work tree as plain data. Nothing of a repository is ever unpacked on the host."""

import io
import re
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO

PLAIN, EXECUTABLE, LINK = "100644", "100755", "120000"
"""The kinds of file, as git writes them."""

MAX_TEXT_BYTES = 2**20
MTIME = 1_700_000_000
"""Of every file, so that the newest one is not the one with the bug."""

_LITTER = re.compile(
    r"(^|/)(\.git|\.hg|\.svn|__pycache__|node_modules|\.(tox|nox|hypothesis|(pytest|mypy|ruff)_cache))(/|$)"
    r"|(\.(pyc|pyo|orig|rej|bak|swp)|~|(^|/)\.coverage)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class File:
    content: bytes
    """For a link, its target."""
    mode: str = PLAIN

    @classmethod
    def of(cls, text: str, mode: str = PLAIN) -> "File":
        return cls(text.encode("utf-8", "surrogateescape"), mode)

    @property
    def text(self) -> str:
        """Bytes that are not UTF-8 survive the way there and back."""
        return self.content.decode("utf-8", "surrogateescape")

    @property
    def is_text(self) -> bool:
        return self.mode != LINK and len(self.content) <= MAX_TEXT_BYTES and b"\0" not in self.content


Tree = Mapping[str, File]
Changes = Mapping[str, File | None]
"""The new content of each path; `None` deletes it."""


def is_litter(path: str) -> bool:
    """Say whether a path is history, a cache or a backup. Any of them may hold the fix."""
    return _LITTER.search(path) is not None


def is_safe(path: str) -> bool:
    """Say whether a path stays within its tree."""
    return "\0" not in path and all(part not in ("", ".", "..") for part in path.split("/"))


def folders_of(path: str) -> Iterator[str]:
    """Yield the folders above a path, from the nearest."""
    while path := path.rpartition("/")[0]:
        yield path


def lines_of(text: str) -> list[str]:
    """Split at line feeds alone, as git does, and keep them."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def changed(tree: Tree, changes: Changes) -> dict[str, File]:
    return {path: file for path, file in {**tree, **changes}.items() if file is not None}


def changes_between(old: Tree, new: Tree) -> dict[str, File | None]:
    paths = [path for path in {*old, *new} if old.get(path) != new.get(path)]
    return {path: new.get(path) for path in sorted(paths)}


def pack(tree: Tree) -> bytes:
    """Give a tar archive, which is the same for the same tree."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for path in sorted({*tree, *(folder for each in tree for folder in folders_of(each))}):
            member, file = tarfile.TarInfo(path), tree.get(path)
            member.mtime, member.mode = MTIME, 0o644 if file and file.mode == PLAIN else 0o755
            if file is None:
                member.type = tarfile.DIRTYPE
            elif file.mode == LINK:
                member.type, member.linkname = tarfile.SYMTYPE, file.text
            else:
                member.size = len(file.content)
            archive.addfile(member, io.BytesIO(file.content) if file and member.isfile() else None)
    return buffer.getvalue()


def unpack(source: IO[bytes], largest: int) -> dict[str, File]:
    """Read a tar archive into memory, without litter, devices and paths that lead outside.

    A file of over `largest` bytes is not read, since a sparse one can claim any size. It stands as one NUL.
    """
    tree: dict[str, File] = {}
    with tarfile.open(fileobj=source) as archive:
        for member in archive:
            path = member.name.removeprefix("./")
            if not is_safe(path) or is_litter(path):
                continue
            if member.issym():
                tree[path] = File.of(member.linkname, LINK)
            elif member.islnk():
                tree[path] = tree.get(member.linkname.removeprefix("./"), File(b"\0"))
            elif member.isfile():
                reader = archive.extractfile(member) if member.size <= largest else None
                mode = EXECUTABLE if member.mode & 0o100 else PLAIN
                tree[path] = File(reader.read() if reader else b"\0", mode)
    return {path: file for path, file in tree.items() if not any(each in tree for each in folders_of(path))}
