"""git is the second opinion, in both directions."""

import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gym_agents.repos.patches import PatchError, apply_patch, write_patch
from gym_agents.repos.sources import read_repository
from gym_agents.repos.tree import EXECUTABLE, File, changed, changes_between
from tests.repos.sample import BUGGY, FIX, FIXED, write_files

LONG = "".join(f"line {number}\n" for number in range(40))
OLD = {
    "a b.txt": "one\ntwo",
    'caf\u00e9 "x".txt': "-- a\n++ b\n",
    "dos.txt": "one\r\ntwo\r\n",
    "gone.txt": "bye\n",
    "latin.txt": b"caf\xe9\n",
    "moved.txt": LONG,
    "run.sh": "true\n",
}
NEW = {
    "a b.txt": "one\nthree\n",
    'caf\u00e9 "x".txt': "++ b\n-- c",
    "dos.txt": "one\r\n2\r\n",
    "empty.txt": "",
    "latin.txt": b"caf\xe9\x0c\n",
    "new/place.txt": LONG.replace("line 3\n", "").replace("line 30\n", "thirty\n"),
    "run.sh": "true\n",
}


def git(folder, command, feed=None):
    return subprocess.run(
        f"git {command}", shell=True, cwd=folder, input=feed, capture_output=True, check=True
    ).stdout


@pytest.fixture
def folders(tmp_path):
    old, new = write_files(tmp_path / "old", OLD), write_files(tmp_path / "new", NEW)
    (new / "run.sh").chmod(0o755)
    return old, new


def test_git_applies_what_we_write(folders):
    old, new = map(read_repository, folders)
    assert new["run.sh"].mode == EXECUTABLE
    git(folders[0], "apply", File.of(write_patch(old, changes_between(old, new))).content)
    assert read_repository(folders[0]) == new


def test_we_apply_what_git_writes(folders):
    old, new = map(read_repository, folders)
    git(folders[0], "init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm old")
    shutil.move(folders[0] / ".git", folders[1])
    patch = File(git(folders[1], "add -A && git diff --cached -M")).text
    assert "rename from moved.txt" in patch
    assert changed(old, apply_patch(old, patch)) == new
    assert read_repository(folders[1], "HEAD") == old


TEXTS = st.lists(st.sampled_from(["a", "b", "\n", "\n", "-- ", "++ ", "\\", "@@"]), max_size=40).map("".join)


@given(TEXTS, TEXTS)
@settings(deadline=None, max_examples=300, derandomize=True, database=None)
def test_any_change_survives_the_round_trip(old, new):
    tree, changes = {"f": File.of(old)}, {"f": File.of(new)}
    assert apply_patch(tree, write_patch(tree, changes)) == changes


@pytest.mark.parametrize(
    "vary",
    [
        lambda text: "import os\n\n" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("double(x)", "double(x, /)"),
    ],
    ids=["shifted", "crlf", "other context"],
)
def test_a_patch_fits_a_nearby_version(vary):
    changes = apply_patch({"calc/__init__.py": File.of(vary(BUGGY))}, FIX)
    assert changes["calc/__init__.py"].text == vary(FIXED)


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        ("fix it please", "not a unified diff"),
        (FIX[:-20], "cut short"),
        (FIX.replace("x + 2", "x - 2"), "hunk 1 does not fit"),
        (FIX.replace("calc/", "other/"), "no file other/"),
        (FIX.replace("calc/", "../"), "leads outside"),
        ("--- /dev/null\n+++ /etc/x\n@@ -0,0 +1 @@\n+x\n", "leads outside"),
    ],
)
def test_a_bad_patch_is_refused(patch, message):
    with pytest.raises(PatchError, match=message):
        apply_patch({"calc/__init__.py": File.of(BUGGY)}, patch)
