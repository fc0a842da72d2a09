import json
import shutil
from pathlib import Path

import pytest

import gym_agents
from gym_agents import InfrastructureError, InputError, compare, evaluate, evaluate_suite, freeze_suite
from gym_agents.agents import OracleAgent
from gym_agents.benchmarks.evaluation import Benchmark
from gym_agents.benchmarks.suites.file import built_in_suites, load_suite
from gym_agents.benchmarks.suites.folder import runs_in
from gym_agents.benchmarks.task_set import task_hash
from gym_agents.cli import main
from gym_agents.envs import BUILT_IN
from tests.support.commands import ROOT
from tests.support.envs import Sums

TWO = """# Kept as it is.
entries:
  sums: {env: Sums-v0, tasks: 6}
  codes:
    env: Countdown-v0  # and this
    tasks: 4
    options:
      length: 2
"""
ENTRIES = {
    name: entry
    for suite in ("smoke", "core", ROOT / "benchmarks" / "baselines.yaml")
    for name, entry in (
        (f"{Path(suite).stem}/{key}", each) for key, each in load_suite(suite).entries.items()
    )
}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(text, name="mine.yaml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())
    return name


def cli(capsys, line):
    with pytest.raises(SystemExit) as stopped:
        main(line.split())
    return stopped.value.code, *capsys.readouterr()


class Counting(OracleAgent):
    calls = 0

    async def act(self, view):
        self.calls += 1
        return await super().act(view)


class Down(OracleAgent):
    async def act(self, view):
        raise InfrastructureError("The server is down.")


@pytest.mark.long
@pytest.mark.parametrize("name", ENTRIES)
def test_a_built_in_entry_still_has_its_frozen_tasks(name):
    """If a change of tasks is meant, bump the environment's version, and freeze the suite's file again."""
    entry = ENTRIES[name]
    try:
        benchmark = Benchmark.of(entry.env, entry.options, entry.tasks, 1, 0, None)
    except InputError as error:
        if entry.env not in ("MiniWoB-v0", "WorldSite-v0", "SWE-v0", "PythonTool-v0"):
            raise
        pytest.skip(str(error))
    assert benchmark.hash_tasks() == entry.hash


def test_each_family_has_a_suite_of_its_own_environments_and_core_has_all():
    families = {target.split(".")[2] for target in BUILT_IN.values()} - {"bridges"}
    families = {name for name in families if (ROOT / "gym_agents/envs" / name).is_dir()} - {"questions"}
    assert set(built_in_suites()) == families | {"smoke", "core"}
    for family in families:
        entries = load_suite(family).entries
        assert {BUILT_IN[each.env].split(".")[2] for each in entries.values()} == {family}
        assert entries.items() <= load_suite("core").entries.items()


def test_smoke_runs_from_the_command_line(capsys):
    status, out, _ = cli(capsys, "eval smoke --agent noop --out run --json")
    summary = json.loads(out)
    assert (status, summary["episodes"], summary["errors"], summary["unfrozen"]) == (0, 21, 0, [])
    assert not any(each["success_rate"] for each in summary["entries"].values())
    assert cli(capsys, "eval smok --agent noop --out other")[2].count("Did you mean 'smoke'?") == 1


def test_entries_are_ordinary_runs_and_only_what_is_missing_is_resumed():
    first = evaluate_suite(written(TWO), Counting(), "run")
    assert (first.episodes, first.success_rate, first.unfrozen) == (10, 1, ["sums", "codes"])
    shutil.rmtree(runs_in(Path("run"))["codes"])
    assert list(runs_in(Path("run"))) == ["sums"]
    agent = Counting()
    assert evaluate("Sums-v0", agent, runs_in(Path("run"))["sums"], tasks=6) == first.entries["sums"]
    assert evaluate_suite("mine.yaml", agent, "run") == first
    assert agent.calls == 4 * 2


def test_another_agent_is_refused_before_any_entry_is_played():
    evaluate_suite(written(TWO), "oracle", "run")
    shutil.rmtree("run/runs/sums")
    with pytest.raises(InputError, match=r"agent\.name was"):
        evaluate_suite("mine.yaml", "noop", "run")
    assert not Path("run/runs/sums").exists()


def test_entries_count_alike_whatever_their_size():
    summary = evaluate_suite(written(TWO.replace("length: 2", "length: 9")), "oracle", "run")
    assert [each.success_rate for each in summary.entries.values()] == [1, 0]
    assert summary.interval[0] < summary.success_rate == 0.5 < summary.interval[1]


def test_a_model_is_loaded_once(tiny_model, monkeypatch):
    from gym_agents.models.hf.model import HFModel

    loads, load = [], HFModel.load
    monkeypatch.setattr(HFModel, "load", lambda *given, **more: loads.append(given) or load(*given, **more))
    suite = written(TWO + "  game: {env: Handshake-v0}\n")
    summary = evaluate_suite(
        suite, f"hf:{tiny_model}", "run", tasks=1, max_tokens=1, options={"max_turns": 1}
    )
    assert (len(loads), summary.episodes, summary.errors) == (1, 3, 0)


def test_a_seats_agent_goes_to_the_entries_that_have_the_seat():
    written(TWO + "  game: {env: Handshake-v0, tasks: 2}\n")
    summary = evaluate_suite("mine.yaml", {"*": "oracle", "left": "noop"}, "run")
    assert [each.success_rate for each in summary.entries.values()] == [1, 1, 0]
    with pytest.raises(InputError, match="Unknown seat 'middle'"):
        evaluate_suite("mine.yaml", {"*": "oracle", "middle": "noop"}, "other")


def test_an_entry_with_no_browser_is_reported_and_leaves_no_overall_score(capsys, monkeypatch):
    monkeypatch.setenv("GYM_AGENTS_CHROMIUM", "no-such-browser")
    written(TWO + "  site: {env: WorldSite-v0, tasks: 1}\n")
    status, out, err = cli(capsys, "eval mine.yaml --agent oracle --out run")
    assert (status, "not played" in out, "1 of 3 lack one" in out) == (1, True, True)
    assert "site was not played." in err
    stored = json.loads(Path("run/summary.json").read_text())
    assert (stored["success_rate"], stored["episodes"], list(stored["unavailable"])) == (None, 10, ["site"])


def test_a_suite_stops_when_entry_after_entry_is_lost():
    entries = "".join(f"  e{number}: {{env: Sums-v0, tasks: 1}}\n" for number in range(5))
    summary = evaluate_suite(written(f"entries:\n{entries}"), Down(), "run")
    assert (summary.errors, summary.success_rate, list(summary.unavailable)) == (3, None, ["e3", "e4"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not a suite"),
        ("entries: {}", "has no entries"),
        ("format: 2\nnovelty: 1", r"format 2.*Upgrade"),
        ("entries:\n- env: Sums-v0", "entries go by name"),
        ("entries: {a: {env: Sums-v0, task: 3}}", "Did you mean 'tasks'"),
        ("entries: {a: {env: Sums-v0, tasks: 0}}", r"entries\.a\.tasks"),
        ("entries: {a: {env: Sum-v0}}", "entry a: Unknown environment"),
        ("entries: {a: {env: Sums-v0}, b: {env: Countdown-v0, options: {lenght: 1}}}", "entry b: .*'length'"),
        ("entries: {../a: {env: Sums-v0}}", "cannot name an entry's folder"),
        ("entries: {a: {env: Sums-v0}, A: {env: Sums-v0}}", "two entries are named"),
        ("include: [mine.yaml]", "includes itself"),
        ("include: [puzles]", "Did you mean 'puzzles'"),
    ],
)
def test_a_faulty_suite_is_refused_before_anything_is_written(text, message):
    with pytest.raises(InputError, match=message):
        evaluate_suite(written(text), "oracle", "run")
    assert not Path("run").exists()


@pytest.mark.parametrize(
    "text",
    [
        TWO,
        TWO.replace("\n", "\r\n"),
        "entries:\n  a:\n    hash:\n    env: Sums-v0",
        "entries:\n  a:\n    env: Sums-v0",
        "entries:\n  a: &base {env: Sums-v0, tasks: 2}\n  b: {<<: *base, tasks: 3}\n",
        '{"entries": {"a": {"env": "Sums-v0", "tasks": 2}}}',
    ],
)
def test_freezing_adds_hashes_and_keeps_the_rest_of_the_text(text):
    frozen = freeze_suite(written(text))
    after = Path("mine.yaml").read_bytes().decode()
    rest = iter(after)
    assert all(character in rest for character in text)
    assert after.count("\r") == after.count("\n") * ("\r" in text)
    hashes = {name: each.hash for name, each in load_suite("mine.yaml").entries.items()}
    assert hashes == {name: each.hash for name, each in frozen.items()}
    assert all(each.was == each.hash for each in freeze_suite("mine.yaml").values())


@pytest.mark.parametrize(
    ("method", "changed"),
    [
        ("generate", lambda self, rng: (rng.randint(10, 998), rng.randint(10, 99))),
        ("start", lambda self: f"Add {self.task}."),
        ("instructions", "Add up."),
    ],
)
def test_changed_tasks_are_refused_until_they_are_frozen_again(monkeypatch, method, changed):
    freeze_suite(written(TWO))
    evaluate_suite("mine.yaml", "oracle", "before")
    monkeypatch.setattr(Sums, method, changed)
    with pytest.raises(InputError, match="entry sums: Its tasks have changed"):
        evaluate_suite("mine.yaml", "oracle", "after")
    assert [each.was == each.hash for each in freeze_suite("mine.yaml").values()] == [False, True]
    evaluate_suite("mine.yaml", "oracle", "after")
    with pytest.raises(InputError, match="did not play the same tasks"):
        compare("before", "after")
    with pytest.raises(InputError, match="task_hash was"):
        evaluate("Sums-v0", "oracle", "before/runs/sums", tasks=6)


SCRIPT = "CREATE TABLE pet (\n id INTEGER,\n name TEXT\n);\nINSERT INTO pet VALUES (1, 'Rex'), (2, 'Tom');\n"
DATA = {
    "SearchQA-v0": {
        "corpus.jsonl": '{"id": "1", "text": "Rex is a dog."}\n{"id": "2", "text": "Tom."}\n',
        "questions.jsonl": '{"question": "What is Rex?", "answer": "dog"}\n',
    },
    "SQL-v0": {
        "database.sql": SCRIPT,
        "questions.jsonl": '{"question": "How many?", "query": "SELECT count(*) FROM pet"}\n',
    },
}


@pytest.mark.parametrize("env", DATA)
def test_the_hash_follows_what_data_files_hold_and_not_their_place_or_line_ends(env):
    def hashed(folder, edit):
        options = ", ".join(f"{Path(name).stem}: {name}" for name in DATA[env])
        for name, text in DATA[env].items():
            written(edit(text), f"{folder}/{name}")
        suite = f"entries:\n  own: {{env: {env}, split: all, options: {{{options}}}}}"
        return freeze_suite(written(suite, f"{folder}/suite.yaml"))["own"].hash

    first = hashed("a", str)
    assert hashed("b", lambda text: "\ufeff" + text.replace("\n", "\r\n")) == first
    assert hashed("c", lambda text: text.replace("Tom", "Tim")) != first


def test_the_hash_covers_a_late_task_of_a_set_that_has_no_fingerprint():
    class Listed(Sums):
        def __init__(self, last: int, **options):
            super().__init__(**options)
            self.use_tasks([*((number, 1) for number in range(300)), (last, 2)])

    gym_agents.register("Listed-v0", Listed)
    assert len({task_hash("Listed-v0", {"last": last}, "all", 301) for last in (1, 2)}) == 2


def test_a_word_is_not_taken_for_a_folder_that_happens_to_lie_beside_the_file():
    Path("easy").mkdir()
    written(
        "entries:\n  a: {env: Sokoban-v0, options: {difficulty: easy}}\n"
        "  b: {env: ToolWorld-v0, options: {world: easy}}"
    )
    first, second = (each.options for each in load_suite("mine.yaml").entries.values())
    assert (first["difficulty"], second["world"]) == ("easy", str(Path("easy").absolute()))


def test_an_environment_may_ask_for_less_concurrency(monkeypatch):
    def concurrency(given):
        return Benchmark.of("Sums-v0", None, 1, 1, 0, given).concurrency

    assert concurrency(None) == 64
    monkeypatch.setattr(Sums, "default_concurrency", 3, raising=False)
    assert (concurrency(None), concurrency(9)) == (3, 9)


def test_the_stored_suite_and_its_run_open_and_resume():
    shutil.copytree(ROOT / "tests/samples/suite-1", "sample")
    Path("sample/run/runs/sums/episodes.jsonl").write_text("")
    summary = evaluate_suite("sample/suite.yaml", "oracle", "sample/run")
    assert (summary.episodes, summary.success_rate, summary.unfrozen) == (3, 1, [])
    written(
        Path("sample/run/suite.json").read_text().replace('"format": 1', '"format": 2'),
        "sample/run/suite.json",
    )
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        runs_in(Path("sample/run"))
