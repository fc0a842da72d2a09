"""What other writers save, our readers give back."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from unittest import mock

import yaml
from hypothesis import given
from hypothesis import strategies as st

from gym_agents.core import json_values
from gym_agents.core.decimals import read_number
from gym_agents.core.records import listed, read_records
from gym_agents.core.schema import parse_assignment, parse_yaml
from gym_agents.envs.household.alfworld.pddl import expression
from gym_agents.synthesis.from_db.reading.statements import split_statements
from tests.properties.seeded import seeded

TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=12)
CELL = st.text("aZé ,;\t|\"'\n=5", max_size=8).map(lambda middle: f"x{middle}y")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
LINE_ENDS = st.sampled_from(["\n", "\r\n"])


@seeded
@given(
    rows=st.lists(st.tuples(CELL, st.integers(0, 10**6).map(str), CELL), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=ENCODINGS | st.just("cp1252"),
    end=LINE_ENDS,
    above=st.sampled_from(
        [[], [[]], [["Stock of March"]], [["Stock", "", ""], ["", "", ""]], [["Stock", "", "2024-03-01"]]]
    ),
    case=st.sampled_from([str.lower, str.upper, str.title]),
)
def test_a_sheet_gives_its_rows_however_it_was_saved(
    tmp_path, rows, delimiter, quoting, encoding, end, above, case
):
    text = io.StringIO()
    header = [case(name) for name in ("item name", "count", "note")]
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=end)
    writer.writerows([*above, header, *rows, []])
    (tmp_path / "a.csv").write_bytes(text.getvalue().encode(encoding))
    assert [record.fields for record in read_records(tmp_path / "a.csv")] == [
        dict(zip(("item_name", "count", "note"), row, strict=True)) for row in rows
    ]


@seeded
@given(st.integers(-(10**15), 10**15), st.sampled_from([".,", ",.", ", ", ".'", ",\xa0", ".", ","]))
def test_a_number_is_read_under_its_own_decimal_mark(cents, marks):
    value = Decimal(cents) / 100
    cell = f"{value:,.2f}".translate({ord("."): marks[0], ord(","): marks[1:]})
    assert read_number(marks[0], cell) == value
    assert read_number(",."[marks[0] == ","], cell) is None


@seeded
@given(
    values=st.lists(st.dictionaries(TEXT, VALUES, max_size=3), max_size=4),
    layout=st.sampled_from(["lines", "list", "indented list"]),
    chunk=st.integers(1, 40),
    encoding=ENCODINGS,
    end=LINE_ENDS,
    escaped=st.booleans(),
)
def test_json_is_read_alike_wherever_its_chunks_end(tmp_path, values, layout, chunk, encoding, end, escaped):
    if layout == "lines":
        text = "\n\n".join(json.dumps(each, ensure_ascii=escaped) for each in values)
    else:
        text = json.dumps(values, ensure_ascii=escaped, indent=None if layout == "list" else 2)
    (tmp_path / "a.json").write_bytes(text.replace("\n", end).encode(encoding))
    with mock.patch.object(json_values, "_CHUNK", chunk):
        assert [value for _, value in json_values.read_values(tmp_path / "a.json", floats=True)] == values


@seeded
@given(st.lists(st.text("ab ,'\"\\é", min_size=1, max_size=6), min_size=1, max_size=4))
def test_a_list_in_a_cell_is_read_in_each_spelling(items):
    spellings = [json.dumps(items), repr(items), f"[{' '.join(map(repr, items))}]", "|".join(items)]
    assert [listed(each) for each in spellings] == [items] * 4


@seeded
@given(st.dictionaries(st.text("ab_", min_size=1), VALUES, max_size=3), st.booleans(), LINE_ENDS)
def test_yaml_gives_what_was_dumped(value, is_flow, end):
    text = yaml.safe_dump(value, default_flow_style=is_flow, default_style='"')
    assert parse_yaml(text.replace("\n", end), "a.yaml") == value


@seeded
@given(st.integers() | st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_is_one_as_python_prints_it(number):
    assert parse_yaml(f"rate: {number!r}", "a.yaml") == dict([parse_assignment(f"rate={number!r}")])
    assert parse_assignment(f"rate={number!r}") == ("rate", number)


@seeded
@given(
    st.lists(st.text("a;'\"`[]-/*\\\n$", max_size=8), max_size=4),
    st.sampled_from([";", ";\n", "; -- it's; a note\n", " /* ; ' */ ;;"]),
)
def test_a_script_is_cut_where_sqlite_would_cut_it(texts, between):
    script = "".join("SELECT '" + text.replace("'", "''") + "'" + between for text in texts)
    with closing(sqlite3.connect(":memory:")) as database:
        statements = split_statements(script, "sqlite")
        assert [database.execute(each.text).fetchone()[0] for each in statements] == texts


@seeded
@given(st.lists(st.recursive(st.text("ab?:-", min_size=1), st.lists, max_leaves=10), max_size=4))
def test_pddl_gives_the_lists_that_were_written(tree):
    def written(part):
        return part if isinstance(part, str) else f"({' '.join(map(written, part))}\n)"

    assert expression(written(tree), "problem") == tree
