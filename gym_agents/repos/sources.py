"""Reads a user's repository from a folder, a git commit or a source archive, and runs none of its code."""

import os
import re
import subprocess
import tarfile
import zipfile
import zlib
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.repos.tree import EXECUTABLE, LINK, PLAIN, File, is_litter, is_safe, unpack

MAX_BYTES = 2**29

_LEFT_OUT = re.compile(r"(build/(lib|bdist|temp)[^/]*|dist|\.eggs|htmlcov|docs?/_?build)(/|$)|(.*/)?\.env$")
"""Built copies and rendered source hold the fix, and `.env` holds secrets."""


def read_repository(location: Path, commit: str = "") -> dict[str, File]:
    """A folder is read as it stands, unless it is a git repository and a commit is named."""
    try:
        if not location.is_dir():
            tree = _archive(location)
        elif commit and (location / ".git").exists():
            tree = _commit(location, commit)
        else:
            tree = _folder(location)
    except FileNotFoundError as error:
        raise InputError(f"There is no {error.filename}.") from None
    except OSError as error:
        raise InputError(f"{error.filename or location} cannot be read: {error.strerror or error}.") from None
    if not tree:
        raise InputError(f"{location} holds no files.")
    _limit(location, sum(len(file.content) for file in tree.values()))
    return {path: tree[path] for path in sorted(tree) if _is_wanted(path)}


def _is_wanted(path: str) -> bool:
    return is_safe(path) and not is_litter(path) and not _LEFT_OUT.match(path)


def _limit(location: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{location} holds over {MAX_BYTES >> 20} MB. Give a copy without its large files.")


def _folder(root: Path) -> dict[str, File]:
    tree, size, waiting = {}, 0, [root]
    while waiting:
        for entry in waiting.pop().iterdir():
            path = entry.relative_to(root).as_posix()
            if not _is_wanted(path):
                continue
            if entry.is_symlink():
                tree[path] = File.of(str(entry.readlink()), LINK)
            elif entry.is_dir() and not (entry / "pyvenv.cfg").exists():
                waiting.append(entry)
            elif entry.is_file():
                status = entry.stat()
                _limit(root, size := size + status.st_size)
                tree[path] = File(entry.read_bytes(), EXECUTABLE if status.st_mode & 0o100 else PLAIN)
    return tree


def _archive(path: Path) -> dict[str, File]:
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
                _limit(path, sum(member.file_size for member in members))
                tree = {member.filename: File(archive.read(member)) for member in members}
        else:
            with path.open("rb") as file:
                tree = unpack(file, MAX_BYTES, lambda total: _limit(path, total))
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(f"{path} is neither a folder nor a whole tar or zip archive.") from None
    if len({name.partition("/")[0] for name in tree}) == 1 and all("/" in name for name in tree):
        return {name.partition("/")[2]: file for name, file in tree.items()}
    return tree


def _commit(root: Path, commit: str) -> dict[str, File]:
    """Only objects are read. A checkout or `git archive` would run the repository's filters and hooks."""
    listing = _git(root, commit, "ls-tree", "-r", "-z", "--end-of-options", commit)
    entries = re.findall(rb"(\d+) blob (\w+)\t([^\0]+)\0", listing)
    blobs = _git(root, commit, "cat-file", "--batch", feed=b"".join(name + b"\n" for _, name, _ in entries))
    tree, position = {}, 0
    for mode, _, path in entries:
        start = blobs.index(b"\n", position) + 1
        size = blobs[position:start].split()[-1]
        if not size.isdigit():
            raise InputError(f"{root} lacks some files of commit {commit}. Give a full clone.")
        kind = mode.decode() if mode.decode() in (EXECUTABLE, LINK) else PLAIN
        tree[os.fsdecode(path)] = File(blobs[start : start + int(size)], kind)
        position = start + int(size) + 1
    return tree


def _git(root: Path, commit: str, *arguments: str, feed: bytes = b"") -> bytes:
    done = subprocess.run(
        ["git", "-c", "core.fsmonitor=false", "-C", root, *arguments],
        input=feed,
        capture_output=True,
        env=os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""},
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()[:200]
        raise InputError(f"Commit {commit} cannot be read from {root}: {cause}")
    return done.stdout
