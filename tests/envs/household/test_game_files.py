import os

import pytest

import gym_agents
from gym_agents import InputError
from tests.support.commands import run
from tests.support.household import demonstrate
from tests.support.household_files import DOMAIN, FACTS, GOAL, own_rules, write_game


@pytest.fixture(autouse=True)
def with_own_rules():
    with own_rules():
        yield


@pytest.fixture
def path(tmp_path):
    return tmp_path / "hut.tw-pddl"


def make(games, **options):
    return gym_agents.make("ALFWorld-v0", games=games, **{"split": "all"} | options)


def started(path, **parts):
    env = make(write_game(path, **parts))
    env.reset(seed=0)
    return env


def numbered_game(path, number, **fields):
    return write_game(path, facts=f"{FACTS} (objectType Pip_bar_{number} PipType)", **fields)


def test_commands_and_replies_come_from_the_files_grammar(path):
    env = make(write_game(path))
    observation, info = env.reset(seed=0)
    assert observation == "A hut: crate 1, ledge 1, microwave 1, plus tray 1. Serve a warm bun."
    assert info["task_type"] == "pick_heat_then_place_in_recep"
    assert "grab (thing) off (receptacle)" in info["instructions"]
    for command, reply in [
        ("glance", "Near: zilch."),
        ("walk to crate 1", "At loc 3: Latched."),
        ("glance", "Near: crate 1, plus ledge 1."),
        ("unlatch crate 1", "Unlatched, with a/bun 2."),
        (" grab bun 2 off crate 1\n", "Got the bun 2."),
        ("study bun 2", "Plain."),
        ("walk to microwave 1", "At loc 2: zilch."),
        ("warm bun 2 at microwave 1", "Warmed."),
        ("study bun 2", "Steaming."),
        ("pockets", "bun 2"),
        ("walk to tray 1", "At loc 1: zilch."),
    ]:
        assert env.step(command)[:3] == (reply, 0, False)
    assert env.step("set bun 2 at tray 1")[:3] == ("Set.", 1, True)


def test_the_originals_quirks_are_kept(path):
    env = started(path)
    env.step("walk to crate 1")
    for command in ("walk to ledge 1", "study knife 1", "Glance", "help"):
        observation, *_, info = env.step(command)
        assert (observation, info["valid"]) == ("Nothing happens.", False)
    env.step("grab knife 1 off ledge 1")
    assert env.step("chop bun 2 using knife 1")[0] == "knife 1 chops bun 2."


def test_the_oracle_frees_its_hands_first(path):
    env = started(path)
    env.step("walk to ledge 1")
    env.step("grab knife 1 off ledge 1")
    assert demonstrate(env)[0][0] == "set knife 1 at ledge 1"


def test_the_oracle_wins_where_only_a_thing_in_two_receptacles_can(path):
    facts = FACTS.replace("(canContain TrayType BunType)", "(inReceptacle Bun_bar_a Tray_bar_a)")
    assert demonstrate(started(path, facts=facts))[-1][0] == "warm bun 2 at microwave 1"


def test_the_oracle_stays_valid_in_a_dead_end(path):
    env = started(path, facts=FACTS.replace("(canContain LedgeType KnifeType)", ""))
    env.step("walk to ledge 1")
    env.step("grab knife 1 off ledge 1")
    assert env.oracle() == "glance"


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"pddl_domain": DOMAIN.replace("look :effect (", "look :effect (not ")}, "action 'look' is not one"),
        ({"pddl_domain": DOMAIN[:-1] + "(:action fly))"}, "action 'fly'"),
        ({"pddl_domain": DOMAIN[:-1] + "(:derived (a) (b)))"}, "does not know.*derived"),
        ({"pddl_domain": "(define (domain hut))"}, "lack the action"),
        ({"pddl_domain": DOMAIN[:-9]}, "pddl_domain is cut short"),
        ({"pddl_problem": "(define (problem supper) (:init (openable"}, "pddl_problem is cut short"),
        ({"pddl_problem": f"(define (:constraints (a)) (:init {FACTS}) (:goal {GOAL}))"}, ":constraints"),
        ({"grammar": None}, "no text under 'grammar'"),
        ({"grammar": 'grammar :: """{"intro": 1}""";'}, "not JSON rules"),
        ({"grammar": ""}, "lacks the action"),
        ({"goal": GOAL.replace("(and", "(or")}, "its goal is not one"),
        ({"goal": GOAL.replace("(isHot ?what)", "(isHot ?what) (isSliced ?what)")}, "its goal is not one"),
        ({"goal": GOAL.replace("(isHot ?what)", "(not (isHot ?what))")}, "its goal is not one"),
        ({"goal": GOAL.replace("(isHot ?what)", "(isHot bun_bar_a)")}, "its goal is not one"),
        ({"goal": GOAL.replace("TrayType", "?what")}, "its goal is not one"),
        ({"facts": f"{FACTS} (holds me Bun_bar_b)"}, "starting fact.*holds me"),
        ({"facts": f"{FACTS} (openable"}, "brackets"),
        ({"facts": f"{FACTS} (atLocation you loc_bar_1)"}, "exactly one agent"),
        ({"facts": f"{FACTS} (inReceptacle Bun_bar_b Moon_bar_a)"}, "moon 1"),
        ({"facts": f"{FACTS} (receptacleAtLocation Tray_bar_a loc_bar_1)"}, "more than one"),
        ({"rules": {"task": [{"rhs": "#task#"}]}}, "leads back to itself"),
        ({"rules": {"hands": [{"rhs": "#absent#"}]}}, "lacks the rule 'absent'"),
        ({"rules": {"hands": [{"rhs": "{o.name}"}]}}, "value.*o.name"),
        ({"rules": {"hands": [{"rhs": "{a.__class__}"}]}}, "value"),
        ({"rules": {"hands": [{"rhs": "a { b"}]}}, "phrase"),
        ({"rules": {"hands": [{"condition": "wet(o:object)", "rhs": "a"}, {"rhs": "b"}]}}, "condition.*wet"),
        ({"actions": {"openobject": ("unlatch {z}", "")}}, "command"),
        ({"actions": {"putobject": ("set {o}", "")}}, "command"),
        ({"solvable": False}, "solvable"),
    ],
)
def test_what_the_engine_does_not_know_is_refused(path, parts, message):
    with pytest.raises(InputError, match=f"hut.tw-pddl.*{message}"):
        started(path, **parts)


def test_a_file_cut_anywhere_gets_a_clear_message(path):
    text = write_game(path).read_text()
    for length in range(0, len(text), 97):
        path.write_text(text[:length])
        with pytest.raises(InputError, match=r"hut\.tw-pddl cannot be played: it is cut short"):
            make(path)
    result = run("play", "ALFWorld-v0", "-o", f"games={path}")
    assert result.returncode == 2 and "cut short" in result.stderr and "Traceback" not in result.stderr


def test_a_path_without_games_is_named(tmp_path):
    for games, message in [(tmp_path, "holds no .tw-pddl"), (tmp_path / "absent", "no file or folder")]:
        with pytest.raises(InputError, match=message):
            make(games)


def test_a_tree_keeps_its_own_splits_and_skips_what_alfworld_skips(tmp_path):
    names = ("train", "valid_train", "valid_seen", "valid_unseen")
    paths = {
        name: numbered_game(tmp_path / "json" / name / "pick_bun/trial/game.tw-pddl", number)
        for number, name in enumerate(names)
    }
    numbered_game(tmp_path / "json/train/pick_bun/other/game.tw-pddl", 7, solvable=False)
    write_game(tmp_path / "json/train/pick_BunSliced/trial/game.tw-pddl", goal="(unknown)")
    for name in names:
        assert make(tmp_path, split=name).paths == [paths[name]]
    assert set(make(tmp_path, split="test").paths) == {paths["valid_seen"], paths["valid_unseen"]}
    assert make(tmp_path).num_tasks == 4 and make(tmp_path).has_splits
    for games in (tmp_path / "json/valid_seen", paths["valid_seen"]):
        assert not make(games, split="test").has_splits
        with pytest.raises(InputError, match="split='all'"):
            make(games, split="train")


def test_a_split_of_unsolvable_games_counts_as_absent(tmp_path):
    numbered_game(tmp_path / "train/pick_bun/trial/game.tw-pddl", 1)
    numbered_game(tmp_path / "valid_seen/pick_bun/trial/game.tw-pddl", 2, solvable=False)
    assert not make(tmp_path, split="train").has_splits


def test_a_broken_file_does_not_stop_another_split(tmp_path):
    write_game(tmp_path / "train/pick_bun/trial/game.tw-pddl").write_text("{")
    numbered_game(tmp_path / "valid_seen/pick_bun/trial/game.tw-pddl", 2)
    assert make(tmp_path, split="test").num_tasks == 1


def test_opening_one_split_does_not_walk_the_others(tmp_path, monkeypatch):
    for number, name in enumerate(["valid_seen"] * 2 + ["train"] * 5):
        numbered_game(tmp_path / name / f"pick_{number}/trial/game.tw-pddl", number)
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(str(folder)) or scandir(folder))
    env = make(tmp_path, split="test")
    assert (env.num_tasks, env.has_splits) == (2, True)
    assert sum(folder.endswith("trial") for folder in listed) == 3


def test_a_file_name_keeps_its_split(tmp_path):
    seen = {numbered_game(tmp_path / f"valid_seen__{number}.tw-pddl", number) for number in range(20)}
    assert set(make(tmp_path, split="valid_seen").paths) == seen
    train, test = (set(make(tmp_path, split=each).paths) for each in ("train", "test"))
    assert train | test == seen and not train & test
    named = numbered_game(tmp_path / "train__20.tw-pddl", 20)
    assert make(tmp_path, split="train").paths == [named]
    assert set(make(tmp_path, split="test").paths) == seen


def test_a_linked_folder_is_followed_once(tmp_path):
    write_game(tmp_path / "store" / "hut.tw-pddl")
    (tmp_path / "games").mkdir()
    (tmp_path / "games" / "valid_seen").symlink_to(tmp_path / "store")
    (tmp_path / "store" / "loop").symlink_to(tmp_path / "games")
    assert make(tmp_path / "games", split="test").num_tasks == 1


def test_a_plain_folder_is_split_by_content_alone(tmp_path):
    folder = tmp_path / "train" / "mine"
    for number in range(30):
        numbered_game(folder / f"{number}.tw-pddl", number)
        numbered_game(folder / f"{number}.reworded.tw-pddl", number, rules={"task": [{"rhs": "Go."}]})
    train, test = (
        {path.name.split(".")[0] for path in make(folder, split=each).paths} for each in ("train", "test")
    )
    assert train and test and len(train) + len(test) == 30


def test_an_edited_file_is_read_again_and_changes_the_fingerprint(path):
    first = started(path)
    second = make(write_game(path, rules={"task": [{"rhs": 'Say "bun".'}]}))
    assert second.reset(seed=0)[0].endswith('Say "bun".')
    assert first.fingerprint != second.fingerprint
