"""Finds a table's status or flag, the moves between its values, and the value that locks a row."""

import re
from dataclasses import dataclass

from gym_agents.synthesis.from_db.labels import is_sayable
from gym_agents.synthesis.from_db.naming import spoken
from gym_agents.synthesis.from_db.source import Source
from gym_agents.worlds.spec import Column, Table, Value

_STAGES = (
    "draft|new|created|requested|submitted|todo|to do|planned|trial",
    "open|pending|reserved|booked|scheduled|placed|ordered",
    "approved|confirmed|accepted|assigned",
    "paid|in progress|processing|active|started|on loan",
    "shipped|dispatched|sent|in review|resolved",
    "delivered|completed?|done|fulfilled|finished|returned",
    "closed|archived",
)
_GIVEN_UP = "cancell?ed|rejected|declined|void|abandoned|lost|failed"
_FINISHED = 5
_LOCKING = (
    f"{_GIVEN_UP}|suspended|blocked|frozen|locked|archived|discontinued|deleted|disabled|inactive|closed"
)
_OPPOSITES = {"active": "inactive", "enabled": "disabled", "available": "unavailable"}
_ACHIEVED = "done|completed?|finished|paid|published|approved|verified|confirmed|resolved"
_MOST_VALUES = 10


@dataclass(frozen=True, slots=True)
class State:
    column: Column
    words: dict[Value, str]
    """Each value, in the order of the life cycle if there is one, with what a row that has it is called."""
    moves: dict[Value, tuple[Value, ...]] | None
    """Where each value leads, if all the values are known stages. Otherwise any change is allowed."""
    locked: Value
    """The value under which policy forbids changes, or `None`."""

    def path(self, start: Value, end: Value) -> list[Value]:
        """List the values to set in turn, by the shortest way. It is empty if there is none."""
        if self.moves is None:
            return [end] if start != end else []
        paths: list[list[Value]] = [[each] for each in self.moves.get(start, ())]
        for path in paths:
            if path[-1] == end:
                return path
            paths += [[*path, each] for each in self.moves[path[-1]]]
        return []


def state_of(source: Source, table: Table) -> State | None:
    fixed = {*table.key, *(name for reference in table.references for name in reference.columns)}
    columns = [column for column in table.columns if column.name not in fixed]
    states = [_status(source, table, column) for column in columns if column.type == "text"]
    states += [_flag(column, source.words[table.name, column.name]) for column in columns]
    states += [_achievement(column, source.words[table.name, column.name]) for column in columns]
    return next(filter(None, states), None)


def _flag(column: Column, words: str) -> State | None:
    word = words.removeprefix("is ")
    if column.type == "boolean" and word in _OPPOSITES:
        return State(column, {1: word, 0: _OPPOSITES[word]}, None, 0)
    if column.type == "boolean" and re.fullmatch(_LOCKING, word):
        return State(column, {0: f"no longer {word}", 1: word}, None, 1)
    return None


def _achievement(column: Column, words: str) -> State | None:
    word = words.removeprefix("is ")
    if column.type == "boolean" and re.fullmatch(_ACHIEVED, word):
        return State(column, {0: f"not {word}", 1: word}, None, None)
    return None


def _status(source: Source, table: Table, column: Column) -> State | None:
    name = source.words[table.name, column.name]
    stored = {str(row[column.name]) for row in source.rows[table.name] if row[column.name] is not None}
    values = list(column.choices or sorted(stored))
    if not (re.search(r"\b(status|state|stage|phase)$", name) and 1 < len(values) <= _MOST_VALUES):
        return None
    words = {value: spoken(value.replace("-", " ")) for value in values}
    given_up = [value for value in values if re.fullmatch(_GIVEN_UP, words[value])]
    ranks = {
        value: rank
        for rank, stage in enumerate(_STAGES)
        for value in values
        if re.fullmatch(stage, words[value])
    }
    locked = next((value for value in (*given_up, *values) if re.fullmatch(_LOCKING, words[value])), None)
    is_address = name.endswith("state") and not (ranks or locked)
    if is_address or len(set(words.values())) < len(values) or not all(map(is_sayable, values)):
        return None
    if len(ranks) + len(given_up) < len(values) or len(ranks) < 2:
        return State(column, {value: words[value] for value in values}, None, locked)
    moves: dict[Value, tuple[Value, ...]] = {}
    for value, rank in ranks.items():
        following = min((later for later in ranks.values() if later > rank), default=None)
        onward = [each for each in ranks if ranks[each] == following]
        moves[value] = (*onward, *(given_up if onward and rank < _FINISHED - 1 else ()))
    moves |= dict.fromkeys(given_up, ())
    return State(column, {value: words[str(value)] for value in moves}, moves, locked)
