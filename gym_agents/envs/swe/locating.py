"""The localisation mode: where the reference fix changes the code, and how near an answer comes."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from gym_agents.repos.outline import outline
from gym_agents.repos.problem import Problem
from gym_agents.repos.tree import lines_of

Location = tuple[str, str]
"""A path, and a function or nothing."""


def reference_locations(problem: Problem) -> list[Location]:
    """Give what exists and must change. A file stands alone only if none of its functions changes."""
    locations: list[Location] = []
    for path in sorted(problem.fix.keys() & problem.start.keys()):
        new = problem.fix[path]
        names = _changed_functions(problem.start[path].text, new.text) if new and path.endswith(".py") else ()
        locations += [(path, name) for name in dict.fromkeys(names) or [""]]
    return locations or [(path, "") for path in sorted(problem.fix)]


def _changed_functions(old: str, new: str) -> Iterator[str]:
    before, after = _functions(old), _functions(new)
    return (name for name, text in before.items() if after.get(name) != text)


def _functions(source: str) -> dict[str, str]:
    lines, texts = lines_of(source), dict[str, str]()
    for each in outline(source):
        if each.is_function:
            # A property's getter and setter share a name.
            texts[each.name] = texts.get(each.name, "") + "".join(lines[each.lines[0] - 1 : each.lines[-1]])
    return texts


def read_locations(texts: Iterable[str], workdir: str) -> set[Location]:
    pairs = [[*re.split(":+", text.strip(), maxsplit=1), ""] for text in texts]
    return {
        (posixpath.normpath(pair[0]).removeprefix(f"{workdir}/"), pair[1].strip().replace("::", "."))
        for pair in pairs
    }


def scores(answer: set[Location], reference: set[Location]) -> dict[str, float]:
    """Give F1, 2|A ∩ B| / (|A| + |B|), over files and over whole locations."""
    files = [{path for path, _ in each} for each in (answer, reference)]
    return {
        "file_f1": 2 * len(files[0] & files[1]) / (len(files[0]) + len(files[1])),
        "location_f1": 2 * len(answer & reference) / (len(answer) + len(reference)),
    }
