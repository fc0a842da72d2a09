"""`exchange.json`: all that the model was told and replied. A user reads it, and a job resumes from it."""

from collections.abc import Sequence
from pathlib import Path

from gym_agents.core.files import read_versioned, write_json
from gym_agents.core.schema import Strict, validate
from gym_agents.models.protocol import Message

EXCHANGE = "exchange.json"
_FORMAT = 1


class Try(Strict):
    reply: str
    cut: bool = False
    """Whether the reply reached the limit on tokens."""
    proved: int | None = None
    """How many tasks passed the gate; `None` until the reply has been judged."""
    faults: tuple[str, ...] = ()


class _Exchange(Strict):
    format: int
    prompt: tuple[str, ...]
    tries: tuple[Try, ...]


def read_tries(folder: Path) -> list[Try]:
    path = folder / EXCHANGE
    return list(validate(_Exchange, read_versioned(path, _FORMAT), path).tries) if path.exists() else []


def write_tries(folder: Path, prompt: Sequence[Message], tries: Sequence[Try]) -> None:
    exchange = _Exchange(format=_FORMAT, prompt=tuple(each.content for each in prompt), tries=tuple(tries))
    write_json(folder / EXCHANGE, exchange.model_dump(mode="json"))
