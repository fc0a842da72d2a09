"""The agent's own sandbox, and the changes that it has made there."""

import fnmatch
from contextlib import ExitStack, closing

from gym_agents.core.errors import InfrastructureError
from gym_agents.repos.problem import Problem
from gym_agents.repos.runtime import SETUP_SECONDS, Runtime, read_tree, set_up
from gym_agents.repos.tree import MTIME, File, changes_between, folders_of
from gym_agents.sandbox import Result, Sandbox

_IDENTITY = (
    "export GIT_{AUTHOR,COMMITTER}_NAME=developer GIT_{AUTHOR,COMMITTER}_EMAIL=developer@example.com "
    f"GIT_{{AUTHOR,COMMITTER}}_DATE='{MTIME} +0000' "
    "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'"
)
_ONE_COMMIT = (
    "if type -P git >/dev/null; then git -c init.defaultBranch=main init -q --template= && "
    # With this threshold the files go into one pack, which is quicker to write and to copy.
    "git -c core.compression=1 -c core.bigFileThreshold=0 add -A && "
    "git -c maintenance.auto=false -c gc.auto=0 commit -q --allow-empty -m 'Initial commit'; fi"
)


class Workspace:
    def __init__(self, runtime: Runtime, problem: Problem, sandbox: Sandbox) -> None:
        self.runtime, self.problem, self.sandbox = runtime, problem, sandbox

    @classmethod
    def open(cls, runtime: Runtime, problem: Problem) -> "Workspace":
        """The history is one commit, made here, so `git diff` works and `git log` tells nothing."""
        with ExitStack() as stack:
            sandbox = stack.enter_context(closing(runtime.open(problem.start)))
            set_up(sandbox, f"{runtime.activation}\n{_IDENTITY}\n{_ONE_COMMIT}")
            stack.pop_all()
        return cls(runtime, problem, sandbox)

    def run(self, command: str) -> Result:
        result = self.sandbox.run(command)
        if result.restarted:
            self.sandbox.run(f"{self.runtime.activation}\n{_IDENTITY}", seconds=SETUP_SECONDS)
        return result

    def fork(self) -> "Workspace":
        """Copy the work tree, the shell's folder and its exported variables."""
        with ExitStack() as stack:
            sandbox = stack.enter_context(closing(self.runtime.open_bare()))
            try:
                sandbox.restore(self.sandbox.snapshot())
            except OSError as error:
                raise InfrastructureError(f"The work tree cannot be copied: {error}") from error
            state = self.run("builtin export -p; builtin printf 'cd %q\\n' \"$PWD\"").output
            sandbox.run(f"{self.runtime.activation}\n{state}", seconds=SETUP_SECONDS)
            stack.pop_all()
        return Workspace(self.runtime, self.problem, sandbox)

    def changes(self) -> dict[str, File | None]:
        """Compare the files with the host's copy, so that nothing done to git matters. Raises `OSError`.

        Links, binary files, and new files that the repository's `.gitignore` names are left out, unless the
        reference fix makes that file too.
        """
        start, fix = self.problem.start, self.problem.fix
        lines = start.get(".gitignore", File(b"")).text.splitlines()
        ignore = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
        return {
            path: file
            for path, file in changes_between(start, read_tree(self.sandbox)).items()
            if (file is None or file.is_text)
            and (start[path].is_text if path in start else path in fix or not _is_ignored(path, ignore))
        }

    def close(self) -> None:
        self.sandbox.close()


def _is_ignored(path: str, patterns: list[str]) -> bool:
    names = [name for each in (path, *folders_of(path)) for name in (f"/{each}", each.rpartition("/")[2])]
    for pattern in reversed(patterns):
        plain = pattern.removeprefix("!").removeprefix("**/").rstrip("/")
        glob = f"/{plain.lstrip('/')}" if "/" in plain else plain
        # Unlike fnmatch's, a single star of git's does not match a slash.
        if any("**" in glob or name.count("/") == glob.count("/") for name in fnmatch.filter(names, glob)):
            return not pattern.startswith("!")
    return False
