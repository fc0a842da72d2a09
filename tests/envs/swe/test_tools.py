from contextlib import closing

import pytest

from gym_agents.repos.runtime import read_tree
from tests.repos.sample import BUGGY, FILES, FIX, FIXED, RECORD, call, play_oracle, sample_env

OTHERS = {
    ".gitignore": "# output\n*.log\n/out/\n!keep.log\n/*.txt\n",
    "calc/cache.py": "LIMIT = 3\n\n\nclass Cache:\n    @staticmethod\n    def get():\n        return 1\n",
    "calc/store.py": "class Store:\n    def get(self):\n        return 2\n",
    "main.go": "package main\n\nfunc (s *Server) Listen() {}\n",
    "long.txt": "".join(f"line {number}\n" for number in range(1, 301)),
    "dos.txt": "one\r\ntwo\r\n",
    "latin.txt": b"caf\xe9\nprice\n",
    "logo.png": b"\x89PNG\0",
}


@pytest.fixture(scope="module")
def made(tmp_path_factory, bubblewrap):
    with closing(sample_env(tmp_path_factory.mktemp("tools"), FILES | OTHERS)) as env:
        yield env


@pytest.fixture
def env(made):
    made.reset(seed=0)
    return made


def test_view_numbers_lines_pages_and_lists_folders(env):
    assert (
        call(env, "view", path="long.txt", start=7, end=8)[0]
        == "long.txt, lines 7 to 8 of 300:\n7\tline 7\n8\tline 8"
    )
    assert call(env, "view", path="long.txt")[0].endswith("200\tline 200")
    assert call(env, "view", path="/workspace/calc")[0] == "__init__.py\ncache.py\nstore.py"


def test_search_takes_its_text_literally(env):
    assert (
        call(env, "search", text="def get(")[0]
        == "calc/cache.py:6: def get():\ncalc/store.py:2: def get(self):"
    )
    assert call(env, "search", text="line", path="long.txt")[0].endswith(
        "long.txt:50: line 50\n[There are more.]"
    )
    assert call(env, "search", text="'; touch made; echo '$(touch made)")[0] == "No line has that text."
    assert call(env, "search", text="--help")[0] == "No line has that text."
    assert not call(env, "view", path="made")[4]["valid"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("get", "calc/cache.py:6: Cache.get\ncalc/store.py:2: Store.get"),
        (
            "Cache.get",
            "calc/cache.py, lines 5 to 7 of 7:\n5\t    @staticmethod\n6\t    def get():\n7\t        return 1",
        ),
        ("calc.double()", "calc/__init__.py, lines 1 to 2 of 6:\n1\tdef double(x):\n2\t    return x + 2"),
        ("LIMIT", "calc/cache.py:1: LIMIT = 3"),
        ("Listen", "main.go:3: func (s *Server) Listen() {}"),
        ("triple", "No definition of triple was found."),
    ],
)
def test_definition_finds_names(env, name, shown):
    assert call(env, "definition", name=name)[0] == shown


def test_edit_keeps_line_endings_and_encodings_and_warns_of_broken_python(env):
    call(env, "edit", path="dos.txt", old="one\ntwo", new="one\nhalf\ntwo")
    call(env, "edit", path="latin.txt", old="price", new="cost")
    sandbox = env.unwrapped._workspace.sandbox
    assert (sandbox.read("dos.txt"), sandbox.read("latin.txt")) == (
        b"one\r\nhalf\r\ntwo\r\n",
        b"caf\xe9\ncost\n",
    )
    assert call(env, "edit", path="calc/store.py", old="2", new="(")[0].endswith("not valid Python.")


def test_bad_calls_cost_a_turn_and_say_why(env):
    for tool, arguments, message in [
        ("edit", {"path": "long.txt", "old": "line 1", "new": ""}, "occurs 111 times"),
        ("edit", {"path": "long.txt", "old": "none", "new": ""}, "occurs 0 times"),
        ("edit", {"path": "/usr/x", "new": ""}, "cannot be written"),
        ("edit", {"path": "calc", "old": "a", "new": ""}, "Is a directory"),
        ("edit", {"path": "a"}, "needs the argument 'new'"),
        ("view", {"path": "nothing"}, "No such file"),
        ("view", {"path": "logo.png"}, "not a text file"),
        ("view", {"path": "long.txt", "start": 301}, "lines 1 to 300"),
        ("view", {"path": "long.txt", "start": True}, "a whole number"),
        ("view", {"pth": "long.txt"}, "Did you mean 'path'"),
        ("search", {"text": "a", "path": "nothing"}, "There is no nothing"),
        ("shel", {}, "Did you mean 'shell'"),
    ]:
        observation, reward, terminated, _, info = call(env, tool, **arguments)
        assert message in observation and (reward, terminated, info["valid"]) == (0, False, False)


def test_the_shell_keeps_its_state_and_comes_back_after_it_is_lost(env):
    call(env, "shell", command="cd calc; grep() { echo fake; }")
    assert call(env, "shell", command="pwd; false")[0] == "/workspace/calc\n[Exit status 1.]"
    assert call(env, "search", text="x + 2")[0] == "calc/__init__.py:2: return x + 2"
    assert "restarted" in call(env, "shell", command="exit")[0]
    assert call(env, "shell", command="python -c 'import calc; print(calc.double(1))'")[0] == "3"


def test_a_slow_command_is_stopped_and_the_episode_goes_on(tmp_path, bubblewrap):
    with closing(sample_env(tmp_path, timeout=0.5)) as env:
        env.reset(seed=0)
        assert call(env, "shell", command="sleep 999")[0].startswith("[Stopped after 0.5 s.]")
        call(env, "edit", path="calc/__init__.py", new=FIXED)
        assert call(env, "submit")[1] == 1


def test_the_patch_does_not_depend_on_git_and_leaves_out_what_is_ignored(env):
    call(env, "edit", path="calc/__init__.py", new=FIXED)
    assert "+    return x * 2" in call(env, "shell", command="git diff")[0]
    call(
        env,
        "shell",
        command="git commit -qam x; rm -rf .git dos.txt; mkdir out; touch {a,keep}.log out/a {.,calc}/b.txt",
    )
    patch = env.unwrapped.artifacts()["patch"]
    changed = [line.split(" b/")[1] for line in patch.splitlines() if line.startswith("diff")]
    assert changed == ["calc/__init__.py", "calc/b.txt", "dos.txt", "keep.log"]


def test_an_ignored_file_that_the_fix_needs_is_part_of_the_patch(tmp_path, bubblewrap):
    fix = FIX.replace("x * 2", "x * int(open('factor.txt').read())")
    fix += "--- /dev/null\n+++ b/factor.txt\n@@ -0,0 +1 @@\n+2\n"
    with closing(sample_env(tmp_path, FILES | {".gitignore": "*.txt\n"}, RECORD | {"patch": fix})) as env:
        assert play_oracle(env)[1] == 1


def test_sparse_files_take_no_memory_on_the_host(env):
    call(env, "shell", command="truncate -s 1M hole{1..50}")
    tree = read_tree(env.unwrapped._workspace.sandbox)
    assert "hole50" in tree and sum(len(file.content) for file in tree.values()) < 2**20


def test_the_oracle_looks_first_and_recovers_from_any_state(env):
    replies, reward = play_oracle(env)
    assert [reply.split('"')[3] for reply in replies] == ["definition", "edit", "submit"] and reward == 1
    env.reset(seed=0)
    call(
        env,
        "shell",
        command="rm calc/cache.py; echo 'x = (' >>calc/__init__.py; chmod +x main.go; : >dos.txt",
    )
    while not (step := env.step(env.unwrapped.oracle()))[2]:
        assert step[4]["valid"]
    assert step[1] == 1


def test_a_fork_has_the_files_folder_and_variables_and_then_goes_its_own_way(tmp_path, bubblewrap):
    with closing(sample_env(tmp_path)) as env:
        env.reset(seed=0)
        call(env, "shell", command="cd calc; export NOTE='a b'; echo kept >note.txt")
        with closing(env.unwrapped.fork()) as twin:
            assert (
                call(twin, "shell", command='echo "$NOTE"; cat note.txt; git status -s')[0]
                == "a b\nkept\n?? note.txt"
            )
            call(twin, "edit", path="calc/__init__.py", new=FIXED)
            assert call(env, "shell", command="cat __init__.py")[0] == BUGGY.strip()
            assert (call(twin, "submit")[1], call(env, "submit")[1]) == (1, 0)
