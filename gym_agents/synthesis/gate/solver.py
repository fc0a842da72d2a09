"""Plays a plan as an agent would have to: from the plan's own values and the tools' results alone."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InvalidAction
from gym_agents.synthesis.plans import Compare, Condition, Difference, Found, Operator, Pick, Step, Worded
from gym_agents.synthesis.proposal import Rejection
from gym_agents.worlds.attempt import Attempt

Row = dict[str, Any]
NearMiss = tuple[Found, Row]

MOST_PAGES = 6
_MOST_CALLS = 200
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Solver:
    """One play of a plan. It can be told to make a `mistake`, go `backwards`, or `skim` first pages only."""

    def __init__(
        self,
        attempt: Attempt,
        *,
        mistake: NearMiss | None = None,
        backwards: bool = False,
        skim: bool = False,
    ) -> None:
        self._attempt, self._mistake, self._backwards = attempt, mistake, backwards
        self._skim = skim
        self.calls: list[ToolCall] = []
        self.results: list[Any] = []
        self.broken_rules: list[str] = []
        self.near_misses: list[list[NearMiss]] = []
        """For each choice of rows that gave an argument, the rows that were passed over."""
        self.evidence: Row = {}
        """What the last condition read, and of which row."""
        self._chosen_from: list[Found] = []
        self._made: dict[int, tuple[Step, list[Row]]] = {}
        self._read: dict[str, list[Row]] = {}

    def play(self, plan: Iterable[Step]) -> "Solver":
        for step in (*plan, Step("finish")):
            if not self._attempt.ended:
                self._rows_of(step)
        return self

    def _rows_of(self, step: Step) -> list[Row]:
        if id(step) not in self._made:
            rows: list[Row] = []
            if step.when is None or self._holds(step.when):
                for arguments in self._repeats(step):
                    rows += self._call(step.tool, arguments)
            self._made[id(step)] = (step, rows)
        return self._made[id(step)][1]

    def _repeats(self, step: Step) -> list[Row]:
        values = {name: self._value(each, is_choice=True) for name, each in step.arguments.items()}
        repeated = [
            name for name, each in step.arguments.items() if isinstance(each, Pick) and each.take == "each"
        ]
        if not repeated:
            return [values]
        if len({len(values[name]) for name in repeated}) > 1:
            raise Rejection("the plan is not well formed", f"{step.tool} repeats over different rows")
        rounds = zip(*(values[name] for name in repeated), strict=True)
        repeats = [values | dict(zip(repeated, each, strict=True)) for each in rounds]
        return repeats[::-1] if self._backwards else repeats

    def _call(self, name: str, arguments: Row) -> list[Row]:
        """A look-up that was already made since the last write is not made again."""
        tool, key = self._attempt.world.tools.get(name), repr((name, arguments))
        if key in self._read:
            return self._read[key]
        result, rows = self._call_once(name, arguments), []
        for page in range(2, MOST_PAGES + 2):
            if not (isinstance(result, dict) and "next_page" in result and "results" in result):
                break
            if page > MOST_PAGES:
                raise Rejection("a look-up runs over too many pages", name)
            if self._skim:
                result = result["results"]
                break
            rows += result["results"]
            result = self._call_once(name, arguments | {"page": result["next_page"]})
        rows += _as_rows(result)
        if tool and tool.writes:
            self._read.clear()
        else:
            self._read[key] = rows
        return rows

    def _call_once(self, name: str, arguments: Row) -> Any:
        if len(self.calls) >= _MOST_CALLS:
            raise Rejection("the plan is not well formed", f"it takes more than {_MOST_CALLS} calls")
        attempt, tool = self._attempt, self._attempt.world.tools.get(name)
        self.calls.append(ToolCall(name, arguments))
        try:
            if tool and attempt.world.guarded_reasons:
                self.broken_rules += tool.broken_rules(attempt.database, tool.read(arguments))
            self.results.append(attempt.call(self.calls[-1]))
        except InvalidAction as error:
            raise Rejection("a tool refuses the solution", f"{name}: {error}") from None
        return self.results[-1]

    def _holds(self, condition: Condition) -> bool:
        pick = condition.left
        left, right = self._value(pick), self._value(condition.right)
        self.evidence = {}
        if pick.take == "one":
            [row], _ = self._find(pick.rows)
            self.evidence = {name: row[name] for name in _identifying_fields(pick.rows, row)}
            self.evidence[pick.column] = left
        return _compare(left, condition.operator, right)

    def _value(self, part: Any, *, is_choice: bool = False) -> Any:
        match part:
            case Pick():
                return self._pick(part, is_choice)
            case Worded():
                return part.value
            case Difference():
                sides = [self._value(each, is_choice=is_choice) for each in (part.minuend, part.subtrahend)]
                return _total([sides[0], -_total(sides[1:])])
            case Mapping():
                return {name: self._value(each, is_choice=is_choice) for name, each in part.items()}
            case list() | tuple():
                return [self._value(each, is_choice=is_choice) for each in part]
        return part

    def _pick(self, pick: Pick, is_choice: bool) -> Any:
        rows, others = self._find(pick.rows)
        if pick.take == "one" and len(rows) != 1:
            reason = "the request fits several rows" if rows else "the request fits no row"
            raise Rejection(reason, f"{pick.rows.step.tool} with {dict(pick.rows.clues)}"[:300])
        if is_choice and others and pick.rows not in self._chosen_from:
            self._chosen_from.append(pick.rows)
            self.near_misses.append([(pick.rows, row) for row in others])
        if self._mistake and self._mistake[0] == pick.rows:
            rows = [self._mistake[1]] if pick.take == "one" else [*rows, self._mistake[1]]
        if pick.take == "count":
            return len(rows)
        values = [_cell(row, pick.column) for row in rows]
        if pick.take == "sum":
            return _total(values)
        return values[0] if pick.take == "one" else values

    def _find(self, found: Found) -> tuple[list[Row], list[Row]]:
        """Give the rows that fit, and the others with the nearest first."""
        listed = self._rows_of(found.step)
        if found.nested:
            listed = [row for outer in listed for row in _as_rows(_cell(outer, found.nested), nested=True)]
        tests = [
            (name, clue.operator, self._value(clue.value))
            if isinstance(clue, Compare)
            else (name, "==", self._value(clue))
            for name, clue in found.clues.items()
        ]
        misses = [sum(not _compare(_cell(row, name), *test) for name, *test in tests) for row in listed]
        rows = [row for row, missed in zip(listed, misses, strict=True) if not missed]
        if found.extreme and rows:
            end, column = found.extreme
            beats: Operator = "<" if end == "lowest" else ">"
            values = [_cell(row, column) for row in rows]
            rows = [
                row
                for row, value in zip(rows, values, strict=True)
                if value is not None and not any(_compare(other, beats, value) for other in values)
            ]
        ranked = sorted(zip(misses, listed, strict=True), key=lambda pair: pair[0])
        chosen = set(map(id, rows))
        return rows, [row for _, row in ranked if id(row) not in chosen]


def _identifying_fields(found: Found, row: Row) -> list[str]:
    """Name what sets a row apart: all that it was looked up by, if it shows that, and otherwise its id."""
    names = [*found.step.arguments, *found.clues]
    if names and not found.extreme and all(name in row for name in names):
        return names
    return [name for name in row if name == "id" or name.endswith("_id")][-1:]


def _as_rows(result: Any, *, nested: bool = False) -> list[Row]:
    if nested and isinstance(result, dict) and all(isinstance(each, dict) for each in result.values()):
        result = list(result.values())
    items = result if isinstance(result, list) else [result]
    return [item if isinstance(item, dict) else {"result": item} for item in items]


def _cell(row: Row, column: str) -> Any:
    if column not in row:
        raise Rejection("the plan reads a field that no result shows", f"{column}, among {', '.join(row)}")
    return row[column]


def _total(values: Sequence[Any]) -> int | float:
    if not all(isinstance(value, int | float) for value in values):
        raise Rejection("the plan is not well formed", "it adds up values that are not numbers")
    total: int | float = round(sum(values), 9)
    return total


def _compare(left: Any, symbol: Any, right: Any) -> bool:
    """Compare as a reader would, for whom letter case and outer spaces make no difference."""
    are_numbers = isinstance(left, int | float) and isinstance(right, int | float)
    if symbol in ("==", "!="):
        if not are_numbers:
            left, right = str(left).strip().casefold(), str(right).strip().casefold()
        return bool(left == right if symbol == "==" else left != right)
    if left is None or right is None:
        return False
    if not (are_numbers or (isinstance(left, str) and isinstance(right, str))):
        raise Rejection("the plan is not well formed", f"it compares {left!r} with {right!r}")
    return bool(_OPERATORS[symbol](left, right))
