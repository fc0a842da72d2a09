"""Runs an episode's programs. Between two of them, the work tree is all the state there is."""

import shlex
from collections.abc import Mapping
from dataclasses import replace

from gym_agents.core.errors import InfrastructureError, InvalidAction
from gym_agents.sandbox import Blueprint, Result, Sandbox, open_sandbox

_PROGRAM = "/tmp/main.py"
# As a notebook does, it shows the value of a last expression. Its own frame is left out of tracebacks.
_RUNNER = f"""
import ast, random, sys
random.seed(0)
main = sys.modules["__main__"] = type(sys)("__main__")
main.__file__ = sys.argv[0] = "{_PROGRAM}"
try:
    with open(main.__file__, "rb") as file:
        tree = compile(file.read(), main.__file__, "exec", ast.PyCF_ONLY_AST)
    last = [tree.body.pop()] if tree.body and isinstance(tree.body[-1], ast.Expr) else []
    exec(compile(tree, main.__file__, "exec"), vars(main))
    if last:
        exec(compile(ast.Interactive(last), main.__file__, "single"), vars(main))
except Exception as error:
    import traceback
    traceback.print_exception(type(error), error, error.__traceback__.tb_next)
    sys.exit(1)
"""
_RUN = f"PYTHONHASHSEED=0 exec python3 -B -s -u -c {shlex.quote(_RUNNER)}"
_TIDY = "kill -9 -1; chmod -R u+rwx /tmp /dev/shm; exec find /tmp /dev/shm -mindepth 1 -delete"
_FILES_LOST = "(The folder could not be copied, so it holds only the problem's files again.)\n"


class Workspace:
    """A sandbox that is opened at the first program, so that resets and idle forks cost nothing."""

    def __init__(self, kind: str, blueprint: Blueprint, files: Mapping[str, bytes]) -> None:
        self._kind, self._blueprint, self._files = kind, blueprint, files
        self._sandbox: Sandbox | None = None
        self._snapshot, self._notice = b"", ""

    def run(self, program: str) -> Result:
        sandbox = self._sandbox or self._open()
        try:
            sandbox.write(_PROGRAM, program.encode(errors="replace"))
        except OSError as error:
            raise InvalidAction(f"The program could not be saved: {error.strerror}.") from error
        result = sandbox.run_apart(_RUN)
        sandbox.run_apart(_TIDY, seconds=60)
        notice, self._notice = self._notice, ""
        return replace(result, output=notice + result.output)

    def copy(self) -> "Workspace":
        """A tree that cannot be copied is a program's doing, so it is no error: that would go unscored."""
        twin = Workspace(self._kind, self._blueprint, self._files)
        twin._notice = self._notice
        try:
            twin._snapshot = self._snapshot if self._sandbox is None else self._sandbox.snapshot()
        except OSError:
            twin._notice = _FILES_LOST
        return twin

    def close(self) -> None:
        if self._sandbox is not None:
            self._sandbox.close()

    def _open(self) -> Sandbox:
        sandbox = self._sandbox = open_sandbox(self._kind, self._blueprint)
        snapshot, self._snapshot = self._snapshot, b""
        if snapshot:
            try:
                sandbox.restore(snapshot)
                return sandbox
            except OSError:
                sandbox.close()
                self._notice = _FILES_LOST
                return self._open()
        try:
            for name, content in self._files.items():
                sandbox.write(name, content)
        except OSError as error:
            sandbox.close()
            raise InfrastructureError(f"The work tree could not be set up: {error.strerror}") from error
        return sandbox
