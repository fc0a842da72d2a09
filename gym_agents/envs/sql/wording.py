"""Reads a statement from a reply, and words a result."""

import re

from gym_agents.core.errors import InvalidAction
from gym_agents.core.tags import first_closed_tag
from gym_agents.envs.sql.guard import TODAY
from gym_agents.envs.sql.reader import Cell, Result

ROWS_SHOWN = 20

_CHARACTERS_PER_CELL = 200
_CHARACTERS_SHOWN = 8000
_FENCED = re.compile(r"```(?:sql(?:ite)?\b)?(.*)```", re.DOTALL | re.IGNORECASE)

INSTRUCTIONS = (
    "Answer the question with one SQLite query. To try a query, reply <sql>query</sql>, and its first "
    f"{ROWS_SHOWN} rows come back inside <result></result>. To submit a query, reply <answer>query</answer>. "
    "You can submit once. The query is graded by its rows: select only the columns asked for, in any order, "
    "and do not round numbers unless asked to. It must also be right for other rows in the same tables, so "
    f"compute the answer rather than spell it out. The database is read-only. Today is {TODAY}."
)


def read_action(action: str) -> tuple[bool, str]:
    """Say whether the first tag that is closed submits its statement, and give the statement."""
    if found := first_closed_tag(action, ("sql", "answer", "solution")):
        tag, text = found
        fenced = _FENCED.fullmatch(text)
        return tag != "sql", fenced[1].strip() if fenced else text
    raise InvalidAction("Reply with a query in a sql tag to try it, or in an answer tag to submit it.")


def shown(result: Result) -> str:
    lines = [" | ".join(map(_cell, row)) for row in (result.columns, *result.rows)]
    table, count = "\n".join(lines), len(result.rows)
    if len(table) > _CHARACTERS_SHOWN:
        table = f"{table[:_CHARACTERS_SHOWN]}…"
    total = "1 row" if count == 1 else f"{count} rows"
    if result.is_cut:
        total = f"the first {count} rows; there are more"
    return f"<result>\n{table}\n({total})\n</result>"


def inert(text: str) -> str:
    """Leave nothing that reads as a tag."""
    return re.sub(r"<(?=/|\|)|<(?=[A-Za-z_]+>)", "&lt;", text)


def _cell(cell: Cell) -> str:
    if isinstance(cell, bytes):
        return f"[{len(cell):,} bytes]"
    # The last digits of a sum differ between versions of SQLite. A large number keeps its units and cents.
    if isinstance(cell, float) and abs(cell) < 1e10:
        cell = float(f"{cell:.12g}")
    text = "NULL" if cell is None else str(cell).replace("\n", "\\n").replace("\r", "\\r")
    return inert(text if len(text) <= _CHARACTERS_PER_CELL else f"{text[:_CHARACTERS_PER_CELL]}…")
