"""Adds lending to the world that `synth from-db` makes of library.sql. See docs/python-worlds.md."""

import datetime
from typing import Literal

import sqlalchemy as sql

from gym_agents import InvalidAction
from gym_agents.synthesis import Condition, PythonWorld, Step, Worded, inserted, refuse_if
from gym_agents.worlds import WorldConnection

metadata = sql.MetaData()
loans = sql.Table(
    "loans",
    metadata,
    sql.Column("loan_id", sql.Integer, primary_key=True),
    sql.Column("book_id", sql.Integer, sql.ForeignKey("books.id"), nullable=False),
    sql.Column("reader", sql.Text, nullable=False),
    sql.Column("due", sql.Date, nullable=False),
)

world = PythonWorld(
    today=datetime.date(2026, 3, 2),
    tables=metadata,
    policy=["A loan is for two weeks unless the reader asks for four."],
    rules={"overdue": "A reader who has an overdue book may not borrow another."},
    invariants={
        "No reader has two copies of one book.": "all(a.loan_id == b.loan_id for a in loans for b in loans"
        " if a.reader == b.reader and a.book_id == b.book_id)"
    },
)


@world.tool
def search_shelves(db: WorldConnection, words: str) -> object:
    """List the books whose title holds some words, with their price."""
    books = db.tables.books
    query = sql.select(books.c.title, books.c.price, books.c.id.label("book_id"))
    return db.execute(query.where(books.c.title.icontains(words, autoescape=True)).limit(10))


@world.tool
def list_loans(db: WorldConnection, reader: str) -> object:
    """List the books that a reader has out."""
    books, overdue = db.tables.books, (loans.c.due < db.today).label("overdue")
    query = sql.select(books.c.title, overdue, loans.c.loan_id).join(books, books.c.id == loans.c.book_id)
    return db.execute(query.where(loans.c.reader == reader))


@world.tool(writes=True)
def lend_book(db: WorldConnection, book_id: int, reader: str, weeks: Literal[2, 4] = 2) -> object:
    """Lend one copy of a book.

    Args:
        reader: Their full name.
    """
    books = db.tables.books
    copies = db.scalar(sql.select(books.c.copies).where(books.c.id == book_id))
    if copies is None:
        raise InvalidAction("There is no such book.")
    readers = db.scalars(sql.select(loans.c.reader).where(loans.c.book_id == book_id)).all()
    if reader in readers:
        raise InvalidAction("This reader has the book already.")
    if len(readers) >= copies:
        raise InvalidAction("Every copy is out.")
    due = db.today + datetime.timedelta(weeks=weeks)
    db.execute(loans.insert().values(book_id=book_id, reader=reader, due=due))
    return {"due": due}


@world.tool(writes=True)
def take_back(db: WorldConnection, loan_id: int) -> None:
    """Record that a book has been returned."""
    if not db.execute(loans.delete().where(loans.c.loan_id == loan_id)).rowcount:
        raise InvalidAction("There is no such loan.")


# Twins: one request, which a loan that the request does not mention allows or forbids.
loan = Step("list_loans", {"reader": "Ada Okafor"})
book = Step("search_shelves", {"words": "The Trial"})
plan = [
    refuse_if(Condition(loan["overdue"], "==", Worded(True, "overdue")), "overdue"),
    Step("lend_book", {"book_id": book["book_id"], "reader": "Ada Okafor"}),
]
world.task(
    "Ada Okafor would like to borrow The Trial.",
    plan,
    setup=[inserted("loans", "loan_id", 1, book_id=1, reader="Ada Okafor", due="2026-03-09")],
    changes=[inserted("loans", "loan_id", book_id=17, reader="Ada Okafor", due="2026-03-16")],
)
world.task(
    "Ada Okafor would like to borrow The Trial.",
    plan,
    setup=[inserted("loans", "loan_id", 1, book_id=1, reader="Ada Okafor", due="2026-02-20")],
    refusal="overdue",
)
