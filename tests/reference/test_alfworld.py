"""Every expected value is read from the recordings of the original engine, or from the games' manifest."""

import json
import re
import shutil
import subprocess
import sys

import pytest

import gym_agents
from gym_agents import InputError
from tests.support.commands import ROOT, run
from tests.support.household import demonstrate, play_randomly, unseen_names


@pytest.fixture(scope="module")
def data(reference_data):
    return reference_data / "alfworld"


def lines(path):
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    assert rows
    return rows


@pytest.fixture(scope="module")
def manifest(data):
    return lines(data / "manifest.jsonl")


def make(games, **options):
    return gym_agents.make("ALFWorld-v0", games=games, **{"split": "all"} | options)


def edited(data, entry, folder, part, edit):
    game = json.loads((data / "games" / entry["game"]).read_text(encoding="utf-8"))
    changed = edit(game[part])
    assert changed != game[part]
    path = folder / "edited.tw-pddl"
    path.write_text(json.dumps(game | {part: changed}))
    return path


def test_every_trace_matches_in_observation_choices_and_win(data):
    for number, trace in enumerate(lines(data / "traces.jsonl"), 1):
        env = make(data / "games" / trace["game"], max_turns=len(trace["steps"]) + 1)
        observation, info = env.reset(seed=0)
        expected = trace["initial"]
        assert (observation, info["choices"]) == (expected["observation"], expected["admissible"]), number
        assert not expected["won"]
        for step in trace["steps"]:
            was_open = step["command"].strip() in info["choices"]
            observation, reward, terminated, _, info = env.step(step["command"])
            place = f"trace {number}, {step['command']!r}"
            assert (observation, info["choices"]) == (step["observation"], step["admissible"]), place
            assert reward == terminated == info["success"] == step["won"], place
            assert info["valid"] == was_open, place


def test_the_oracle_wins_every_game_and_names_only_what_it_has_seen(data, manifest):
    for entry in manifest:
        env = make(data / "games" / entry["game"])
        opening, info = env.reset(seed=0)
        assert info["task_type"] == entry["task_type"]
        turns = demonstrate(env)
        assert not unseen_names(opening, turns), entry["game"]
        # With turns to spare it never uses what is hidden, so the default limit did not make it.
        unhurried = make(data / "games" / entry["game"], max_turns=1000)
        unhurried.reset(seed=0)
        assert demonstrate(unhurried) == turns, entry["game"]


def holds_what_cannot_be_put_down(env):
    """This is the original's one dead end."""
    room = env.game.room
    held = room.things.get(env.state.held)
    return held and not any(held.kind in each.accepts for each in room.receptacles.values())


@pytest.mark.long
def test_the_oracle_wins_after_random_play(data, manifest):
    env = make(data / "games", max_turns=100)
    assert env.num_tasks == len(manifest)
    won = 0
    for seed in range(3 * len(manifest)):
        _, info = env.reset(seed=seed)
        if play_randomly(env, info, 85, seed) and not holds_what_cannot_be_put_down(env):
            won += bool(demonstrate(env))
    assert won > len(manifest)


@pytest.mark.long
def test_the_folder_passes_check(data):
    report = gym_agents.check("ALFWorld-v0", options={"games": data / "games"})
    assert {each.status for each in report.checks} == {"passed"}, report


def test_the_official_tree_keeps_its_splits(data, manifest, tmp_path):
    for entry in manifest:
        path = tmp_path / entry["source_path"]
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(data / "games" / entry["game"], path)
    for split in {entry["split"] for entry in manifest}:
        expected = {tmp_path / entry["source_path"] for entry in manifest if entry["split"] == split}
        assert set(make(tmp_path, split=split).paths) == expected
    tested = {entry["source_path"] for entry in manifest if entry["split"] in ("valid_seen", "valid_unseen")}
    assert make(tmp_path, split="test").num_tasks == len(tested)


def test_the_flat_folder_keeps_the_splits_in_its_file_names(data, manifest):
    for split in {entry["split"] for entry in manifest}:
        expected = {entry["game"] for entry in manifest if entry["split"] == split}
        assert {path.name for path in make(data / "games", split=split).paths} == expected


def test_replies_follow_an_edited_grammar(data, manifest, tmp_path):
    trace = max(lines(data / "traces.jsonl"), key=lambda trace: len(trace["steps"]))
    path = edited(data, trace, tmp_path, "grammar", lambda text: re.sub(r"\b[Yy]ou\b", "Robin", text))
    env = make(path, max_turns=len(trace["steps"]))
    env.reset(seed=0)
    for step in trace["steps"]:
        assert env.step(step["command"])[0] == re.sub(r"\b[Yy]ou\b", "Robin", step["observation"])


@pytest.mark.parametrize(
    ("part", "old", "new", "message"),
    [
        ("pddl_domain", r"\(heatable \?o\)", "(coolable ?o)", "action 'heatobject'"),
        ("pddl_problem", r"\(and\b", "(or", "its goal"),
    ],
)
def test_changed_rules_and_goals_are_refused(data, manifest, tmp_path, part, old, new, message):
    path = edited(data, manifest[0], tmp_path, part, lambda text: re.sub(old, new, text))
    with pytest.raises(InputError, match=message):
        make(path)


def test_comments_case_and_spacing_do_not_change_the_rules(data, manifest, tmp_path):
    path = edited(
        data, manifest[0], tmp_path, "pddl_domain", lambda text: text.upper().replace("\n", " ;x\r\n")
    )
    assert make(path).reset(seed=0) == make(data / "games" / manifest[0]["game"]).reset(seed=0)


def test_play_solves_a_real_game(data):
    options = ["-o", f"games={data / 'games'}", "-o", "split=all"]
    assert ": solved, reward 1" in run("play", "ALFWorld-v0", *options, input="/oracle\n" * 50).stdout


def test_the_benchmark_runs_on_real_games_without_the_peer(data):
    command = [sys.executable, ROOT / "benchmarks/household_speed.py", data / "games", "--quick"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert len(re.findall(r"^ALFWorld-v0 .* p50 .* p99 .* max ", output, re.MULTILINE)) == 3
    assert 0 < float(re.search(r"ALFWorld-v0 memory +([0-9.]+) MB", output)[1]) < 1
