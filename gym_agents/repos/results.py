"""What a run of the tests found, and which of its tests a listed id stands for."""

import hashlib
import hmac
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from xml.etree import ElementTree

_RANKS = ("passed", "xfailed", "skipped", "failed")
_OPENING = re.compile(r"<testcase\b(?:[^<>\"']|\"[^\"<]*\"|'[^'<]*')*+>")


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    outcome: str
    """`passed`, `xfailed`, `skipped` or `failed`."""
    aliases: tuple[str, ...] = ()
    """Other ids by which data sets know it. Several tests may share one."""
    message: str = ""
    frames: tuple[tuple[str, int], ...] = ()
    """The file and line of each call on the way to a failure."""


@dataclass(frozen=True)
class Results:
    cases: dict[str, Case] = field(default_factory=dict)
    replaced: frozenset[str] = frozenset()
    """The test files, and the parts of their runner, that were replaced while the tests ran."""
    output: str = ""
    timed_out: bool = False

    def named(self, listed: str) -> list[Case]:
        """Give the test with this id, or else all those that it is an alias of."""
        return [self.cases[listed]] if listed in self.cases else self._by_alias.get(listed, [])

    @cached_property
    def _by_alias(self) -> dict[str, list[Case]]:
        found: dict[str, list[Case]] = {}
        for case in self.cases.values():
            for alias in case.aliases:
                found.setdefault(alias, []).append(case)
        return found

    @property
    def ending(self) -> str:
        """The last of the output, for a message."""
        return (
            "They ran out of time." if self.timed_out else f"The output ends:\n{self.output.strip()[-1500:]}"
        )


def worst_of(cases: Iterable[Case]) -> dict[str, Case]:
    """A test that is reported twice has passed only if it did so both times."""
    return {case.name: case for case in sorted(cases, key=lambda case: _RANKS.index(case.outcome))}


def read_reports(content: bytes, key: str) -> tuple[list[Case], frozenset[str]]:
    """Read the lines that the launcher signed, and no others."""
    cases, replaced = [], set()
    for line in content.splitlines():
        signature, _, text = line.partition(b" ")
        if not hmac.compare_digest(
            signature, hmac.new(key.encode(), text, hashlib.sha256).hexdigest().encode()
        ):
            continue
        try:
            report = json.loads(text)
            cases += [_case(**each) for each in report["cases"]]
            replaced |= set(map(str, report["replaced"]))
        except (ValueError, TypeError, LookupError, RecursionError):
            return [], frozenset()
    return cases, frozenset(replaced)


def _case(
    name: str,
    outcome: str,
    description: str | None = None,
    message: str = "",
    frames: Iterable[tuple[str, int]] = (),
) -> Case:
    name = str(name)
    aliases = _pytest_aliases(name) if description is None else _unittest_aliases(name, str(description))
    places = tuple((str(path), int(line or 0)) for path, line in frames)
    return Case(name, _RANKS[_RANKS.index(outcome)], tuple(aliases), str(message), places)


def _pytest_aliases(name: str) -> set[str]:
    """SWE-bench's lists were read from logs, which cut an id at a space, and a path to its last part."""
    cut = "".join(name.split()[:1])
    return {cut, " ".join(name.split()), re.sub(r"\[/(?!/).*/(.*\])", r"[/\1", cut)} - {name}


def _unittest_aliases(name: str, description: str) -> set[str]:
    """A log shows a test by the first line of its docstring, or in a form that changed with Python 3.11."""
    owner, _, method = name.rpartition(".")
    return {f"{method} ({owner})", f"{method} ({name})", description.strip()} - {""}


def read_junit(text: str) -> Iterator[Case]:
    """Read each `<testcase>`, from one XML file or from a log that several were printed to.

    Each element is parsed alone, so a document's entities are never expanded.
    """
    position = 0
    while opening := _OPENING.search(text, position):
        closing = text.find("</testcase>", opening.end())
        if closing < 0 and not opening[0].endswith("/>"):
            return
        position = opening.end() if opening[0].endswith("/>") else closing + len("</testcase>")
        try:
            element = ElementTree.fromstring(
                re.sub(r"[\x00-\x08\x0b-\x1f]", "", text[opening.start() : position])
            )
        except ElementTree.ParseError:
            continue
        owner, name = element.get("classname", ""), element.get("name", "")
        tags = {each.tag for each in element}
        if tags & {"failure", "error"}:
            outcome = "failed"
        elif "skipped" in tags or element.get("status") in ("notrun", "disabled", "skipped"):
            outcome = "skipped"
        else:
            outcome = "passed"
        aliases = (name, *(f"{owner}{mark}{name}" for mark in (".", "#", "::")))
        yield Case(f"{owner} {name}".strip(), outcome, aliases)
