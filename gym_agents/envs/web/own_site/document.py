"""A YAML file as nodes that know their line. Values stay as they were typed: `1.50`, `no`, `007`."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import yaml

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.files import read_text

_CUT_BY_A_HASH = re.compile(r" #[^\s#]")


@dataclass(frozen=True, slots=True)
class Entry:
    path: Path
    node: yaml.Node
    name: str

    @classmethod
    def read(cls, path: Path) -> "Entry":
        text = read_text(path).lstrip("\ufeff").rstrip("\x1a")
        # Blanks at the end of a line are never meant, and YAML refuses a tab there.
        text = "\n".join(line.rstrip(" \t\xa0") for line in re.split(r"\r\n?|\n", text))
        try:
            documents = [each for each in yaml.compose_all(text, yaml.BaseLoader) if each.value]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            is_tab = "\\t" in str(error.problem)
            advice = (
                "Indent with spaces, not tabs."
                if is_tab
                else "Check the indents, and quote text that has a colon."
            )
            raise InputError(
                f"{path}, line {line}: this is not valid YAML ({error.problem}). {advice}"
            ) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise InputError(f"{path}, line {line}: this is not text. Save the file as UTF-8.") from None
        except RecursionError:
            raise InputError(f"{path} is nested too deeply.") from None
        if not documents:
            raise InputError(f"{path} is empty.")
        if len(documents) > 1:
            raise cls(path, documents[1], "").error("a second document begins here. Give only one.")
        return cls(path, documents[0], "the file")

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.node.start_mark.line + 1}: {cause}")

    def fields(
        self, known: Collection[str], required: Collection[str] = (), *, keep_null: bool = False
    ) -> dict[str, "Entry"]:
        """Give a mapping's entries. One with no value counts as left out, unless it is kept."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error(f"{self.name} must be a mapping, with keys such as {next(iter(known))}.")
        merged: dict[str, Entry] = {}
        found: dict[str, Entry] = {}
        for key_node, value in self.node.value:
            key = Entry(self.path, key_node, "a key")
            name = key.text().lower()
            if name == "<<" and value.start_mark.index < key_node.start_mark.index and value is not self.node:
                merged = Entry(self.path, value, "<<").fields(known, keep_null=keep_null) | merged
            elif name not in known:
                raise key.error(unknown_name("key", name, known))
            elif name in found:
                raise key.error(f"{name} is given twice.")
            else:
                found[name] = Entry(self.path, value, name)
        found = {name: entry for name, entry in (merged | found).items() if keep_null or not entry._is_null()}
        for name in required:
            if name not in found:
                raise self.error(f"{self.name} needs {name}.")
        return found

    def items(self, name: str | None = None) -> list["Entry"]:
        """Give a list's entries. A lone value is a list of one."""
        nodes = self.node.value if isinstance(self.node, yaml.SequenceNode) else [self.node]
        return [Entry(self.path, node, name or self.name) for node in nodes]

    def text(self) -> str:
        node = self.node
        if not isinstance(node, yaml.ScalarNode):
            raise self.error(
                f"{self.name} must be text. If it has a colon or begins with a bracket, quote it."
            )
        if node.style is None and _CUT_BY_A_HASH.match(node.end_mark.buffer or "", node.end_mark.pointer):
            raise self.error(f"YAML takes the # in {self.name} for a comment. Quote the text.")
        if node.tag.startswith("!"):
            raise self.error(f"YAML takes the ! in {self.name} for a tag. Quote the text.")
        if not node.value.strip():
            raise self.error(f"{self.name} is empty.")
        return str(node.value).strip().encode("utf-8", "replace").decode()

    def texts(self) -> tuple[str, ...]:
        if not (entries := self.items()):
            raise self.error(f"{self.name} is empty.")
        return tuple(entry.text() for entry in entries)

    def flag(self) -> bool:
        if (text := self.text().lower()) not in ("true", "false", "yes", "no", "on", "off"):
            raise self.error(f"{self.name} must be true or false.")
        return text in ("true", "yes", "on")

    def _is_null(self) -> bool:
        node = self.node
        return isinstance(node, yaml.ScalarNode) and node.style is None and node.value in ("", "~", "null")
