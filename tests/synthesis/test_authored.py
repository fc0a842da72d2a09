"""`synth gate`: worlds written in Python, additions to stored ones, and hand edits."""

import datetime
import json
import re
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest
import sqlalchemy as sql
import yaml
from sqlalchemy import orm

import gym_agents
from gym_agents import InfrastructureError, InputError, ToolCall, synth_gate
from gym_agents.synthesis import PythonWorld, Step, answer_with, updated
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.worlds import Money
from gym_agents.worlds.folder import read_tasks, save_world
from tests.support.commands import ROOT, run
from tests.support.shop import shop_world
from tests.synthesis.test_gate import ANA, ASK, FORBIDDEN, PAY, RUGS, sound_spec

EXAMPLES = ROOT / "synthesis"
WRITTEN = {
    "request": "Search for n, then pay 3 to Ben Lee.",
    "steps": [
        {"tool": "find_accounts", "arguments": {"part": "n"}},
        {
            "tool": "deposit",
            "arguments": {
                "account_id": {"from": "find_accounts", "where": {"owner": "Ben Lee"}, "field": "account_id"},
                "amount": 3,
            },
        },
    ],
}


@pytest.fixture
def shop(tmp_path):
    gate = Gate(shop_world(sound_spec()))
    proposals = {"pay": PAY, "ask": ASK, "rugs": RUGS, "forbidden": FORBIDDEN}
    gate.world.tasks = [gate.prove(proposal, name) for name, proposal in proposals.items()]
    save_world(gate.world, tmp_path / "shop")
    return tmp_path / "shop"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def failures(report):
    return {each.task: each.reason for each in report.failed}


def oracle_rewards(world, tools):
    env, rewards = gym_agents.make("ToolWorld-v0", world=world, tools=tools, split="all"), []
    for seed in range(env.num_tasks):
        env.reset(seed=seed)
        while not any((step := env.step(env.oracle()))[2:4]):
            pass
        rewards.append(step[1])
    return rewards


def block(language, number=0):
    page = (ROOT / "docs/python-worlds.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)[number]


def test_the_example_adds_lending_to_a_world_from_a_database(tmp_path, out):
    with closing(sqlite3.connect(tmp_path / "library.db")) as library:
        library.executescript((EXAMPLES / "library.sql").read_text(encoding="utf-8"))
    source, tools = tmp_path / "library", EXAMPLES / "library_loans.py"
    made = gym_agents.synth_from_db(tmp_path / "library.db", source, tasks=20)
    before = contents(source)
    report = synth_gate(source, out, add=tools, tasks_file=EXAMPLES / "library_tasks.yaml")
    assert (report.failed, report.tasks, report.tools) == ([], made.tasks + 5, made.tools + 4)
    assert contents(source) == before
    allowed, forbidden, _, _, question = read_tasks(out)[made.tasks :]
    assert (forbidden.refusal, forbidden.evidence) == ("overdue", {"loan_id": 1, "overdue": True})
    assert (forbidden.split, forbidden.difficulty) == (allowed.split, allowed.difficulty)
    assert question.answer.value == 8.8
    assert oracle_rewards(out, tools) == [1] * report.tasks
    assert synth_gate(out, tmp_path / "again", add=tools).tasks == report.tasks


@pytest.mark.long
def test_the_world_in_the_docs_stands_alone_and_passes_check(tmp_path, out):
    (tools := tmp_path / "wallets.py").write_text(block("python"))
    (tmp_path / "tasks.yaml").write_text(block("yaml"))
    done = run("synth", "gate", tools, "--tasks-file", tmp_path / "tasks.yaml", "--out", out, "--json")
    assert (done.returncode, json.loads(done.stdout)["tasks"]) == (0, 3), done.stderr
    report = gym_agents.check("ToolWorld-v0", options={"world": out, "tools": tools})
    assert {each.status for each in report.checks} == {"passed"}, report


def test_a_folder_names_its_tools_and_their_file_is_part_of_the_fingerprint(tmp_path, out):
    (tools := tmp_path / "wallets.py").write_text(block("python"))
    synth_gate(tools, out)
    with pytest.raises(InputError, match=r"find_wallet, transfer.*-o tools=FILE\.py"):
        gym_agents.make("ToolWorld-v0", world=out)
    first = gym_agents.make("ToolWorld-v0", world=out, tools=tools, split="all")
    tools.write_text(block("python").replace("wallets.c.owner", "wallets.c.onwer"))
    edited = gym_agents.make("ToolWorld-v0", world=out, tools=tools, split="all")
    assert edited.fingerprint != first.fingerprint
    edited.reset(seed=0)
    with pytest.raises(InfrastructureError, match=r"find_wallet failed \(wallets.py, line \d+\).*onwer"):
        edited.step(str(ToolCall("find_wallet", {"owner": "Ana Lee"})))
    options = {"world": out, "tools": tools}
    result = gym_agents.evaluate("ToolWorld-v0", "oracle", tmp_path / "run", options=options)
    assert (result.errors, result.success_rate) == (1, None)


def test_a_world_that_is_proved_again_keeps_its_tasks(shop, out):
    assert synth_gate(shop, out).failed == []
    assert read_tasks(out) == read_tasks(shop)
    assert synth_gate(shop, out).tasks == 4


@pytest.mark.parametrize(
    ("name", "old", "new", "failed"),
    [
        ("tasks.jsonl", "3550", "3551", {"pay": "the tools do not give the expected result"}),
        ("tasks.jsonl", '"frozen":1', '"frozen":0', {"forbidden": "the solution is not paid"}),
        (
            "tasks.jsonl",
            ',"evidence":{"account_id":1,"frozen":true}',
            "",
            {"forbidden": "a refusal is paid without its cause"},
        ),
        (
            "tasks.jsonl",
            "What has Ana Lee got",
            "Has she got 10.50",
            {"ask": "the request gives the answer away"},
        ),
        ("world.json", "not account.frozen", "account.frozen", {"pay": "the solution breaks a rule"}),
        ("world.json", "place_order", "order", {"rugs": "the task does not fit the world"}),
    ],
)
def test_a_hand_edit_that_breaks_a_task_is_named(shop, out, name, old, new, failed):
    (shop / name).write_text((shop / name).read_text().replace(old, new))
    assert failures(synth_gate(shop, out)) == failed
    assert {task.id for task in read_tasks(out)} == {task.id for task in read_tasks(shop)} - set(failed)


def test_a_python_tool_takes_the_place_of_a_stored_one_and_its_tasks_are_proved_again(shop, out):
    added = PythonWorld(name="tips", without=["place_order"], policy=["Say thanks."])

    @added.tool(writes=True)
    def deposit(db, account_id: int, amount: Decimal):
        """Add money, and a tip."""
        accounts = db.tables.accounts
        change = accounts.update().filter_by(account_id=account_id)
        db.execute(change.values(balance=accounts.c.balance + abs(amount) + 1))

    added.rules = {"frozen": "A frozen account takes no money."}
    plan = [Step("deposit", {"account_id": ANA["account_id"], "amount": 2})]
    added.task("n Ana Lee 2", plan)
    added.task("n Ana Lee 2.00", plan, changes=[updated("accounts", {"account_id": 1}, balance=1250)])
    assert failures(synth_gate(shop, out, add=added)) == {
        "tips, task 2": "the tools do not give the expected result",
        "pay": "the tools do not give the expected result",
        "rugs": "the task does not fit the world",
    }
    assert read_tasks(out)[-1].changes == (updated("accounts", {"account_id": 1}, balance=1350),)
    assert (
        "Say thanks."
        in gym_agents.make("ToolWorld-v0", world=out, tools=added).reset(seed=0)[1]["instructions"]
    )


@pytest.mark.parametrize(
    ("plan", "more", "detail"),
    [
        ([Step("deposit", {"account_id": 1, "amount": 2})], {}, "leaves out a value"),
        ([], {"setup": [updated("accounts", {"account_id": 1}, balance=8.00)]}, "in cents"),
        ([], {"setup": [updated("accounts", {"account_id": 1}, balance=Decimal("8.00"))]}, "in cents"),
        ([Step("depsit")], {}, "Did you mean 'deposit'"),
        ([Step("deposit", {"account_id": ANA, "amount": 2})], {}, "account_id must be"),
        ([Step("deposit", ["account_id"])], {}, "not well formed"),
        ([Step("find_accounts", {"part": "n"})], {}, "doing nothing"),
        ([answer_with(ANA["balance"])], {"answer": Decimal("10.49")}, "expected result"),
        ([answer_with(ANA["balance"])], {"setup": [updated("acounts", {}, x=1)]}, "Did you mean 'accounts'"),
    ],
)
def test_an_own_task_that_fails_is_reported_with_why(shop, out, plan, more, detail):
    added = PythonWorld()
    added.task("n Ana Lee 2", plan, **more)
    [failure] = synth_gate(shop, out, add=added).failed
    assert failure.task == "PythonWorld, task 1" and detail in failure.detail


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tasks.yaml", yaml.safe_dump([WRITTEN])),
        ("tasks.YML", yaml.safe_dump({"tasks": [WRITTEN]})),
        ("tasks.json", "\ufeff" + json.dumps([WRITTEN], indent="\t")),
        ("tasks.jsonl", f"\r\n{json.dumps(WRITTEN)}\r\n"),
    ],
)
def test_written_tasks_are_read_from_each_kind_of_file(shop, out, tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    synth_gate(shop, out, tasks_file=tmp_path / name)
    assert read_tasks(out)[-1].changes == (updated("accounts", {"account_id": 2}, balance=350),)


def test_the_command_lists_failed_tasks_and_exits_with_1(shop, out, tmp_path):
    (path := tmp_path / "tasks.json").write_text(
        json.dumps([WRITTEN, WRITTEN, WRITTEN | {"request": "Pay."}])
    )
    done = run("synth", "gate", shop, "--tasks-file", path, "--out", out)
    assert done.returncode == 1 and len(read_tasks(out)) == 5
    assert re.search(r"item 2 .*same request.*\n.*item 3 .*\(\"Pay.\"\): the request leaves out", done.stderr)


HEAD = "import sqlalchemy as sql\nfrom gym_agents.synthesis import PythonWorld\n"
TOOL = HEAD + "world = PythonWorld()\n@world.tool(writes=True)\ndef act(db):\n    'Act.'\n    "
PASTES = TOOL.replace("(writes=True)", "").replace("(db)", "(db, name: str, tags: list[str])")
BAD_FILES = [
    ("a.py", "def (", "a.py, line 1: SyntaxError"),
    ("a.py", "\nimport gone_for_good", "a.py, line 2: ModuleNotFoundError"),
    ("a.py", "raise SystemExit(3)", "a.py, line 1: SystemExit"),
    ("a.py", "", "must hold one `world = PythonWorld"),
    ("a.py", HEAD + "world = PythonWorld(policy='Be kind.')", "line 3: PythonWorld: policy"),
    ("a.py", HEAD + "world = PythonWorld(rules={'Too Late': 'No.'})", "a.py: rules.0.reason"),
    ("a.py", HEAD + "world = PythonWorld(without=['deposits'])", "Did you mean 'deposit'"),
    ("a.py", HEAD + "world = PythonWorld(invariants={'Sane.': 'all(a.x for a in accounts)'})", "column 'x'"),
    ("a.py", HEAD + "world = PythonWorld(conserved={'Few.': 'count(o for o in orders)'})", "not sound.*Few"),
    ("a.py", TOOL + "1 / 0", r"act failed \(a.py, line 7\): ZeroDivisionError"),
    ("a.py", TOOL + "db.execute(db.tables.accounts.update().values(balance=-1))", "not sound.*No debt"),
    ("a.py", PASTES + "db.execute(sql.text(f\"SELECT '{name}'\"))", "act pastes name into its SQL"),
    ("a.py", PASTES + "db.exec_driver_sql(f'SELECT \"{tags[0]}\"' if tags else 'SELECT 1')", "pastes tags"),
    ("a.yaml", "- request: x\n  stpes: []", "a.yaml, task 1, line 2: Unknown key 'stpes'"),
    ("a.yaml", "- request: Cancel order #12\n  steps: []", "a.yaml, line 1: YAML takes the #"),
    ("a.yaml", "- [", "a.yaml, line 1: this is not valid YAML"),
    ("a.yaml", "# none", "holds no tasks"),
    ("a.json", "[\n{", "a.json, line 2: this is not valid JSON"),
    ("a.csv", "request", "must end in .yaml"),
]


@pytest.mark.parametrize(("name", "text", "message"), BAD_FILES)
def test_a_bad_file_gets_one_message_and_leaves_nothing(shop, out, tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        synth_gate(shop, out, **{"add" if name.endswith(".py") else "tasks_file": path})
    assert not out.exists()


def key():
    return sql.Column("id", sql.Integer, primary_key=True)


def link(target, **options):
    return sql.Column("link", sql.Integer, sql.ForeignKey(target, **options))


BAD_TABLES = [
    ("accounts", [key()], [], "has a table accounts already"),
    ("Extra", [key()], [], "tables.3.name"),
    ("extra", [sql.Column("id", sql.Integer)], [], "needs a primary key"),
    ("extra", [key(), sql.CheckConstraint("id > 0")], [], "no CHECK constraints"),
    ("extra", [key(), sql.Column("x", sql.Text, server_default="a")], [], "server default"),
    ("extra", [key(), sql.Column("x", sql.Date, default=datetime.date.today)], [], "the real clock"),
    ("extra", [key(), sql.Column("x", sql.DateTime, onupdate=datetime.datetime.now)], [], "the real clock"),
    ("extra", [key(), link("acounts.account_id")], [], "Did you mean 'accounts'"),
    ("extra", [key(), sql.Column("x", sql.LargeBinary)], [], "x needs a type"),
    ("extra", [key(), link("accounts.account_id", ondelete="CASCADE")], [], "do not cascade"),
    ("extra", [key(), link("accounts.owner")], [], "by its key, account_id"),
    ("extra", [key(), link("accounts.account_id")], [{"link": 9}], "link 9, but accounts has no such row"),
    ("extra", [key()], [{"id": 1}, {"di": 2}], "Unknown extra column 'di'"),
    ("extra", [key(), sql.Column("x", sql.Date)], [{"x": "today"}], "a row of extra does not fit"),
    ("extra", [key(), sql.Column("x", sql.Text, unique=True, index=True)], [{"x": "a"}] * 2, "UNIQUE"),
]


@pytest.mark.parametrize(("name", "parts", "rows", "message"), BAD_TABLES)
def test_a_table_that_a_world_cannot_hold_is_refused(shop, out, name, parts, rows, message):
    table = sql.Table(name, sql.MetaData(), *parts)
    with pytest.raises(InputError, match=message):
        synth_gate(shop, out, add=PythonWorld(tables=table.metadata, rows={name: rows}))


def test_orm_classes_serve_as_tables_and_in_tools(out):
    class Base(orm.DeclarativeBase):
        pass

    class Ticket(Base):
        __tablename__ = "tickets"
        ticket_id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
        status: orm.Mapped[str] = orm.mapped_column(sql.Enum("open", "closed"), default="open")
        fee: orm.Mapped[Decimal] = orm.mapped_column(Money)
        closed_on: orm.Mapped[datetime.date | None]

    rows = {"tickets": [{"fee": Decimal("1.25")}, {"fee": 2, "status": "closed"}]}
    world = PythonWorld(
        name="desk", description="A desk.", today="2026-03-02", tables=Base.metadata, rows=rows
    )

    @world.tool(writes=True)
    def close_ticket(db, ticket_id: int):
        """Close a ticket, for twice the fee."""
        with orm.Session(db) as session, session.begin():
            if (ticket := session.get(Ticket, ticket_id)) and ticket.status == "open":
                ticket.status, ticket.fee, ticket.closed_on = (
                    "closed",
                    2 * ticket.fee,
                    sql.func.current_date(),
                )

    closed = updated("tickets", {"ticket_id": 1}, status="closed", fee=250, closed_on="2026-03-02")
    world.task("Close ticket 1.", [Step("close_ticket", {"ticket_id": 1})], changes=[closed])
    assert synth_gate(world, out).failed == []
    assert oracle_rewards(out, world) == [1]


REVIEWS = """
from sqlalchemy import orm
from gym_agents.synthesis import Step

class Review(orm.declarative_base()):
    __tablename__ = "reviews"
    review_id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    account_id: orm.Mapped[int] = orm.mapped_column(sql.ForeignKey("accounts.account_id"))

world = PythonWorld(tables=Review.metadata, rows={"reviews": [{"account_id": 2}]})

@world.tool(writes=True)
def review(db, account_id: int):
    "Review an account."
    with orm.Session(db) as session, session.begin():
        session.add(Review(account_id=account_id))

world.task("Review account 1.", [Step("review", {"account_id": 1})])
"""


def test_an_orm_class_may_refer_to_a_stored_table(shop, out, tmp_path):
    for name in ("gated.py", "played.py"):
        (tmp_path / name).write_text(HEAD + REVIEWS)
    assert synth_gate(shop, out, add=tmp_path / "gated.py").failed == []
    assert read_tasks(out)[-1].changes[0].values == {"account_id": 1}
    assert oracle_rewards(out, tmp_path / "played.py") == [1] * 5
    assert synth_gate(out, tmp_path / "again", add=tmp_path / "gated.py").tasks == 5


def test_pasted_text_is_found_behind_a_check_that_only_a_solution_passes(shop, out):
    added = PythonWorld()

    @added.tool
    def look_up(db, code: int, owner: str):
        """Look up an account."""
        return db.execute(sql.text(f"SELECT * FROM accounts WHERE owner = '{owner}'")) if code == 77 else []

    found = Step("look_up", {"code": 77, "owner": "Ben Lee"})
    added.task("With code 77, how many cents has Ben Lee?", [answer_with(found["balance"])])
    with pytest.raises(InputError, match="look_up pastes owner"):
        synth_gate(shop, out, add=added)


@pytest.mark.parametrize("value", [Decimal("2.50"), datetime.date(2026, 3, 2), print])
def test_a_plan_with_a_value_that_is_not_json_is_refused(value):
    with pytest.raises(InputError, match="A plan holds JSON values"):
        PythonWorld().task("Ask.", [answer_with(Step("find", {"by": [value]})["id"])])


def test_a_wrong_source_or_target_is_refused(shop, out):
    before = contents(shop)
    for target in (shop, shop / "inside"):
        with pytest.raises(InputError, match="is only read"):
            synth_gate(shop, target)
    with pytest.raises(InputError, match="stands alone needs name, description, today, tables"):
        synth_gate(PythonWorld(), out)
    with pytest.raises(InputError, match="No task passed the gate"):
        synth_gate(shop, out, add=PythonWorld(without=["find_accounts"]))
    assert contents(shop) == before and not out.exists()


@pytest.mark.parametrize("package", [gym_agents.synthesis, gym_agents.worlds])
def test_every_exported_name_is_found_on_first_use(package):
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__
