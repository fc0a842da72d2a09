"""A work tree as plain data. Nothing of a repository is ever unpacked on the host."""

import functools
import re
import tarfile
from collections.abc import Callable, Iterator, Mapping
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
    blocks = []
    for path in sorted({*tree, *(folder for each in tree for folder in folders_of(each))}):
        if (file := tree.get(path)) is None:
            blocks.append(_header(path, tarfile.DIRTYPE))
        elif file.mode == LINK:
            blocks.append(_header(path, tarfile.SYMTYPE, target=file.text))
        else:
            size, mode = len(file.content), 0o644 if file.mode == PLAIN else 0o755
            blocks += [
                _header(path, tarfile.REGTYPE, mode, size),
                file.content,
                bytes(-size % tarfile.BLOCKSIZE),
            ]
    return b"".join([*blocks, bytes(2 * tarfile.BLOCKSIZE)])


@functools.lru_cache(2**15)
def _header(path: str, kind: bytes, mode: int = 0o755, size: int = 0, target: str = "") -> bytes:
    """Making these is most of the cost of packing, and each episode packs nearly the same tree."""
    member = tarfile.TarInfo(path)
    member.type, member.mode, member.size, member.linkname, member.mtime = kind, mode, size, target, MTIME
    return member.tobuf(tarfile.GNU_FORMAT)


def unpack(
    source: IO[bytes], largest: int, check_total: Callable[[int], None] | None = None
) -> dict[str, File]:
    """Read a tar archive into memory, without litter, devices and paths that lead outside.

    A file with holes, or of over `largest` bytes, is not read and stands as one NUL: sparse files can claim
    any size. `check_total` is told the size so far before each file is read.
    """
    tree: dict[str, File] = {}
    total = 0
    with tarfile.open(fileobj=source) as archive:
        for member in archive:
            if check_total:
                check_total(total := total + member.size)
            path = member.name.removeprefix("./")
            if not is_safe(path) or is_litter(path):
                continue
            if member.issym():
                tree[path] = File.of(member.linkname, LINK)
            elif member.islnk():
                tree[path] = tree.get(member.linkname.removeprefix("./"), File(b"\0"))
            elif member.isfile():
                is_wanted = member.size <= largest and not member.issparse()
                reader = archive.extractfile(member) if is_wanted else None
                mode = EXECUTABLE if member.mode & 0o100 else PLAIN
                tree[path] = File(reader.read() if reader else b"\0", mode)
    return {path: file for path, file in tree.items() if not any(each in tree for each in folders_of(path))}
