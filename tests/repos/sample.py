"""A repository with one bug, and its task in each of the public formats."""

import json
import sys

import pytest

import gym_agents
from gym_agents.core.actions import ToolCall

BUGGY = "def double(x):\n    return x + 2\n\n\ndef name():\n    return 'calc'\n"
FIXED = BUGGY.replace("x + 2", "x * 2")
OLD_TESTS = """\
import unittest

import calc


class Calc(unittest.TestCase):
    def test_name(self):
        "It knows its name."
        self.assertEqual(calc.name(), "calc")
"""
NEW_TEST = """
    def test_double(self):
        self.assertEqual(calc.double(5), 10)
"""
FILES = {"calc/__init__.py": BUGGY, "tests/__init__.py": "", "tests/test_calc.py": OLD_TESTS}

FIX = """\
diff --git a/calc/__init__.py b/calc/__init__.py
--- a/calc/__init__.py
+++ b/calc/__init__.py
@@ -1,3 +1,3 @@
 def double(x):
-    return x + 2
+    return x * 2

"""
BUG = FIX.replace("-    return x + 2\n+    return x * 2", "-    return x * 2\n+    return x + 2")
TEST_PATCH = """\
diff --git a/tests/test_calc.py b/tests/test_calc.py
--- a/tests/test_calc.py
+++ b/tests/test_calc.py
@@ -9,1 +9,4 @@
         self.assertEqual(calc.name(), "calc")
+
+    def test_double(self):
+        self.assertEqual(calc.double(5), 10)
"""
UNITTEST = {
    "FAIL_TO_PASS": ["test_double (tests.test_calc.Calc)"],
    "PASS_TO_PASS": ["It knows its name."],
    "test_cmd": "python -m unittest tests.test_calc",
}
NO_PLUGINS = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
SLOW_PLUGINS = "-p no:hypothesispytest -p no:xdist -p no:xdist.looponfail -p no:anyio"
PYTEST = {
    "FAIL_TO_PASS": ["tests/test_calc.py::Calc::test_double"],
    "PASS_TO_PASS": ["tests/test_calc.py::Calc::test_name"],
    "test_cmd": f"python -m pytest -rA {SLOW_PLUGINS} tests/test_calc.py",
}
COMMON = {"instance_id": "acme__calc-1", "repo": "acme/calc", "problem_statement": "`double` is off."}
RECORD = COMMON | {"base_commit": "0" * 40, "patch": FIX, "test_patch": TEST_PATCH} | UNITTEST


def write_files(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def write_records(folder, *records):
    (folder / "instances.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder / "instances.jsonl"


def own_venv():
    """The tests' own virtual environment is one that has pytest."""
    if sys.prefix == sys.base_prefix:
        pytest.skip("the tests do not run in a virtual environment")
    return sys.prefix


def sample_env(folder, files=FILES, record=RECORD, **options):
    repository = write_files(folder / "repository", files)
    instances = write_records(folder, record)
    return gym_agents.make("SWE-v0", instances=instances, repository=repository, split="all", **options)


def call(env, tool, /, **arguments):
    return env.step(str(ToolCall(tool, arguments)))


def submit(env, files):
    """Write files in a new episode and hand them in. Give the last observation, the reward and the info."""
    env.reset(seed=0)
    for path, text in files.items():
        assert call(env, "edit", path=path, new=text)[4]["valid"]
    observation, reward, terminated, _, info = call(env, "submit")
    assert terminated
    return observation, reward, info


def play_oracle(env, seed=0):
    """Give the oracle's replies and its reward."""
    env.reset(seed=seed)
    replies, done = [], False
    while not done:
        replies.append(env.unwrapped.oracle())
        _, reward, terminated, truncated, info = env.step(replies[-1])
        assert info["valid"], replies[-1]
        done = terminated or truncated
    return replies, reward
