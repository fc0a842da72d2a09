"""Reads a task file. It is data: nothing in it can name code to run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from gym_agents.core.errors import InvalidAction
from gym_agents.core.hashing import digest, digest_files
from gym_agents.envs.web.browser.opening import origin_of
from gym_agents.envs.web.own_site.checks import Checks
from gym_agents.envs.web.own_site.document import Entry
from gym_agents.envs.web.own_site.solution import Step
from gym_agents.envs.web.serving import ORIGIN

FORMAT = 1

_FILE_KEYS = ("site", "tasks", "allow", "reset", "repeatable", "format")
_TASK_KEYS = ("goal", "check", "id", "start", "solution", "split")
_CHECK_KEYS = ("url", "page", "not_page", "answer")


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    goal: str
    start: str
    checks: Checks
    solution: tuple[Step, ...]
    split: str


@dataclass(frozen=True, slots=True)
class TaskFile:
    folder: Path | None
    """The files to serve, where the site is not one that is already running."""
    origins: list[str]
    reset: str | None
    repeatable: bool
    tasks: list[Task]
    fingerprint: str


def read_task_file(path: Path) -> TaskFile:
    fields = Entry.read(path).fields(_FILE_KEYS, ("site", "tasks"))
    if "format" in fields and (number := fields["format"].text()) != str(FORMAT):
        raise fields["format"].error(
            f"this has format {number}, and this version reads {FORMAT}. Upgrade gym-agents."
        )
    folder, base = _site(fields["site"])
    others = [_origin(entry) for entry in fields["allow"].items()] if "allow" in fields else []
    origins = [origin_of(base) or "", *others]
    reset = None
    if "reset" in fields:
        if not fields["reset"].text().startswith(("/", "http://", "https://")):
            raise fields["reset"].error(
                "reset must be an address to POST to, such as /test/reset. A task file cannot run code: "
                "to call a function, give the option reset=hooks.py:name."
            )
        reset = _address(fields["reset"], base, origins)
        if origin_of(reset) == ORIGIN:
            raise fields["reset"].error("a folder of files keeps no state, so there is nothing to reset.")
    tasks: dict[str, Task] = {}
    for place, entry in enumerate(fields["tasks"].items("a task"), 1):
        task = _task(entry, f"task-{place}", base, origins)
        if tasks.setdefault(task.id, task) is not task:
            raise entry.error(f"two tasks have the id {task.id!r}.")
    if not tasks:
        raise fields["tasks"].error("there are no tasks.")
    repeatable = fields["repeatable"].flag() if "repeatable" in fields else bool(folder and not others)
    return TaskFile(folder, origins, reset, repeatable, list(tasks.values()), _fingerprint(path, folder))


def _site(entry: Entry) -> tuple[Path | None, str]:
    """Give the folder to serve, if any, and the address that paths are relative to."""
    text = entry.text()
    if origin := origin_of(text):
        parts = urlsplit(text)
        return None, parts._replace(netloc=urlsplit(origin).netloc, path=parts.path or "/").geturl()
    root = entry.path.parent.resolve()
    folder = (root / text.replace("\\", "/").replace("\0", "")).resolve()
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise entry.error(
            f"there is no folder {text!r} beside this file. "
            "Give one, or an address such as http://localhost:8000."
        )
    if not folder.is_relative_to(root):
        raise entry.error(
            "a site's folder must be inside the folder of the task file, since all of it is served."
        )
    if folder == root:
        raise entry.error(
            "this folder holds the task file, so the agent could read the answers. Use a subfolder."
        )
    return folder, f"{ORIGIN}/"


def _origin(entry: Entry) -> str:
    if not (origin := origin_of(entry.text())):
        raise entry.error(f"{entry.text()!r:.100} is not an origin, such as http://localhost:8000.")
    return origin


def _address(entry: Entry, base: str, origins: Sequence[str]) -> str:
    try:
        parts = urlsplit(urljoin(base, entry.text()))
        origin = origin_of(parts.geturl())
    except ValueError:
        origin = None
    if origin is None or origin not in origins:
        raise entry.error(
            f"{entry.text()!r:.100} is not on the site. Give a path, or list its origin under allow."
        )
    return parts._replace(netloc=urlsplit(origin).netloc, path=parts.path or "/").geturl()


def _task(entry: Entry, default_id: str, base: str, origins: Sequence[str]) -> Task:
    fields = entry.fields(_TASK_KEYS, ("goal", "check"))
    # A check that was dropped for having no value would leave the task easier than it was meant to be.
    given = fields["check"].fields(_CHECK_KEYS, keep_null=True)
    texts = {name: each.texts() for name, each in given.items()}
    if not texts:
        raise fields["check"].error("check needs url, page, not_page or answer.")
    if "url" in given:
        addresses = [_address(each, base, origins) for each in given["url"].items()]
        # A view gives an address on the home origin as a path.
        texts["url"] = tuple(
            each.removeprefix(origins[0]) if origin_of(each) == origins[0] else each for each in addresses
        )
    return Task(
        fields["id"].text() if "id" in fields else default_id,
        fields["goal"].text(),
        _address(fields["start"], base, origins) if "start" in fields else base,
        Checks(**texts),
        tuple(map(_step, fields["solution"].items("a step"))) if "solution" in fields else (),
        fields["split"].text().lower() if "split" in fields else "",
    )


def _step(entry: Entry) -> Step:
    try:
        return Step.read(entry.text())
    except InvalidAction as error:
        raise entry.error(f"{entry.text()!r:.100} is not an action. {error}") from None


def _fingerprint(path: Path, folder: Path | None) -> str:
    files = (
        sorted(each for each in folder.rglob("*") if each.is_file() and os.access(each, os.R_OK))
        if folder
        else []
    )
    return digest([[each.name for each in files], digest_files([path, *files])])
