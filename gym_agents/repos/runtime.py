"""Where a repository runs: a sandbox with its files, an interpreter and the same variables every time."""

import functools
import io
import os
import re
import shlex
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.repos.tree import (
    EXECUTABLE,
    MAX_TEXT_BYTES,
    MTIME,
    File,
    Tree,
    changes_between,
    pack,
    unpack,
)
from gym_agents.sandbox import Blueprint, Limits, Sandbox, open_sandbox

SETUP_SECONDS = 600.0

_CONDA = "/opt/miniconda3"
"""SWE-bench's and SWE-smith's images keep their packages in its environment `testbed`."""
_CLEAN_IMAGE = (
    r"find . \( -name .git -o -name __pycache__ -o -name '*.pyc' -o -name '*.orig' -o -name '*.bak' \) "
    "-prune -exec rm -rf {} +"
)


@dataclass(frozen=True, slots=True)
class Image:
    """A Docker image that holds a repository, ready to run."""

    name: str
    workdir: str


@dataclass(frozen=True, slots=True)
class Runtime:
    kind: str = "bubblewrap"
    venv: Path | None = None
    limits: Limits = Limits()  # noqa: RUF009 (it is frozen)
    image: Image | None = None
    pull: bool = False
    covered: Path | None = None
    """A folder of the host that would be shown, and must not be."""

    @property
    def workdir(self) -> str:
        return self.image.workdir if self.image else "/workspace"

    @property
    def activation(self) -> str:
        """The commands that make `python` the repository's interpreter in a new shell."""
        if self.venv:
            return f'export PATH={shlex.quote(f"{self.venv}/bin")}:"$PATH"'
        return (
            f"if [ -d {_CONDA}/envs/testbed ]; then . {_CONDA}/bin/activate testbed; fi; "
            'type -P python >/dev/null || python() { python3 "$@"; }'
        )

    def open(self, tree: Tree) -> Sandbox:
        """Start a sandbox whose work tree is this one, with no history and nothing compiled."""
        with ExitStack() as stack, _setting_up():
            sandbox = stack.enter_context(closing(self.open_bare()))
            if self.image:
                _change_image(sandbox, image_tree(self), tree)
            else:
                sandbox.restore(pack(tree))
            stack.pop_all()
        return sandbox

    def open_bare(self) -> Sandbox:
        variables = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}
        if not self.image:
            # This stands in for an editable install.
            variables["PYTHONPATH"] = f"{self.workdir}:{self.workdir}/src"
        mounts = {str(folder): folder for folder in _venv_folders(self.venv)} if self.venv else {}
        if self.covered:
            # Any folder that holds no answers serves as a cover.
            mounts[str(self.covered)] = Path(__file__).parent
        image = self.image.name if self.image else None
        return open_sandbox(
            self.kind, Blueprint(self.workdir, image, mounts, variables, self.limits, self.pull)
        )

    def shows(self, path: Path) -> bool:
        """Say whether a path of the host comes into a sandbox with the system or the virtual environment."""
        system = [Path("/usr")] if self.kind == "bubblewrap" else []
        folders = [*system, *(_venv_folders(self.venv) if self.venv else ())]
        return any(path.resolve().is_relative_to(folder) for folder in folders)

    def refuse_installed_copy(self, paths: list[str]) -> None:
        """A copy of the project among the packages would show the agent the fix."""
        for path in paths if self.venv else ():
            module = path.removeprefix("src/")
            for packages in Path(self.venv or "").glob("lib/*/site-packages"):
                if (packages / module).is_file():
                    raise InputError(
                        f"{self.venv} holds its own copy of {module}, which would give away the fix. "
                        "Use a virtual environment with only the project's dependencies."
                    )


def checked_venv(location: str | os.PathLike[str] | None) -> Path | None:
    if location is None:
        return None
    venv = Path(location).expanduser().resolve()
    if not (venv / "bin" / "python").exists():
        raise InputError(f"{venv} is not a virtual environment: it has no bin/python.")
    return venv


def _venv_folders(venv: Path) -> set[Path]:
    """Give a virtual environment and the Python behind it, unless that is the system's."""
    settings = venv / "pyvenv.cfg"
    home = re.search(r"^home *= *(.+)$", settings.read_text() if settings.exists() else "", re.MULTILINE)
    folders = {(venv / "bin" / "python").resolve().parents[1]}
    if home:
        folders.add(Path(home[1].strip()).parent)
    is_python = [each for each in folders if any(each.glob("lib/python3*/os.py"))]
    return {venv, *(each for each in is_python if not each.is_relative_to("/usr") and each != Path("/"))}


def read_tree(sandbox: Sandbox) -> dict[str, File]:
    """Give a sandbox's work tree. Raises `OSError` if what is in it cannot be packed."""
    try:
        return unpack(io.BytesIO(sandbox.snapshot()), MAX_TEXT_BYTES)
    except tarfile.TarError as error:
        raise OSError(f"its archive is damaged: {error}") from None


@functools.lru_cache(8)
def image_tree(runtime: Runtime) -> Tree:
    """Give the text files of an image's repository. The rest never leave the image."""
    with closing(runtime.open_bare()) as sandbox, _setting_up():
        set_up(sandbox, _CLEAN_IMAGE)
        tree = {path: file for path, file in read_tree(sandbox).items() if file.is_text}
    if not tree and runtime.image:
        raise InputError(f"The image {runtime.image.name} has no repository in {runtime.workdir}.")
    return tree


def _change_image(sandbox: Sandbox, held: Tree, wanted: Tree) -> None:
    commands = [_CLEAN_IMAGE]
    for path, file in changes_between(held, wanted).items():
        if file is None:
            commands.append(f"rm -f -- {shlex.quote(path)}")
        else:
            sandbox.write(path, file.content)
            commands.append(f"chmod {755 if file.mode == EXECUTABLE else 644} -- {shlex.quote(path)}")
    set_up(sandbox, " && ".join([*commands, f"find . -exec touch -h -d @{MTIME} {{}} +"]))


def set_up(sandbox: Sandbox, command: str) -> None:
    """Run a command of ours, whose failure is no fault of an agent's."""
    result = sandbox.run(command, seconds=SETUP_SECONDS)
    if result.status != 0:
        raise InfrastructureError(f"The repository could not be set up: {result.output.strip()[-500:]}")


@contextmanager
def _setting_up() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InfrastructureError(
            f"The repository could not be set up: {error}. If it is large, raise disk_mb."
        ) from error
