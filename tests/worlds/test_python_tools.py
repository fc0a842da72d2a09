"""Tools written in Python, on the hand-written shop."""

import datetime
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import Literal

import pytest
import sqlalchemy as sql
from sqlalchemy import orm

from gym_agents import InfrastructureError, InputError, InvalidAction
from gym_agents.worlds import WorldConnection
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.python_tool import PythonTool
from gym_agents.worlds.world import World
from tests.support.shop import call, shop_task, shop_world


def playing(*functions, writes=True, **task):
    shop = shop_world()
    tools = [PythonTool(function, writes=writes) for function in functions]
    return Attempt(World(shop.spec, shop.image, tools=tools), shop_task(**task))


def running(body, **settings):
    """Give an attempt in which Ana has been paid, and whose tool `act` does `body(db)`."""

    def act(db: WorldConnection):
        """Act."""
        return body(db)

    attempt = playing(act, **settings)
    call(attempt, "deposit", account_id=1, amount=25)
    return attempt


def changed(attempt):
    return [(each.kind, *each.key.values(), each.values) for each in attempt.database.changes()]


def empty_ben(db):
    db.execute(sql.text("UPDATE accounts SET balance = 0 WHERE account_id = 2"))


ANA_PAID, BEN_EMPTIED = ("update", 1, {"balance": 3550}), ("update", 2, {"balance": 0})


def credit(db: WorldConnection, account_id: int, amount: Decimal):
    """Add money."""
    accounts = db.tables.accounts
    update = accounts.update().filter_by(account_id=account_id).values(balance=accounts.c.balance + amount)
    return db.execute(update.returning(accounts.c.balance, accounts.c.frozen)).one()


def echo(
    db: WorldConnection,
    text: str,
    count: int,
    day: datetime.date,
    amounts: list[Decimal],
    size: Literal["small", "large"],
    note: str | None,
    share: float = 0.5,
    urgent: bool = False,
):
    """Say the arguments
    back.

    Args:
        text (str): Any text,
            at any length.
        amounts: In dollars.

    Returns:
        note: This is no argument.
    """
    return repr([text, count, day, amounts, size, note, share, urgent])


ARGUMENTS = {"text": " a ", "count": 25, "day": "2025-03-04", "amounts": [1.5, "$2"], "size": "SMALL"}


def test_the_schema_comes_from_the_signature_and_the_docstring():
    assert PythonTool(echo).schema == {
        "name": "echo",
        "description": "Say the arguments back.",
        "parameters": {
            "type": "object",
            "properties": {
                "text": {"type": "string", "description": "Any text, at any length."},
                "count": {"type": "integer"},
                "day": {"type": "string", "description": "YYYY-MM-DD", "format": "date"},
                "amounts": {"type": "array", "items": {"type": "number"}, "description": "In dollars."},
                "size": {"type": "string", "enum": ["small", "large"]},
                "note": {"type": "string"},
                "share": {"type": "number"},
                "urgent": {"type": "boolean"},
            },
            "required": ["text", "count", "day", "amounts", "size"],
        },
    }


@pytest.mark.parametrize("count", [25, 25.0, "25"])
def test_arguments_are_read_leniently_and_arrive_as_python_values(count):
    amounts = [Decimal("1.50"), Decimal("2.00")]
    expected = ["a", 25, datetime.date(2025, 3, 4), amounts, "small", None, 0.5, True]
    assert call(playing(echo), "echo", **ARGUMENTS | {"count": count, "urgent": "true"}) == repr(expected)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"count": 2.5}, "count must be a whole number"),
        ({"count": None}, "count is missing"),
        ({"amounts": 3}, "amounts must be a list"),
        ({"amounts": [0.001]}, "each value is an amount with at most two decimals"),
        ({"size": "huge"}, "one of: small, large"),
        ({"urgnet": True}, "Did you mean 'urgent'"),
    ],
)
def test_a_wrong_argument_is_named(wrong, message):
    with pytest.raises(InvalidAction, match=message):
        call(playing(echo), "echo", **ARGUMENTS | wrong)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def act(db, size: int): pass", "needs a docstring"),
        ("def act(db, size): 'Act.'", "annotate size"),
        ("def act(db, size: int | str): 'Act.'", "annotate size"),
        ("def act(db, size: 'Gone'): 'Act.'", "annotation cannot be read"),
        ("def act(size: int): 'Act.'", "first parameter must take the connection"),
        ("def act(db: Session): 'Act.'", "gets a connection"),
        ("def act(db, *sizes: int): 'Act.'", "passed by name"),
        ("def act(db, size: int): 'Act.\\n:param sise: How big.'", "Did you mean 'size'"),
        ("async def act(db): 'Act.'", "async"),
        ("def finish(db): 'Act.'", "every world has"),
        ("def Act(db): 'Act.'", "lower_snake_case"),
    ],
)
def test_a_function_that_cannot_be_a_tool_is_refused(source, message):
    defined = {}
    exec(source, {"Session": orm.Session}, defined)
    with pytest.raises(InputError, match=message):
        PythonTool(*defined.values())


def test_a_python_tool_is_graded_by_its_net_change():
    attempt = playing(credit)
    assert call(attempt, "credit", account_id=1, amount=30) == {"balance": 40.5, "frozen": False}
    call(attempt, "credit", account_id=1, amount="-5")
    call(attempt, "finish")
    assert attempt.solved


def test_money_keeps_its_unit_through_sql_arithmetic():
    def sums(db):
        balance = db.tables.accounts.c.balance
        terms = [
            balance * 2,
            Decimal(2) * balance,
            balance / 4,
            balance + 1,
            20 - balance,
            balance / balance,
            -balance,
        ]
        total = db.scalar(sql.select(sql.func.sum(balance)))
        return [*db.execute(sql.select(*terms).where(balance > Decimal("35.49"))).one(), total]

    assert call(running(sums), "act") == [71, 71, 8.88, 36.5, -15.5, 1, -35.5, 36]


def refuse_after_commit(db):
    db.commit()
    raise InvalidAction("No.")


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (refuse_after_commit, "No."),
        (lambda db: db.execute(db.tables.accounts.update().values(owner="Same")), "refused.*UNIQUE"),
        (lambda db: db.execute(db.tables.accounts.delete()), "refused.*FOREIGN KEY"),
        (lambda db: db.execute(db.tables.accounts.update().values(balance=10**18)), "out of range"),
    ],
)
def test_a_refused_call_changes_nothing(ending, message):
    attempt = running(lambda db: (empty_ben(db), ending(db)))
    with pytest.raises(InvalidAction, match=message):
        call(attempt, "act")
    assert changed(attempt) == [ANA_PAID]


def in_sql(statement):
    return lambda db: db.exec_driver_sql(statement)


BUGS = [
    (lambda db: {}["gone"], r"\(test_python_tools.py, line \d+\): KeyError"),
    (lambda db: db.tables.acounts, "Did you mean 'accounts'"),
    (lambda db: {1, 2}, "cannot be shown as JSON"),
    (lambda db: float("nan"), "cannot be shown as JSON"),
    *(
        (in_sql(statement), "may not begin or end a transaction")
        for statement in ("COMMIT", "ROLLBACK", "BEGIN", "SAVEPOINT mine", "ROLLBACK TO call")
    ),
    (lambda db: db.connection.cursor().connection.commit(), "may not begin or end a transaction"),
    (lambda db: db.connection.cursor().executescript("SELECT 1"), "may not begin or end a transaction"),
    (in_sql("UPDATE OR ROLLBACK accounts SET owner = 'Same'"), "may not use OR ROLLBACK"),
    *(
        (in_sql(statement), "may not do more than read and write")
        for statement in (
            "CREATE TABLE extra (x)",
            "DROP TABLE notes",
            "ALTER TABLE notes ADD COLUMN x TEXT",
            'DROP TRIGGER "BEFORE UPDATE 0"',
            "PRAGMA recursive_triggers = OFF",
            "ATTACH ':memory:' AS other",
            "DELETE FROM sqlite_sequence",
        )
    ),
    (in_sql("SELECT note_new(0, 3)"), "may not call note_new"),
    (in_sql("SELECT random()"), "may not call random"),
]


@pytest.mark.parametrize(("bug", "message"), BUGS)
def test_a_bug_or_an_escape_is_an_error_that_leaves_the_episode_as_it_was(bug, message):
    attempt = running(lambda db: [empty_ben(db), bug(db)])
    with pytest.raises(InfrastructureError, match=message):
        call(attempt, "act")
    assert changed(attempt) == [ANA_PAID]
    attempt.database.reset()
    assert call(attempt, "deposit", account_id=1, amount=0) == {"balance": 10.5}


def test_a_tool_that_writes_must_say_so():
    attempt = running(empty_ben, writes=False)
    with pytest.raises(InfrastructureError, match="writes=True"):
        call(attempt, "act")
    assert changed(attempt) == [ANA_PAID]


def test_a_connection_cannot_be_kept_for_later():
    kept = []
    call(running(kept.append), "act")
    with pytest.raises(sql.exc.OperationalError, match="another call"):
        empty_ben(kept[0])


class Account(orm.declarative_base()):
    __tablename__ = "accounts"
    account_id = sql.Column(sql.Integer, primary_key=True)
    balance = sql.Column(sql.Integer)


def by_session(db):
    with orm.Session(db) as session:
        session.get(Account, 2).balance = 0
        session.commit()


def by_begin(db):
    with db.begin():
        empty_ben(db)


def undoing_its_own_write(db):
    empty_ben(db)
    db.commit()
    db.execute(sql.text("DELETE FROM orders"))
    db.rollback()


def by_savepoint(db):
    empty_ben(db)
    with db.begin_nested() as savepoint:
        db.execute(sql.text("DELETE FROM orders"))
        savepoint.rollback()


def by_closing(db):
    with db:
        empty_ben(db)
        db.commit()
        db.execute(sql.text("DELETE FROM orders"))


def returning_the_write(db):
    return db.execute(sql.update(Account).filter_by(account_id=2).values(balance=0))


def by_replace(db):
    db.execute(sql.text("INSERT OR REPLACE INTO accounts VALUES (2, 'Ben Lee', 0, 0)"))


def leaving_rows_unread(db):
    db.execute(sql.text("UPDATE accounts SET balance = 0 WHERE account_id = 2 RETURNING owner"))


@pytest.mark.parametrize(
    "body",
    [
        by_session,
        by_begin,
        undoing_its_own_write,
        by_savepoint,
        by_closing,
        returning_the_write,
        by_replace,
        leaving_rows_unread,
    ],
)
def test_every_way_to_write_is_tracked_and_ends_with_the_episode(body):
    attempt = running(body)
    assert call(attempt, "act") == "Done."
    assert changed(attempt) == [ANA_PAID, BEN_EMPTIED]
    attempt.database.reset()
    assert call(attempt, "deposit", account_id=2, amount=0) == {"balance": 0.5}


@pytest.mark.parametrize(
    "read",
    [
        lambda session: [session.get(Account, 2)],
        lambda session: session.scalars(sql.select(Account).filter_by(account_id=2)),
        lambda session: session.query(Account).filter_by(account_id=2),
    ],
)
def test_an_orm_object_is_shown_as_its_columns(read):
    assert call(running(lambda db: read(orm.Session(db))), "act") == [{"account_id": 2, "balance": 50}]


def test_an_orm_object_that_can_no_longer_be_read_says_what_to_do():
    def saved(db):
        with orm.Session(db) as session, session.begin():
            return session.get(Account, 2)

    with pytest.raises(InfrastructureError, match="expire_on_commit=False"):
        call(running(saved), "act")


def test_a_row_that_a_replacement_pushes_out_is_a_deletion():
    attempt = running(in_sql("INSERT OR REPLACE INTO accounts VALUES (9, 'Ben Lee', 0, 0) RETURNING owner"))
    assert call(attempt, "act") == [{"owner": "Ben Lee"}]
    assert [change[:2] for change in changed(attempt)] == [("update", 1), ("delete", 2), ("insert", 9)]


def test_every_clock_of_sql_is_the_worlds():
    moments = {
        "CURRENT_DATE": "2025-03-01",
        "CURRENT_TIMESTAMP": "2025-03-01 00:00:00",
        "date()": "2025-03-01",
        "date('NOW', '-1 day')": "2025-02-28",
        "time('now', 'localtime')": "00:00:00",
        "strftime('%Y')": "2025",
        "julianday('now') - julianday('2025-02-27')": 2,
        "date('2020-01-31', '+1 day')": "2020-02-01",
    }
    attempt = running(lambda db: {each: db.scalar(sql.text(f"SELECT {each}")) for each in moments})
    assert call(attempt, "act") == moments
    assert call(running(lambda db: db.today), "act") == "2025-03-01"


def test_a_fork_repeats_a_call_whose_function_changed_its_own_arguments():
    def drain(db: WorldConnection, account_ids: list[int]):
        """Empty accounts."""
        while account_ids:
            db.execute(db.tables.accounts.update().filter_by(account_id=account_ids.pop()).values(balance=0))

    attempt = playing(drain)
    call(attempt, "drain", account_ids=[2])
    twin = attempt.fork()
    call(twin, "drain", account_ids=[1])
    assert changed(attempt) == [BEN_EMPTIED]
    assert changed(twin) == [BEN_EMPTIED, ("update", 1, {"balance": 0})]


def test_episodes_in_threads_do_not_meet():
    world = playing(credit).world

    def play(amount):
        attempt = Attempt(world, shop_task())
        return [call(attempt, "credit", account_id=3, amount=amount) for _ in range(50)][-1]["balance"]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(play, range(8))) == [50 * amount for amount in range(8)]
