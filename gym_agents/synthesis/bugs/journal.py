"""What an unfinished `synth bugs` has found so far, a line at a time."""

import json
import threading
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.files import json_line


class Journal:
    def __init__(self, path: Path) -> None:
        """Read what is there. A last line that a crash cut short is dropped."""
        self._path, self._lock = path, threading.Lock()
        with path.open("a+b") as file:
            file.seek(0)
            whole = b"".join(line for line in file if line.endswith(b"\n"))
            file.truncate(len(whole))
        try:
            self.entries: dict[str, Any] = dict(map(json.loads, whole.splitlines()))
        except (ValueError, TypeError):
            raise InputError(f"{path} is damaged. Delete it to start again.") from None

    def add(self, key: str, value: object) -> None:
        self.entries[key] = value
        with self._lock, self._path.open("ab") as file:
            file.write(json_line([key, value]))
