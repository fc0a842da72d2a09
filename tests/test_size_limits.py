"""Each limit of docs/formats.md refuses at its real size."""

import pytest

from gym_agents import InputError
from gym_agents.benchmarks.suites.file import load_suite
from gym_agents.core.files import read_text
from gym_agents.core.records import read_records
from gym_agents.core.schema import parse_assignment, parse_yaml
from gym_agents.envs.web.own_site.task_file import read_task_file
from gym_agents.synthesis.authored.own_tasks import read_written_tasks
from gym_agents.synthesis.from_db.reading.copying import read_source
from gym_agents.trainers.recipe import load_recipe

MB = 2**20
YAML_READERS = [load_recipe, load_suite, read_task_file, read_written_tasks]
# A billion items, in ten lines.
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(9))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 10}]}}\n" for n in range(9))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000))


def records(path):
    return list(read_records(path))


def refused(message):
    return pytest.raises(InputError, match=message)


@pytest.mark.parametrize(
    ("read", "name", "megabytes"),
    [
        *((read, "a.yaml", 4) for read in YAML_READERS),
        (records, "a.csv", 64),
        (read_source, "a.csv", 64),
        (read_source, "a.sql", 64),
        (read_text, "a.txt", 256),
    ],
)
def test_a_file_over_its_limit_is_not_read(tmp_path, read, name, megabytes):
    with (tmp_path / name).open("wb") as file:
        file.truncate(megabytes * MB + 1)
    with refused(f"{name} (is larger than {megabytes} MB|.* limit .* is {megabytes} MB)"):
        read(tmp_path / name)


@pytest.mark.parametrize("read", YAML_READERS)
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ALIASES, "line 8: its aliases make this larger than 4 MB"),
        (MERGES, "line 7: its aliases make this larger than 4 MB"),
        (CHAIN, "line 50: this is nested more than 50 deep"),
        ("- " * 100_000, "line 1: this is nested more than 50 deep"),
    ],
    ids=["aliases", "merges", "chain", "nesting"],
)
def test_yaml_that_would_grow_without_bound_is_refused(tmp_path, read, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with refused(f"a.yaml, {message}"):
        read(tmp_path / "a.yaml")


def test_an_option_may_be_nested_as_deep_as_a_file():
    assert str(parse_yaml("[" * 50 + "]" * 50, "a.yaml")).count("[") == 50
    with refused("nested more than 50 deep"):
        parse_assignment("a=" + "[" * 51 + "]" * 51)


@pytest.mark.parametrize(
    ("read", "name", "start", "piece", "count", "message"),
    [
        (records, "a.jsonl", '{"a": 1}\n{"a": "', "x", 32 * MB, "line 2: .* more than 33,554,432 characters"),
        (
            records,
            "a.json",
            '[{"a": 1},\n{"a": "',
            "x",
            32 * MB,
            "line 2: .* more than 33,554,432 characters",
        ),
        (records, "a.jsonl", '{"a": ', "[", MB, "line 1: .* too deep"),
        (records, "a.jsonl", '{"a": ', "9", MB, "line 1: .* too large"),
        (records, "a.csv", "a,b\n1,", "x", 131_073, "line 2: a cell has over 131,072 characters"),
        (records, "a.csv", "a,b\n1,2", ",", MB, "line 2: a line may have 1,048,576 characters"),
        (records, "a.csv", "", "a,", 2001, "line 1: a file may have 2,000 columns"),
        (read_source, "a.sql", "", "/* ", MB, r"line 1: this /\* is never closed"),
        (read_source, "a.sql", "CREATE TABLE t ", "[", MB, r"line 1: this \[ is never closed"),
        (read_source, "a.sql", "CREATE TRIGGER t BEGIN ", "SELECT 1; ", 100_000, "line 1: .*syntax error"),
    ],
)
def test_one_huge_part_is_refused_with_its_line(tmp_path, read, name, start, piece, count, message):
    (tmp_path / name).write_text(start + piece * count)
    with refused(f"{name}, {message}"):
        read(tmp_path / name)
