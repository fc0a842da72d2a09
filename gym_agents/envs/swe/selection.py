"""Which instances an environment serves, once its options are laid over them."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.repos.instances import Instance
from gym_agents.repos.runtime import Runtime

PROJECTS = Path(__file__).resolve().with_name("projects")
"""The default tasks: what `synth bugs` makes of a few small projects."""

_ARCHIVES = ("", ".tar.gz", ".tar", ".zip")


def given_path(name: str, value: str | os.PathLike[str]) -> Path:
    if not str(value).strip():
        raise InputError(f"{name} is empty. Give a path.")
    path = Path(value).expanduser().resolve()
    if not path.exists():
        raise InputError(f"There is no {path}, which was given as {name}.")
    return path


def with_options(instance: Instance, repository: Path | None, **given: Any) -> Instance:
    """`given` are fields of its suite, and count where they have a value."""
    suite = replace(instance.suite, **{name: value for name, value in given.items() if value})
    if repository is not None:
        repository = _copy_for(instance, repository)
    return replace(instance, suite=suite, repository=repository or instance.repository)


def _copy_for(instance: Instance, location: Path) -> Path:
    """A folder may hold a copy for each instance or for each repository. Otherwise it is the one copy."""
    names = [
        name.replace("/", "__") for name in (instance.id, instance.repo) if "/" in name or name == instance.id
    ]
    candidates = (location / f"{name}{suffix}" for name in names for suffix in _ARCHIVES if name.strip("."))
    return next((each for each in candidates if os.path.lexists(each)), location)


def refuse_visible_answers(location: Path, instances: list[Instance], runtime: Runtime) -> None:
    """The instances hold the fixes, and so may the copies of their repositories."""
    copies = {(each.repository, bool(each.commit)) for each in instances if each.repository}
    for path in (location, *(copy for copy, _ in copies)):
        if runtime.shows(path):
            raise InputError(f"Agents could read {path}, since it lies in /usr or in the venv. Move it.")
    for copy, has_commit in copies:
        if location.is_relative_to(copy.resolve()) and not (has_commit and (copy / ".git").exists()):
            raise InputError(f"Agents could read {location}, since it lies in their repository. Move it.")


def playable(instances: list[Instance], sandbox: str, *, needs_tests: bool) -> list[Instance]:
    """Leave out, with a warning, the instances that have no issue or whose results cannot be read."""
    faults = {each.id: fault for each in instances if (fault := _fault(each, needs_tests))}
    kept = [each for each in instances if each.id not in faults]
    if faults:
        named = "".join(f"\n{name}: {fault}" for name, fault in list(faults.items())[:5])
        report = f"{len(faults)} of {len(instances)} instances cannot be played.{named}"
        if not kept:
            raise InputError(report)
        logging.getLogger(__name__).warning("%s\nThey are left out.", report)
    for each in kept:
        if each.repository is None and sandbox != "docker":
            raise InputError(
                f"{each.id} runs in the image {each.image.name}. "
                "Pass sandbox=docker, or repository= with a local copy of its code."
            )
    return kept


def _fault(instance: Instance, needs_tests: bool) -> str | None:
    if not instance.issue:
        return "its problem_statement is empty."
    if needs_tests and not (instance.suite.command and instance.suite.is_readable):
        return "its results cannot be read. Give a test_cmd that starts python or pytest, or also junit_xml."
    return None
