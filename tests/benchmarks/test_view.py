import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from gym_agents import InputError, evaluate, export, register, tournament
from gym_agents.benchmarks.report import episodes as report_episodes
from gym_agents.benchmarks.report.charts import training_charts
from gym_agents.benchmarks.report.viewing import view
from gym_agents.benchmarks.suites.playing import evaluate_suite
from gym_agents.cli.view import command
from tests.support.envs import Sums
from tests.support.runs import edit_episodes, edit_json, episodes_in_page, lines_of, put

SAMPLES = Path(__file__).parents[1] / "samples"
register("ViewedSums-v0", Sums)


@pytest.fixture
def run(tmp_path):
    evaluate("ViewedSums-v0", "oracle", tmp_path / "run", tasks=10, concurrency=1)
    return tmp_path / "run"


def ids(viewed):
    return [each["id"] for each in episodes_in_page(Path(viewed.out))]


def test_eval_and_view_write_the_same_page_with_every_episode(run):
    page = (run / "report.html").read_text()
    assert episodes_in_page(run / "report.html") == lines_of(run / "episodes.jsonl")
    (run / "report.html").unlink()
    printed = CliRunner().invoke(command, [str(run), "--json"]).stdout
    assert json.loads(printed) == {"out": str(run / "report.html"), "episodes": 10, "matched": 10}
    assert (run / "report.html").read_text() == page


def test_a_selection_goes_to_a_page_of_its_own_that_tells_of_its_limit(run):
    viewed = view(run, skip=4, limit=2)
    assert (Path(viewed.out).name, ids(viewed)) == ("selection.html", ["test-4#0", "test-5#0"])
    assert "holds 2 of 10 episodes" in Path(viewed.out).read_text()
    edit_episodes(run, lambda found: (put(found[3], "success", False), put(found[7], "turns.0.reply", "ÉTÉ")))
    assert ids(view(run, outcome="failed")) == ["test-3#0"]
    assert ids(view(run, search="été")) == ["test-7#0"]
    assert ids(view(run, search="observation")) == []


def test_the_size_of_a_page_is_bounded(run, monkeypatch):
    three = sum(map(len, (run / "episodes.jsonl").read_bytes().splitlines(keepends=True)[:3]))
    monkeypatch.setattr(report_episodes, "MOST_BYTES", three + 10)
    viewed = view(run)
    assert (viewed.episodes, viewed.matched) == (3, 10)


def test_an_unfinished_run_with_a_torn_line(run):
    lines = (run / "episodes.jsonl").read_bytes().splitlines(keepends=True)
    (run / "episodes.jsonl").write_bytes(b"".join(lines[:4]) + lines[4][:50])
    (run / "summary.json").unlink()
    assert len(ids(view(run))) == 4
    assert "It has 4 of 10 episodes" in (run / "report.html").read_text()
    (run / "episodes.jsonl").unlink()
    assert ids(view(run)) == []


def test_a_training_run_keeps_its_latest_episodes_without_their_token_ids(tmp_path):
    viewed = view(SAMPLES / "training-1", tmp_path / "page.html", limit=1)
    stored = lines_of(SAMPLES / "training-1/episodes.jsonl")
    [held] = episodes_in_page(tmp_path / "page.html")
    assert stored[-1]["turns"][0]["tokens"]
    assert held == stored[-1] | {"turns": [turn | {"tokens": None} for turn in stored[-1]["turns"]]}
    assert "Imitation loss" in Path(viewed.out).read_text()
    assert ids(view(SAMPLES / "training-1", tmp_path / "page.html", limit=1, skip=1)) == [stored[-2]["id"]]


def test_a_tournament_shows_its_standings_and_shares_the_room(tmp_path):
    standings = tournament("Bargaining-v0", {"<b>": "script:firm", "best": "oracle"}, tmp_path, tasks=3)
    assert len(ids(view(tmp_path))) == 6
    page = (tmp_path / "report.html").read_text()
    assert f"<td>{standings.table[0].rating:.0f} (" in page and "<td>&lt;b&gt; v best</td>" in page
    held = episodes_in_page(Path(view(tmp_path, limit=2).out))
    assert [list(each["task"]["casting"]) for each in held] == [["buyer_0"], ["seller_0"]]


def test_a_quickstart_that_has_not_finished(run, tmp_path):
    recipe = {"model": "tiny", "stages": {"imitation": {"steps": 2}, "grpo": {"steps": 3}}}
    (tmp_path / "quickstart.json").write_text(json.dumps({"format": 1, "settings": {"recipe": recipe}}))
    run.rename(tmp_path / "eval-base")
    shutil.copytree(SAMPLES / "training-1", tmp_path / "train")
    assert len(ids(view(tmp_path))) == 10 + len(lines_of(tmp_path / "train/episodes.jsonl"))
    page = (tmp_path / "report.html").read_text()
    assert "not finished" in page and ">Base</text>" in page


def test_a_long_curve_is_averaged_and_a_figure_that_is_not_finite_is_left_out():
    rows = [{"step": step, "method": "grpo", "success_rate": step % 2} for step in range(1, 7201)]
    rows[0]["grad_norm"] = float("nan")
    [chart] = training_charts(rows, {})
    middle = next(y for y, label in chart["levels"] if label == "50%")
    assert [y for _, y in chart["points"]] == [middle] * 360


def test_bad_requests_are_explained(run, tmp_path):
    for arguments, settings, message in [
        ((tmp_path / "nowhere",), {}, "no file .*run.json"),
        ((run, run / "episodes.jsonl"), {}, "part of the run"),
        ((run, tmp_path), {}, "it is a folder"),
        ((run,), {"outcome": "fail"}, "Did you mean 'failed'"),
        ((run,), {"limit": 0}, "at least 1"),
    ]:
        with pytest.raises(InputError, match=message):
            view(*arguments, **settings)
    edit_json(run / "run.json", lambda manifest: manifest["settings"].pop("env"))
    with pytest.raises(InputError, match="is damaged"):
        view(run)


def test_a_suite_shows_each_entry_and_the_mean_over_them(tmp_path):
    entries = {"one": {"env": "ViewedSums-v0", "tasks": 3}, "two": {"env": "ViewedSums-v0", "tasks": 1}}
    (tmp_path / "mine.yaml").write_text(json.dumps({"format": 1, "entries": entries}))
    summary = evaluate_suite(tmp_path / "mine.yaml", "oracle", tmp_path / "run")
    assert len(ids(view(tmp_path / "run"))) == 4
    overall = (
        (tmp_path / "run/report.html").read_text().partition("<td>Overall</td>")[2].partition("</tr>")[0]
    )
    assert f"{summary.interval[0]:.1%} to 100.0%" in overall
    assert export(tmp_path / "run", format="csv").records == 4
