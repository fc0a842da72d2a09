"""A YAML file as nodes that know their line. Values stay as they were typed: `1.50`, `no`, `007`."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import yaml

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.yaml_nodes import is_cut_by_a_hash, read_yaml


@dataclass(frozen=True, slots=True)
class Entry:
    path: Path
    node: yaml.Node
    name: str

    @classmethod
    def read(cls, path: Path) -> "Entry":
        if (node := read_yaml(path)) is None:
            raise InputError(f"{path} is empty.")
        return cls(path, node, "the file")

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
            if name == "<<":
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
        if is_cut_by_a_hash(node):
            raise self.error(f"YAML takes the # in {self.name} for a comment. Quote the text.")
        if node.tag.startswith("!"):
            raise self.error(f"YAML takes the ! in {self.name} for a tag. Quote the text.")
        if not node.value.strip():
            raise self.error(f"{self.name} is empty.")
        return str(node.value).strip().replace("\xa0", " ").encode("utf-8", "replace").decode()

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
