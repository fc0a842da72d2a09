import re
import zipfile

import pytest

import gym_agents
from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.envs.web.browser.view import Element, PageView
from gym_agents.envs.web.own_site.checks import Checks
from gym_agents.envs.web.own_site.resetting import given_hook
from gym_agents.envs.web.own_site.solution import Step
from gym_agents.envs.web.own_site.task_file import read_task_file
from tests.support.browser import needs_browser
from tests.support.commands import ROOT

EXAMPLE = ROOT / "envs" / "browser" / "tasks.yaml"
FILE = """site: http://localhost:8000
tasks:
  - goal: Café price?
    check:
      answer: [1.50, no, 18:40]
"""


def make(tasks=EXAMPLE, **options):
    return gym_agents.make("Browser-v0", tasks=tasks, split="all", timeout=60, **options)


@pytest.mark.parametrize(
    "saved",
    [
        FILE.encode(),
        FILE.replace("\n", " \t\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        f"---\n# Mine\n{FILE}allow:\n---\n".replace("goal", "Goal").encode(),
    ],
)
def test_a_task_file_is_read_as_people_save_it(tmp_path, saved):
    (path := tmp_path / "tasks.yaml").write_bytes(saved)
    [task] = read_task_file(path).tasks
    assert (task.goal, task.checks.answer) == ("Café price?", ("1.50", "no", "18:40"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("goal", "gaol", "line 3: Unknown key 'gaol'. Did you mean 'goal'"),
        ("Café price?", "Find: tea", "line 3: this is not valid YAML"),
        ("Café price?", "Open order #12", "line 3: YAML takes the # here for a comment"),
        ("    check", "\tcheck", "line 4: .* not tabs"),
        ("    check", "    goal: Again\n    check", "line 4: goal is given twice"),
        ("answer: [1.50, no, 18:40]", "{}", "line 5: check needs url"),
        ("[1.50, no, 18:40]", "\n      url: /", "line 5: answer is empty"),
        ("[1.50, no, 18:40]", "[]\n      url: /", "line 5: answer is empty"),
        ("[1.50, no, 18:40]", "#12\n      url: /", "line 5: YAML takes the # here"),
        ("[1.50, no, 18:40]", "C #sharp\n      url: /", "line 5: YAML takes the # in answer"),
        ("[1.50, no, 18:40]", "!Not found", "line 5: YAML takes the ! in answer"),
        ("    check", "    start: http://localhost:8001/\n    check", "line 4: .* is not on the site"),
        ("    check", "    solution: jump\n    check", "line 4: 'jump' is not an action"),
        ("http://localhost:8000", "localhost:8000", "line 1: there is no folder"),
        ("http://localhost:8000", "..", "line 1: a site's folder must be inside"),
        ("http://localhost:8000", ".", "line 1: .* could read the answers"),
        ("tasks:", "reset: hooks.py:wipe\ntasks:", "line 2: .* cannot run code"),
        ("tasks:", "reset: !!python/object/apply:print [1]\ntasks:", "line 2: reset must be text"),
        ("tasks:", "reset: http://localhost:8001/wipe\ntasks:", "line 2: .* is not on the site"),
        ("tasks:", "format: 2\ntasks:", "line 2: .* Upgrade"),
    ],
)
def test_a_fault_in_a_task_file_is_named_with_its_line(tmp_path, old, new, message):
    (path := tmp_path / "tasks.yaml").write_text(FILE.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=f"{re.escape(str(path))}, {message}"):
        read_task_file(path)


@pytest.mark.parametrize(
    ("checks", "answer", "holds"),
    [
        ({"url": ("/orders/*?tab=paid",)}, None, True),
        ({"url": ("/orders/7",)}, None, True),
        ({"url": ("/orders",)}, None, False),
        ({"url": ("/orders/7?tab=open",)}, None, False),
        ({"url": ("/orders/7?sort=up",)}, None, False),
        ({"page": ("11  ITEMS", "Cart")}, None, True),
        ({"page": ("1 items",)}, None, False),
        ({"page": ("typed",)}, None, False),
        ({"not_page": ("Cart",)}, None, False),
        ({"answer": ("1200.5",)}, "1,200.50.", True),
        ({"answer": ("007",)}, "7", False),
        ({"answer": ("Ness", "Holm")}, " holm ", True),
        ({"answer": ("Holm",)}, "Ness or Holm", False),
        ({"answer": ("Holm",), "page": ("Paid",)}, "Holm", False),
    ],
)
def test_checks(checks, answer, holds):
    tree = (Element("text", "Cart: 11 items"), Element("textbox", "Note", 1, "typed"))
    assert Checks(**checks).hold(PageView("/orders/7/?sort=up&tab=paid&sort=down", "", tree), answer) is holds
    assert answer or not Checks(**checks).hold(PageView("/orders/7?tab=paid", "", tree, status=404), None)


@pytest.mark.parametrize(
    "address", ["//[x", "//api.test/paid", "https://api.test/paid", "chrome-error://chromewebdata/"]
)
def test_an_address_cannot_pass_for_one_on_another_origin(address):
    checks = Checks(url=("http://api.test/paid",))
    assert checks.hold(PageView("http://api.test/paid", "", ()), None)
    assert not checks.hold(PageView(address, "", ()), None)


def test_a_solution_picks_the_element_that_suits_its_verb():
    roles = ("searchbox", "button", "checkbox")
    tree = tuple(Element(role, "Search", number) for number, role in enumerate(roles, 1))
    steps = [Step.read(text) for text in ("type[search][tea]", "click[Search]", "check[Search]")]
    assert [str(step.on(PageView("/", "", tree))) for step in steps] == [
        "type[1][tea]",
        "click[2]",
        "check[3]",
    ]
    assert steps[0].on(PageView("/", "", tree[::-1])).number == 1


@pytest.mark.long
@needs_browser
def test_the_example_is_solved_by_its_solutions_also_after_a_detour():
    with make() as env:
        for seed in range(env.unwrapped.num_tasks):
            env.reset(seed=seed)
            env.step("click[1]")
            while not any((result := env.step(env.unwrapped.oracle()))[2:4]):
                pass
            assert result[1] == 1
        env.reset(seed=1)
        # Neither a name that spells out the booking nor a second try is paid.
        echo = ["click[3]", "type[4][Ada Quill to Holm, with a bicycle]", "click[7]"]
        for action in [*echo, "type[4][Ada Quill]", "select[5][Holm]", "check[6]", "click[7]"]:
            observation, reward, terminated, *_ = env.step(action)
            assert (reward, terminated) == (0, False)
        assert "on foot" in observation
        assert env.step("answer[Done]")[1:3] == (0, True)


@needs_browser
def test_the_transcript_in_the_docs_is_real():
    page = (ROOT / "docs" / "web.md").read_text(encoding="utf-8")
    [transcript] = re.findall(r"```\n\$ gym-agents play Browser-v0 .*?\n(.*?)\n```", page, re.DOTALL)
    first, *turns = transcript.split("\n\nagent_0> ")
    with make() as env:
        assert env.reset(seed=0)[0] == first
        for action, observation in (turn.split("\n", 1) for turn in turns):
            assert env.step(action)[0] == observation


@needs_browser
def test_a_running_site_is_reset_before_each_episode(tmp_path, other_server):
    server, rows, hooked = other_server(), ["Left over"], []
    server.replies = {
        "/app/": lambda: (
            200,
            {},
            f"<form method=post action=/add><button>Add</button></form>{len(rows)} rows",
        ),
        "/add": lambda: (rows.append("New") or 303, {"Location": "/app/"}, ""),
        "/wipe": lambda: (rows.clear() or 204, {}, ""),
    }
    text = f"site: {server.origin}/app/\ntasks:\n- {{id: add, goal: Add a row., check: {{page: 1 rows}}}}\n"
    (path := tmp_path / "tasks.yaml").write_text(text)
    with make(path) as env, pytest.raises(InputError, match="task 'add': its checks hold on the start page"):
        env.reset(seed=0)
    path.write_text(f"{text}reset: /wipe")

    def hook(task):
        hooked.append(task)
        with pytest.raises(InputError, match="No page is open"):
            env.unwrapped.screenshot()

    with make(path, reset=hook) as env:
        assert not (env.unwrapped.repeatable or env.unwrapped.forkable or env.unwrapped.has_oracle)
        for _ in range(2):
            assert str(server.server_port) not in env.reset(seed=0)[0]
            assert env.step("click[1]")[1] == 1
        assert hooked == ["add", "add"] and ("POST", "/wipe", '{"task": "add"}') in server.requests
        server.replies["/wipe"] = lambda: (302, {"Location": "/login"}, "")
        with pytest.raises(InfrastructureError, match="status 302"):
            env.reset(seed=0)
    (tmp_path / "hooks.py").write_text("def wipe(task):\n    raise OSError('disk full')\n")
    with (
        make(reset=f"{tmp_path}/hooks.py:wipe") as env,
        pytest.raises(InfrastructureError, match="disk full"),
    ):
        env.reset(seed=0)


@needs_browser
def test_an_episode_gives_screenshots_and_a_trace(tmp_path):
    with make(render_mode="rgb_array", trace=tmp_path) as env:
        env.reset(seed=0)
        before = env.render()
        env.step("click[2]")
        assert before.shape == (768, 1024, 3) and (before != env.render()).any()
        assert env.unwrapped.screenshot().startswith(b"\x89PNG")
        env.step("answer[18:40]")
        with zipfile.ZipFile(tmp_path / "all-0-1.zip") as trace:
            assert b"Skerry" in trace.read("trace.trace") and b"timetable.html" in trace.read("trace.network")
        env.reset(seed=0)
    assert zipfile.is_zipfile(tmp_path / "all-0-2.zip")


@pytest.mark.parametrize(
    ("source", "message"),
    [("def wiped(task): ...", "Did you mean 'wiped'"), ("raise SystemExit(3)", "sys.exit")],
)
def test_a_reset_hook_that_cannot_be_loaded_is_bad_input(tmp_path, source, message):
    (tmp_path / "hooks.py").write_text(source)
    with pytest.raises(InputError, match=message):
        given_hook(f"{tmp_path}/hooks.py:wipe")
