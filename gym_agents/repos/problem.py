"""An instance laid out as trees: what the agent starts from, the reference fix and the hidden tests."""

import ast
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.repos.instances import Instance
from gym_agents.repos.outline import Definition, outline
from gym_agents.repos.patches import PatchError, apply_patch
from gym_agents.repos.protection import Protection
from gym_agents.repos.runtime import Runtime, image_tree
from gym_agents.repos.sources import read_repository
from gym_agents.repos.tree import Changes, File, Tree, changed, changes_between, folders_of, lines_of


@dataclass(frozen=True, eq=False)
class Problem:
    instance: Instance
    start: Tree = field(repr=False)
    fix: Changes = field(repr=False)
    tests: Changes = field(repr=False)
    """Laid over the agent's work before it is graded."""

    @functools.cached_property
    def _protection(self) -> Protection:
        return Protection(changed(self.start, self.tests))

    def protects(self, path: str) -> bool:
        """A file that the reference fix needs to change is open to the agent too."""
        stands_in = any(f"{folder}.py" in self.tests for folder in folders_of(path))
        is_hidden = path in self.tests or (stands_in and path not in self.fix)
        return is_hidden or (path not in self.fix and self._protection.covers(path))


def load_problem(instance: Instance, runtime: Runtime) -> Problem:
    original = (
        _local_tree(instance.repository, instance.commit) if instance.repository else image_tree(runtime)
    )
    try:
        problem = lay_out(instance, original)
    except PatchError as error:
        source = instance.repository or instance.image.name
        raise InputError(f"The patches of {instance.id} do not fit {source}: {error}.") from None
    runtime.refuse_installed_copy(list(problem.fix))
    return problem


def _local_tree(location: Path, commit: str) -> Tree:
    return _read_once(location, commit if (location / ".git").exists() else "")


_read_once = functools.lru_cache(8)(read_repository)


def lay_out(instance: Instance, original: Tree) -> Problem:
    patched = apply_patch(original, instance.patch)
    if not instance.adds_bug:
        return Problem(instance, original, patched, apply_patch(original, instance.test_patch))
    fix = {path: original.get(path) for path in patched}
    hidden = _without_tests(original, instance.fail_to_pass)
    # A backup or a vendored copy of a file that was changed would be the fix, ready to be copied.
    originals = {file.content for file in fix.values() if file and file.content.strip()}
    copies = {path: None for path, file in original.items() if file.content in originals}
    start = changed(original, {**copies, **hidden, **patched})
    tests = {path: file for path, file in changes_between(start, original).items() if path not in fix}
    return Problem(instance, start, fix, tests)


def find_test(tree: Tree, test_id: str) -> tuple[str, Definition] | None:
    """Give the file and the function of a pytest or unittest id, if it is defined where the id says."""
    if "::" in test_id:
        path, _, name = test_id.partition("[")[0].partition("::")
        candidates = [(path, name.replace("::", "."))]
    elif parts := re.fullmatch(r"([\w.]+)\.(\w+\.\w+)", test_id):
        ending = f"/{parts[1].replace('.', '/')}.py"
        candidates = [(path, parts[2]) for path in tree if f"/{path}".endswith(ending)]
    else:
        return None
    for path, name in candidates:
        for definition in _outline(tree[path].text) if path in tree else ():
            if definition.name == name and definition.is_function:
                return path, definition
    return None


_outline = functools.lru_cache(64)(outline)


def _without_tests(tree: Tree, test_ids: Iterable[str]) -> dict[str, File]:
    """Cut the failing tests out of their files, and leave the others for the agent to run."""
    protection, doomed = Protection(tree), dict[str, set[str]]()
    for path, definition in filter(None, (find_test(tree, each) for each in test_ids)):
        if protection.is_test(path):
            doomed.setdefault(path, set()).add(definition.name)
    return {path: File.of(_cut(tree[path].text, names), tree[path].mode) for path, names in doomed.items()}


def _cut(source: str, names: set[str]) -> str:
    lines, cut = lines_of(source), [each for each in _outline(source) if each.name in names]
    bodies = [each.node.body for each in _outline(source) if isinstance(each.node, ast.ClassDef)]
    nodes = {each.node for each in cut}
    last_of_a_class = {body[0] for body in bodies if nodes.issuperset(body)}
    for definition in reversed(cut):
        first, end = definition.lines.start - 1, definition.lines.stop - 1
        indent = lines[first][: definition.node.col_offset]
        while first and not lines[first - 1].strip():
            first -= 1
        lines[first:end] = [f"{indent}pass\n"] if definition.node in last_of_a_class else []
    return "".join(lines)
