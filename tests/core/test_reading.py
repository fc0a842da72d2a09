"""What the shared readers refuse, and that they name the line and the cause."""

import pytest

from gym_agents import InputError
from gym_agents.core import json_values
from gym_agents.core.files import read_versioned
from gym_agents.core.records import read_records, splits_of
from gym_agents.core.schema import parse_assignment, parse_yaml


def fields_of(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [record.fields for record in read_records(tmp_path / name)]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (
            "a: [1e-5, 1_000, 2024_01, 010, no, 18:40]",
            {"a": [0.00001, 1000, "2024_01", "010", "no", "18:40"]},
        ),
        ("---\na: b\t\n\xa0\nc: d\xa0\n---\n", {"a": "b", "c": "d"}),
        ("a: 5 #10\nb: easy #or hard\nc: two words # a note", {"a": 5, "b": "easy", "c": "two words"}),
        ("a: {b: , c: null}", {"a": {"b": None, "c": None}}),
        ("a: [&x {<<: {k: 1}, k: 2}]\nb: {<<: *x}", {"a": [{"k": 2}], "b": {"k": 2}}),
    ],
)
def test_yaml_is_read_as_it_was_meant(text, value):
    assert parse_yaml(text, "a.yaml") == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: {rate: 0,001}", "line 2: '001' has no value.*not 0,5"),
        ("a: 1\nb: {steps:5}", "line 2: 'steps:5' has no value"),
        ("a: 1\nb: Cancel the order #W12", "line 2: YAML takes the #"),
        ("a: 1\nb: #W12", "line 2: YAML takes the #"),
        ("a:\n\xa0\xa0b: 1", "line 2: there is a no-break space"),
        ("a: 1\nb:\xa02\nc: 3", "line 2: there is a no-break space"),
        ("a:\n\tb: 1", "line 2: .*not tabs"),
        ('a: 1\nb: "C:\\Users\\me"', "line 2: .*single quotes"),
        ("a: 1\n---\na: 2", "line 3: a second document"),
        ("a: 1\nb: \x1b", r"line 2: YAML does not allow '\\x1b'"),
        ("a: 1\nb: !!int many", "line 2: .*'many' cannot be read as int"),
        ("a: 1\nb: " + "9" * 5000, "line 2: .*cannot be read as int"),
        ("a: 1\nb: &b [*b]", r"line 2: \*b is used inside itself"),
    ],
    ids=lambda value: value[:30],
)
def test_yaml_that_would_be_misread_is_refused(text, message):
    with pytest.raises(InputError, match=f"a.yaml, {message}"):
        parse_yaml(text, "a.yaml")


@pytest.mark.parametrize(
    ("text", "value"),
    [("a = 5\r", 5), ("a=2024_01", "2024_01"), ('a=""', ""), ("a= ", " "), ("a=C:\\x #1", "C:\\x #1")],
)
def test_an_assignment_is_a_number_only_if_it_looks_like_one(text, value):
    assert parse_assignment(text) == ("a", value)


@pytest.mark.parametrize("chunk", [3, 1000])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"a": 1},\n{"a": 2', "line 3: this is not valid JSON"),
        ('[\n{"a": 1}\n{"a": 2}]', r"line 3: this is not valid JSON \(expected , or \]\)"),
        ('[{"a": 1},\n', "line 2: this is not valid JSON"),
        ("[]\n\n[]", "line 3: .*more follows"),
        ('{"a": 1}\n{"a": "cut\n{"a": "whole"}', "line 2: this is not valid JSON"),
        ('{"a": 1}\n// note', "line 2: .*near '// note'"),
        ('{"a": 1}\n{"a": 1, "a": 2}', "line 2: the key 'a' is given twice"),
        ('{"a": 1}\n{"a b": 1, "A-B": 2}', "line 2: two fields are named 'a_b'"),
        ('[{"a": 1},\n\n{"a": "é"}]'.encode("cp1252"), "line 3: this is not UTF-8"),
        ('{"a": 1}'.encode("utf-16-le"), "line 1: this is not UTF-8"),
    ],
)
def test_broken_json_is_named_by_its_line_wherever_a_chunk_ends(tmp_path, monkeypatch, chunk, text, message):
    monkeypatch.setattr(json_values, "_CHUNK", chunk)
    with pytest.raises(InputError, match=f"a.json, {message}"):
        fields_of(tmp_path, "a.json", text)


def test_a_stored_file_that_is_nested_too_deeply_gets_a_message(tmp_path):
    (tmp_path / "run.json").write_text("[" * 100_000)
    with pytest.raises(InputError, match="too deep"):
        read_versioned(tmp_path / "run.json", 1)


def test_a_nested_field_is_found_in_any_case(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"Extra Info": {"Split": "dev"}}')
    [record] = read_records(tmp_path / "a.jsonl")
    assert record.text("extra_info.split") == "dev"


def test_windows_1252_is_reported_and_is_never_mixed_with_utf_8(tmp_path, caplog):
    assert fields_of(tmp_path, "a.csv", "id,name\n1,Zoë\n".encode("cp1252")) == [{"id": "1", "name": "Zoë"}]
    assert "read as Windows-1252. If '1,Zoë' on line 2 is wrong" in caplog.text
    with pytest.raises(InputError, match="line 3: this is not UTF-8"):
        fields_of(tmp_path, "a.csv", "id,name\n1,Zoë\n".encode() + "2,Chloë\n".encode("cp1252"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"PK\x03\x04", "is compressed"),
        ("a.jsonl", b"\x1f\x8b\x08", "is compressed"),
        ("a.XLSX", b"PK\x03\x04", "is a spreadsheet"),
        ("a.csv", "a,b\n1,2".encode("utf-16")[:-1], "is damaged"),
    ],
)
def test_a_file_of_another_kind_is_named_as_such(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name} {message}"):
        fields_of(tmp_path, name, content)


def test_a_misspelt_split_is_not_trained_on_in_silence(caplog):
    assert splits_of(["tset", "training", "dev"], "abc") == [
        {"tset", "train"},
        {"training", "train"},
        {"dev", "test"},
    ]
    assert [each.getMessage()[:36] for each in caplog.records] == ["Note: The split 'tset' is part of tr"]
