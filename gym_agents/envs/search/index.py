"""BM25 over SQLite's FTS5, with a bound on the work that common words cause."""

import re
import sqlite3
import threading
import unicodedata
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gym_agents.core.errors import InfrastructureError
from gym_agents.envs.search.corpus import Paragraph

MAX_WORDS = 64
MAX_CANDIDATES = 5000
"""Scoring a paragraph is the dear part, so only those with one of the query's rarest words are scored."""
MAX_POSTINGS = 300_000
"""FTS5 reads a word's whole list of paragraphs to weigh it, so the commonest words are dropped."""

_WORD = re.compile(r"[^\W_]+")
_TOKENIZER = "tokenize='porter unicode61 remove_diacritics 2'"
_SCORE = "bm25(words, 4.0, 1.0)"
_TABLES = f"""
    CREATE TABLE paragraphs(id TEXT, title TEXT, text TEXT);
    CREATE VIRTUAL TABLE words USING fts5(title, text, content=paragraphs, {_TOKENIZER});
    INSERT INTO words(words, rank) VALUES ('hashsize', 67108864);
    INSERT INTO words(words, rank) VALUES ('automerge', 0);
    INSERT INTO words(words, rank) VALUES ('crisismerge', 256);
"""
_LOOK_UPS = """
    INSERT INTO words(words) VALUES ('optimize');
    CREATE INDEX by_id ON paragraphs(id);
    CREATE INDEX by_title ON paragraphs(title COLLATE NOCASE);
    CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, words, row);
    CREATE TABLE frequencies(stem TEXT PRIMARY KEY, paragraphs INTEGER) WITHOUT ROWID;
    INSERT INTO frequencies SELECT term, doc FROM vocabulary;
"""
# Python cannot call the tokenizer, so a query is stemmed by indexing it.
_STEMMER = f"""
    PRAGMA temp_store = MEMORY;
    CREATE VIRTUAL TABLE temp.asked USING fts5(word, content='', {_TOKENIZER});
    CREATE VIRTUAL TABLE temp.stems USING fts5vocab(temp, asked, instance);
"""


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text))


def fill(connection: sqlite3.Connection, paragraphs: Iterable[Paragraph]) -> None:
    """Stream paragraphs into an empty database."""
    connection.executescript(_TABLES)
    connection.executemany("INSERT INTO paragraphs VALUES (?, ?, ?)", paragraphs)
    connection.execute("INSERT INTO words(words) VALUES ('rebuild')")
    connection.commit()


def prepare_for_size(connection: sqlite3.Connection) -> None:
    """Add what a corpus of any size needs to be searched quickly."""
    connection.executescript(_LOOK_UPS)


class SmallIndex:
    """Plain BM25 over a few paragraphs in memory."""

    def __init__(self, paragraphs: Iterable[Paragraph]) -> None:
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        self._lock = threading.Lock()
        weakref.finalize(self, self._connection.close)
        fill(self._connection, paragraphs)

    def search(self, query: str, count: int) -> list[Paragraph]:
        words = _distinct_words(query)
        with self._lock:
            best = _best(self._connection, _any(words), count) if words else []
            return _fetch(self._connection, [row for _, row in best])


class StoredIndex:
    """An index file, which any number of threads may search at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        weakref.finalize(self, _close_all, self._idle)

    def search(self, query: str, count: int) -> list[Paragraph]:
        with self._connection() as connection:
            words = _rarest_first(connection, _distinct_words(query))
            [[size]] = connection.execute("SELECT max(rowid) FROM paragraphs")
            # BM25 gives next to no weight to a word that most paragraphs have.
            telling = {word: found for word, found in words.items() if 2 * found < size}
            leading, weighed = _within(words, MAX_CANDIDATES), _within(telling, MAX_POSTINGS)
            if not leading:
                rows = _among_common(connection, query, list(words), weighed, count) if words else []
                return _fetch(connection, rows)
            best = _best(connection, _any(leading), count)
            if others := weighed[len(leading) :]:
                # A paragraph found by both searches has its whole score in this one, which is the better.
                best += _best(connection, f"{_any(leading)} AND {_any(others)}", count)
            return _fetch(connection, list(dict.fromkeys(row for _, row in sorted(best)))[:count])

    def search_exhaustively(self, query: str, count: int) -> list[Paragraph]:
        """Score every paragraph that has any of the words. It is what `search` is measured against."""
        with self._connection() as connection:
            words = list(_rarest_first(connection, _distinct_words(query)))
            best = _best(connection, _any(words), count) if words else []
            return _fetch(connection, [row for _, row in best])

    def with_id(self, name: str) -> Paragraph | None:
        with self._connection() as connection:
            row = connection.execute("SELECT * FROM paragraphs WHERE id = ?", [name]).fetchone()
        return Paragraph(*row) if row else None

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                uri = f"{self.path.as_uri()}?mode=ro&immutable=1"
                connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
                connection.executescript(_STEMMER)
            yield connection
        except sqlite3.Error as error:
            raise InfrastructureError(
                f"The index {self.path} cannot be read: {error}. Delete it to have it built again."
            ) from None
        self._idle.append(connection)


def _close_all(connections: list[sqlite3.Connection]) -> None:
    for connection in connections:
        connection.close()


def _distinct_words(query: str) -> list[str]:
    return list({word.lower(): word for word in words_of(query)}.values())[:MAX_WORDS]


def _rarest_first(connection: sqlite3.Connection, words: list[str]) -> dict[str, int]:
    """Count the paragraphs that have each word. Unknown words and repeated stems are left out."""
    connection.executemany("INSERT INTO asked(rowid, word) VALUES (?, ?)", enumerate(words))
    counts = connection.execute(
        "SELECT paragraphs, min(doc) FROM stems CROSS JOIN frequencies ON stem = term GROUP BY stem"
    ).fetchall()
    connection.rollback()
    return {words[place]: paragraphs for paragraphs, place in sorted(counts)}


def _within(words: dict[str, int], budget: int) -> list[str]:
    chosen = []
    for word, paragraphs in words.items():
        budget -= paragraphs
        if budget >= 0:
            chosen.append(word)
    return chosen


def _any(words: list[str], operator: str = "OR") -> str:
    """Words hold only letters and digits, and in quotes none of them is an operator."""
    return "(" + f" {operator} ".join(f'"{word}"' for word in words) + ")"


def _best(connection: sqlite3.Connection, match: str, count: int, among: int = -1) -> list[tuple[float, int]]:
    scored = f"SELECT {_SCORE} AS score, rowid AS row FROM words WHERE words MATCH ? LIMIT ?"
    return connection.execute(
        f"SELECT score, row FROM ({scored}) ORDER BY score, row LIMIT ?", [match, among, count]
    ).fetchall()


def _among_common(
    connection: sqlite3.Connection, query: str, words: list[str], weighed: list[str], count: int
) -> list[int]:
    """With no rare word: the query as a title, then paragraphs with all of the words, then with fewer."""
    titled = "SELECT rowid FROM paragraphs WHERE title = ? COLLATE NOCASE LIMIT ?"
    title = query.strip('" ').encode("utf-8", "replace").decode()
    rows = dict.fromkeys(row for (row,) in connection.execute(titled, [title, count]))
    required = weighed or words[:3]
    while required and len(rows) < count:
        match = _any(required, "AND")
        if weighed:
            rows |= dict.fromkeys(row for _, row in _best(connection, match, count, MAX_CANDIDATES))
        else:
            unranked = "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?"
            rows |= dict.fromkeys(row for (row,) in connection.execute(unranked, [match, count]))
        required = required[: min(len(required) - 1, 3)]
    return list(rows)[:count]


def _fetch(connection: sqlite3.Connection, rows: list[int]) -> list[Paragraph]:
    select = "SELECT * FROM paragraphs WHERE rowid = ?"
    return [Paragraph(*connection.execute(select, [row]).fetchone()) for row in rows]
