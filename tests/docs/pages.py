"""Takes the manual's pages apart into what a reader would save, type and see."""

import re
from dataclasses import dataclass

from tests.support.commands import ROOT

PAGES = [
    path.relative_to(ROOT).as_posix()
    for path in [ROOT / "README.md", ROOT / "synthesis/README.md", *sorted((ROOT / "docs").rglob("*.md"))]
]
_FENCED = re.compile(
    r"^(?P<fence>`{3,})(?P<language>\w*)(?P<title>[^\n]*)\n(?P<body>.*?)^(?P=fence)$", re.M | re.S
)
_INLINE = re.compile(r"`(gym-agents (?:play \S+-v0[^`]*|new [a-z]+|list[^`]*|[^`]* --out [a-z/]+))`")
_TYPED = re.compile(r"^\w+> (.*\n)", re.M)


@dataclass(frozen=True)
class File:
    name: str
    text: str


@dataclass(frozen=True)
class Snippet:
    language: str
    text: str


@dataclass(frozen=True)
class Command:
    text: str
    shown: str = ""
    """The transcript under it, if any."""

    @property
    def typed(self):
        return "".join(_TYPED.findall(self.shown))

    @property
    def printed(self):
        """The stretches of the transcript that the command prints, between typed lines and ellipses."""
        stretches = re.split(r"\.\.\.|…|\0", _TYPED.sub("\0", self.shown))
        return [" ".join(each.split()) for each in stretches if each.strip()]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose_of(page):
    return _FENCED.sub("", text_of(page))


def steps_of(page):
    """Give a page's files, snippets and commands in order, and then the whole commands in its prose."""
    steps = []
    for block in _FENCED.finditer(text_of(page)):
        language, body = block["language"], block["body"]
        name = re.search(r'title="(.+)"', block["title"]) or re.match(r"# (\S+\.(?:py|yaml))\n", body)
        if name:
            steps.append(File(name[1], body))
        elif body.startswith("$ "):
            steps += [Command(*each.split("\n", 1)) for each in re.split(r"^\$ ", body, flags=re.M)[1:]]
        elif language in ("sh", "bash"):
            steps += [Command(line) for line in body.replace("\\\n", " ").splitlines() if line.strip()]
        elif language in ("python", "yaml"):
            steps.append(Snippet(language, body))
    return steps + [Command(each) for each in re.findall(_INLINE, prose_of(page))]
