"""A spoilt file is read, or refused with a message that says where. It never gives a traceback."""

import json
import shutil

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.benchmarks.suites.file import load_suite
from gym_agents.envs.negotiation.bargaining.product_file import read_products
from gym_agents.envs.negotiation.multi_issue.scenarios import read_scenarios
from gym_agents.envs.search.corpus import read_corpus
from gym_agents.envs.search.questions import read_questions
from gym_agents.envs.web.own_site.task_file import read_task_file
from gym_agents.repos.patches import PatchError, read_patch
from gym_agents.synthesis.authored.own_tasks import read_written_tasks
from gym_agents.synthesis.from_db.reading.copying import read_source
from gym_agents.synthesis.from_prompt.draft import Faults, read_draft
from gym_agents.synthesis.from_prompt.proving import prove_draft
from gym_agents.synthesis.from_prompt.wording import example
from gym_agents.trainers.recipe import load_recipe
from tests.properties.damage import spoilt
from tests.support.commands import ROOT
from tests.support.household_files import own_rules, write_game


def shipped(name):
    return (ROOT / name).read_text(encoding="utf-8")


def questions(path):
    return gym_agents.make("Questions-v0", questions=str(path), split="all").reset(seed=0)


def products(path):
    return read_products(path, draw_budgets=True)


def web_tasks(path):
    shutil.copytree(ROOT / "envs/browser/site", path.parent / "site")
    return read_task_file(path)


TABLE = "CREATE TABLE pot (id INTEGER PRIMARY KEY, name TEXT NOT NULL, size INT CHECK (size > 0))"
FILES = {
    "recipe.yaml": (load_recipe, shipped("trainers/gigpo_household.yaml")),
    "suite.yaml": (load_suite, "entries:\n  lake: {env: FrozenLake-v0, options: {size: 4}, tasks: 4}\n"),
    "web.yaml": (web_tasks, shipped("envs/browser/tasks.yaml")),
    "tasks.yaml": (read_written_tasks, shipped("synthesis/library_tasks.yaml")),
    "products.csv": (products, 'Title;Price;Cost\n"Lamp; red";1.299,50 €;800\nRug;45,00 €;\n'),
    "scenarios.txt": (read_scenarios, "1 2 2 1 3 2\n1 0 2 2 3 2\n"),
    "corpus.jsonl": (lambda path: [*read_corpus(path)], '{"id": 1, "contents": "\\"Ash\\"\\nA port."}\n' * 2),
    "search.json": (read_questions, '[{"question": "Who?", "answers": ["Al", 7], "split": "test"}]'),
    "questions.csv": (questions, "question,choices,answer\nHalf of 5?,\"['2', '2.5']\",B\nWho?,,Al | Bo\n"),
    "pots.csv": (read_source, "id;name;price;since\n1;Zoë;1.234,50;25.03.2024\n2;Al;7,25;\n"),
    "sqlite.sql": (read_source, f"{TABLE};\nINSERT INTO pot VALUES (1, 'it''s', 3); -- the end\n"),
    "postgres.sql": (read_source, f"{TABLE};\nCOPY public.pot (id, name) FROM stdin;\n1\ta\\tb\n\\.\n"),
    "mysql.sql": (read_source, f"{TABLE} ENGINE=InnoDB;\nINSERT INTO `pot` VALUES (1,'it\\'s',3);\n"),
}


def saved(path, text):
    """Each has a folder of its own, since readers keep what they made of a file."""
    path.parent.mkdir()
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("name", FILES)
def test_a_spoilt_file_is_read_or_named(tmp_path, name):
    read, good = FILES[name]
    assert read(saved(tmp_path / "good" / name, good))
    for number, text in enumerate(spoilt(100, good)):
        try:
            read(saved(tmp_path / str(number) / name, text))
        except InputError as error:
            assert name in str(error) or "has no table" in str(error), text


@pytest.mark.parametrize("part", ["pddl_domain", "grammar", "pddl_problem"])
def test_a_spoilt_household_game_is_played_or_named(tmp_path, part):
    game = json.loads(write_game(tmp_path / "good.tw-pddl").read_text())
    for number, text in enumerate(spoilt(100, game[part])):
        path = saved(tmp_path / str(number) / "hut.tw-pddl", json.dumps(game | {part: text}))
        try:
            with own_rules():
                env = gym_agents.make("ALFWorld-v0", games=str(path), split="all")
                assert isinstance(env.step(env.reset(seed=0)[1]["choices"][-1])[0], str)
        except InputError as error:
            assert "hut.tw-pddl" in str(error), text


def test_a_spoilt_patch_is_read_or_refused():
    good = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n\\ No newline\n"
    assert read_patch(good)
    for text in spoilt(500, good):
        try:
            read_patch(text)
        except PatchError as error:
            assert str(error)


def test_a_spoilt_draft_of_a_world_is_read_or_its_faults_are_listed():
    for text in spoilt(100, example()):
        try:
            assert read_draft(text).tasks
        except Faults as error:
            assert error.faults and all(error.faults)


def test_a_world_with_a_spoilt_expression_is_proved_or_its_faults_are_listed():
    for expression in spoilt(100, "0 < amount <= member.fines"):
        text = example().replace('"0 < amount <= member.fines"', json.dumps(expression), 1)
        try:
            gated, faults = prove_draft(read_draft(text))
            assert faults or len(gated.world.tasks) == 3
        except Faults as error:
            assert error.faults and all(error.faults)
