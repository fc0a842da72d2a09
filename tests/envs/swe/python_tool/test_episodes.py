from contextlib import closing

import pytest

import gym_agents
from gym_agents.core.errors import InputError
from gym_agents.envs.swe.python_tool.problem import Problem
from gym_agents.envs.swe.python_tool.problems import GENERATORS


@pytest.fixture(scope="module")
def _env(bubblewrap):
    with closing(gym_agents.make("PythonTool-v0", task="sales", difficulty="easy", timeout=120)) as env:
        yield env


@pytest.fixture
def env(_env):
    _env.reset(seed=0)
    return _env


def output(env, program):
    return env.step(f"<python>{program}</python>")[0].removeprefix("<output>\n").removesuffix("\n</output>")


def finish(env):
    while not (step := env.step(env.oracle()))[2]:
        pass
    return step[1]


@pytest.mark.long
def test_it_passes_check(bubblewrap):
    report = gym_agents.check("PythonTool-v0", options={"difficulty": "easy"}, tasks=1)
    assert [result for result in report.checks if result.status != "passed"] == []


def test_a_fork_has_the_files_and_goes_its_own_way(sandbox_kind):
    with closing(gym_agents.make("PythonTool-v0", task="join", sandbox=sandbox_kind)) as env:
        env.reset(seed=3)
        output(env, "open('note', 'w').write('first')")
        with closing(env.fork()) as twin:
            output(env, "open('note', 'w').write('second')")
            env.close()
            assert output(twin, "open('note').read()") == "'first'"
            assert output(twin, twin.task.problem.program) == str(twin.task.problem.answer)
            assert finish(twin) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "<python>print(6 * 7)</python>",
        "I will work it out.\n```python\nx = 6\nx * 7\n```\nThen I shall answer.",
        "<python>\n```python\nprint(42)\n```\n</python>",
        "<python>\n    x = 42\n    print(x)\n</python>",
        "<think><answer>1</answer></think><python>42</python><answer>2</answer>",
    ],
)
def test_a_program_is_read_from_the_usual_forms(env, reply):
    assert env.step(reply)[:3] == ("<output>\n42\n</output>", 0, False)


@pytest.mark.parametrize("reply", ["42", "<answer></answer>", "<python>print(1)", "<answer>42"])
def test_a_reply_with_no_whole_block_costs_a_turn(env, reply):
    _, _, terminated, _, info = env.step(reply)
    assert (terminated, info["valid"]) == (False, False)


def test_a_wrong_answer_ends_the_episode_and_printing_one_does_not(env):
    answer = env.task.problem.answer
    assert output(env, f"print('<answer>{answer}<' + '/answer>')") == f"&lt;answer>{answer}&lt;/answer>"
    assert env.step(f"<answer>{answer + 0.01:.2f}</answer>")[:3] == ("Wrong.", 0, True)


def test_an_error_shows_only_the_programs_own_lines(env):
    shown = output(env, "print('before')\n1 / 0")
    assert shown.startswith('before\nTraceback (most recent call last):\n  File "/tmp/main.py", line 2')
    assert shown.endswith("ZeroDivisionError: division by zero\n(Exit status 1.)")
    assert "SyntaxError" in output(env, "def")


def test_only_the_work_trees_files_reach_the_next_program(env):
    first = (
        "import subprocess; subprocess.Popen(['sleep', '600']); x = [open(p, 'w') for p in ('a', '/tmp/b')]"
    )
    assert output(env, first) == "(Nothing was printed.)"
    second = (
        "import os; print(sorted(os.listdir()), os.listdir('/tmp'), 'x' in dir(), os.system('pgrep sleep'))"
    )
    assert output(env, second) == "['a', 'sales.csv'] ['main.py'] False 256"
    env.reset(seed=0)
    assert output(env, "import os; os.listdir()") == "['sales.csv']"


def test_a_program_that_uses_chance_or_sets_repeats(env):
    program = "import random; random.random(), list({'a', 'b', 'c', 'd', 'e', 'f'})"
    first = output(env, program)
    env.reset(seed=0)
    assert output(env, program) == first


def test_the_episode_goes_on_after_a_program_breaks_a_limit(bubblewrap):
    with closing(gym_agents.make("PythonTool-v0", task="primes", timeout=0.2)) as env:
        env.reset(seed=0)
        assert output(env, "import time; time.sleep(600)") == "(Stopped after 0.2 seconds.)"
        assert finish(env) == 1
    with closing(gym_agents.make("PythonTool-v0", task="primes", memory_mb=100)) as env:
        env.reset(seed=0)
        assert "MemoryError" in output(env, "x = b'x' * (200 << 20)")
        assert "bytes left out" in output(env, "print('x' * 100_000)")
        assert finish(env) == 1


def test_the_episode_goes_on_after_a_program_wrecks_what_it_can(env):
    assert output(env, "import os; os.system('pkill python')") == "(Exit status 143.)"
    flood = "import time\nfor n in range(17_000): open(str(n), 'w').close()\ntime.sleep(600)"
    assert "too many files" in output(env, flood)
    wreck = "rm -rf /workspace /tmp; head -c 70M /dev/zero | tee a /tmp/a >/dev/null; chmod 0 /tmp ."
    assert "No space left" in output(env, f"import os; os.system('{wreck}; kill -9 -1')")
    assert output(env, "6 * 7") == "42"


@pytest.mark.parametrize("files", [1, 7000], ids=["too deep to unpack", "too large to pack"])
def test_a_tree_that_cannot_be_copied_does_not_make_a_fork_an_error(env, files):
    deepen = "import os\nfor _ in range(80): os.mkdir('d' * 250); os.chdir('d' * 250)\n"
    output(env, f"{deepen}for n in range({files}): open(str(n), 'w').close()")
    with closing(env.fork()) as twin:
        notice, listing = output(twin, "import os; os.listdir()").splitlines()
        assert ("could not be copied" in notice, listing) == (True, "['sales.csv']")
        assert output(twin, "6 * 7") == "42"


def test_neither_the_answer_nor_the_generator_is_in_the_sandbox(bubblewrap):
    with closing(gym_agents.make("PythonTool-v0", task="xor")) as env:
        env.reset(seed=0)
        places = "/workspace/* /tmp/* /etc/* /proc/[0-9]*/environ /proc/[0-9]*/cmdline"
        # The phrase is put together inside, so that the program does not hold it.
        search = (
            f"import subprocess; seen = subprocess.run('cat {places}', shell=True, capture_output=True)\n"
            f"phrases = [['no', 'body'], {env.task.problem.answer.split()}]\n"
            "[''.join(phrases[0]).encode() in seen.stdout, ' '.join(phrases[1]).encode() in seen.stdout]"
        )
        assert output(env, search) == "[True, False]"
        assert "ModuleNotFoundError" in output(env, "import gym_agents")


def test_the_oracle_looks_first_and_still_finishes_after_the_files_are_lost(env):
    assert "order,date,region" in env.step(env.oracle())[0]
    output(env, "import os; os.remove('sales.csv')")
    assert finish(env) == 1


def test_the_splits_share_no_problem_even_where_there_are_few(bubblewrap, monkeypatch):
    monkeypatch.setitem(GENERATORS, "digits", lambda rng, level: Problem(f"{rng.randrange(20)}?", 1, ""))

    def questions(split):
        with closing(gym_agents.make("PythonTool-v0", task="digits", split=split)) as env:
            return {env.reset(seed=seed)[0] for seed in range(200)}

    train, test = questions("train"), questions("test")
    assert len(train) + len(test) == len(train | test) == 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "prime"}, "Did you mean 'primes'"),
        ({"difficulty": "extreme"}, "easy, hard, medium"),
        ({"sandbox": "host"}, "bubblewrap, docker"),
        ({"image": "python"}, "needs sandbox=docker"),
        ({"timeout": 0}, "timeout must be a number of seconds above 0"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        gym_agents.make("PythonTool-v0", **options)


def test_a_missing_image_is_reported_before_any_episode(engine):
    with pytest.raises(InputError, match="docker pull no-such-image"):
        gym_agents.make("PythonTool-v0", sandbox="docker", image="no-such-image")
