"""What a gold query gives, and whether an answer gives the same."""

from dataclasses import dataclass

from gym_agents.envs.sql.clauses import end_of_ordering
from gym_agents.envs.sql.comparing import cuts_between_ties, is_same
from gym_agents.envs.sql.database import Database
from gym_agents.envs.sql.reader import QueryError, Reader, Result, Row


@dataclass(frozen=True, slots=True)
class Expected:
    reader: Reader
    rows: list[Row]
    cuts: list[int]
    """Rows must be in order across these places. A gold query with no ORDER BY has none."""

    @property
    def says_something(self) -> bool:
        return any(cell not in (None, 0) for row in self.rows for cell in row)


@dataclass(frozen=True, slots=True)
class Grader:
    database: Database
    max_rows: int
    max_steps: int

    def run(self, query: str, reader: Reader | None = None) -> Result:
        result = (reader or self.database.reader).run(query, self.max_rows, self.max_steps)
        if result.is_cut:
            raise QueryError(f"The result has more rows than the limit of {self.max_rows:,}.")
        return result

    def expect(self, gold: str, reader: Reader | None = None) -> Expected:
        """Raise `QueryError` if the gold query fails, or has no one result."""
        reader = reader or self.database.reader
        result, place = self.run(gold, reader), end_of_ordering(gold)
        if place is None:
            return Expected(reader, result.rows, [])
        is_ordered, end = place
        numbers = range(1, len(result.columns) + 1)
        start = f"{gold[:end]}{',' if is_ordered else ' ORDER BY'}"

        def with_ties_broken(way: str) -> list[Row]:
            order = ", ".join(f"{number} {way}" for number in numbers)
            return self.run(f"{start} {order} {gold[end:]}", reader).rows

        rising, falling = with_ties_broken("ASC"), with_ties_broken("DESC")
        cuts = cuts_between_ties(rising, falling)
        if cuts is None or not is_same(result.rows, rising, cuts if is_ordered else ()):
            raise QueryError("Rows tie at its LIMIT, so it has more than one right answer.")
        return Expected(reader, rising, cuts) if is_ordered else Expected(reader, result.rows, [])

    def second_opinion(self, gold: str, first: Expected) -> Expected | None:
        """Find a thinned copy on which the gold result differs, and if possible is not empty."""
        empty = None
        for reader in self.database.thinned:
            try:
                other = self.expect(gold, reader)
            except QueryError:
                continue
            # A lone NULL is no test: right queries differ on whether the sum of nothing is NULL or 0.
            if not other.rows or other.rows == [(0,)]:
                empty = empty or other
            elif other.says_something and not is_same(other.rows, first.rows):
                return other
        return empty if empty and empty.rows != first.rows else None

    def agrees(self, query: str, expected: Expected) -> bool:
        return is_same(self.run(query, expected.reader).rows, expected.rows, expected.cuts)
