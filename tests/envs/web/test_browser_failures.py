"""Pages, sites and browsers that fail, and what is left afterwards."""

import subprocess
import sys
import textwrap
import threading
import time

import pytest

from benchmarks.browser_usage import running
from gym_agents.core.errors import InfrastructureError
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.tab import Tab
from tests.support.browser import act, go, needs_browser, pages, skip_without_browser
from tests.support.commands import ROOT

TIMEOUT = 3

# Each script has a process and a browser of its own, so it may kill that browser, and count what is left.
PRELUDE = """
import asyncio, os, random, signal, threading, time
import gymnasium, pytest
import gym_agents
from benchmarks.browser_usage import family, running
from gym_agents.core.errors import InfrastructureError

def make():
    return gym_agents.make("Browser-v0", tasks="envs/browser/tasks.yaml", timeout=60)

def started_by_me():
    return family(os.getpid())[1:]
"""


def run(script):
    skip_without_browser()
    if sys.platform != "linux":
        pytest.skip("this reads /proc")
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)


def wait_until_gone(pids):
    deadline = time.monotonic() + 60
    while running(pids) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(pids) > 3 and not running(pids)


@pytest.mark.long
def test_a_killed_browser_fails_the_open_episodes_and_the_next_reset_works():
    child = run("""
        envs = [make() for _ in range(4)]
        first = [env.reset(seed=0)[0] for env in envs][0]
        for victims in (slice(1, None), slice(0, 1)):  # The browser, and then Playwright's driver
            for pid in started_by_me()[victims]:
                os.kill(pid, signal.SIGKILL)
            for env, action in zip(envs, ["click[1]", "answer[18:40]", "nonsense"]):
                with pytest.raises(InfrastructureError):
                    env.step(action)
            assert [env.reset(seed=0)[0] for env in envs] == [first] * 4
        assert envs[0].step("answer[18:40]")[1] == 1
        pids = started_by_me()
        for env in envs[1:]:
            env.close()
        assert envs[0].reset(seed=0)[0] == first
        pids += started_by_me()
        envs[0].close()
        assert not running(pids) and threading.active_count() == 1
        envs[0].close()
    """)
    assert (child.returncode, child.stderr) == (0, "")


@pytest.mark.long
@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), signal.SIGKILL)"])
def test_the_browser_does_not_outlive_a_process_that_never_closed_it(ending):
    child = run(f"""
        env = make()
        env.reset(seed=0)
        print(*started_by_me(), flush=True)
        {ending}
    """)
    wait_until_gone([int(pid) for pid in child.stdout.split()])
    assert child.stderr == ""


@pytest.mark.long
def test_it_works_in_an_event_loop_and_in_vector_environments():
    child = run("""
        async def in_a_loop():
            return env.reset(seed=0)[0]

        env = make()
        state = random.getstate()
        first = asyncio.run(in_a_loop())
        assert random.getstate() == state, "starting the browser drew from the global generator"
        own = started_by_me()
        # The workers are forked while this process has a browser, which must still close before they do.
        vectors = [gymnasium.vector.AsyncVectorEnv([make] * 2, context="fork")]
        assert vectors[0].reset(seed=[0, 0])[0] == (first, first)
        assert env.step("click[2]")[4]["valid"]
        env.close()
        assert not running(own)
        vectors.append(gymnasium.vector.SyncVectorEnv([make] * 2))
        vectors[1].reset(seed=[0, 0])
        pids = started_by_me()
        for vector in vectors:
            assert list(vector.step(("answer[18:40]", "answer[noon]"))[1]) == [1, 0]
            vector.close()
        assert not running(pids)
    """)
    assert child.returncode == 0, child.stderr


@needs_browser
def test_dialogs_are_accepted_and_reported(tab):
    home = """<button onclick="alert('Hi'); this.append(confirm('Sure?'), prompt('Name', 'Bo'))">Ask</button>
    <a href=/next>Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>"""
    tab.open(Opening(pages(home=home, next="Next")))
    view = act(tab, "click[1]")
    assert view.notes == tuple(
        f'A dialog said "{text}", and was accepted.' for text in ("Hi", "Sure?", "Name")
    )
    assert view.find("button")[0].name == "AsktrueBo"
    assert act(tab, "click[2]").url == "/next"


@pytest.mark.long
@needs_browser
@pytest.mark.parametrize(
    "script", ["for (;;);", "for (;;) alert(1)", "setInterval(() => { for (;;); }); for (;;);"]
)
def test_a_page_that_hangs_costs_one_bounded_step(script):
    with Tab(timeout=60) as tab:
        tab.open(Opening(pages(home=f'<button onclick="{script}">Hang</button>', next="Next")))
        tab._visit()._timeout = TIMEOUT
        started = time.monotonic()
        assert "stopped responding" in act(tab, "click[1]").text
        assert time.monotonic() - started < TIMEOUT + 30
        tab._visit()._timeout = 60
        assert '"Next"' in go(tab, "/next").text


@needs_browser
def test_a_page_that_moves_on_during_a_wait_or_a_scroll_is_followed(tab):
    home = """<p style=height:9000px>Soon<script>onscroll = () => location = "/next"</script>"""
    for action in ("wait", "scroll[down]"):
        tab.open(Opening(pages(home=home, next="Next")))
        # The page leaves just as the wait begins.
        tab.evaluate("gymAgents.wait = () => new Promise(() => location = '/next'); 0")
        assert act(tab, action).url == "/next"


@pytest.mark.long
@needs_browser
def test_a_load_that_shows_nothing_leaves_the_page_and_its_status_as_they_were(tab, other_server):
    server, release = other_server(), threading.Event()
    server.replies = {
        "/loading": lambda: (404, {}, "Missing <img src=/slow>"),
        "/slow": lambda: release.wait() and (200, {}, ""),
        "/empty": lambda: (204, {}, ""),
    }
    tab.open(Opening(origins=[server.origin]))
    # The image holds the page in its load, so no event says that the next load has stopped.
    tab.evaluate("location = '/loading'; 0")
    while ("GET", "/slow", "") not in server.requests:
        tab.require_alive()
    tab._visit()._timeout = 3 * TIMEOUT
    view = go(tab, "/empty")
    release.set()
    assert (view.url, view.status) == ("/loading", 404)


@pytest.mark.long
@needs_browser
def test_a_site_that_is_down_is_an_infrastructure_error(tab, other_server):
    server, release = other_server(), threading.Event()
    server.replies = {
        "/": "<a href=/slow>Slow</a>",
        "/slow": lambda: release.wait() and (200, {}, ""),
        "/gateway": lambda: (502, {}, "Bad gateway"),
        "/bug": lambda: (500, {}, "Oops"),
    }
    opening = Opening(origins=[server.origin])
    tab.open(opening)
    assert go(tab, "/bug").status == 500
    with pytest.raises(InfrastructureError, match="status 502"):
        go(tab, "/gateway")
    tab.open(opening)
    tab._visit()._timeout = TIMEOUT
    with pytest.raises(InfrastructureError, match="did not answer"):
        act(tab, "click[1]")
    release.set()
    tab.open(opening)
    server.stop()
    for attempt in (lambda: act(tab, "click[1]"), lambda: tab.open(opening)):
        with pytest.raises(InfrastructureError, match="The site is down"):
            attempt()
    with pytest.raises(InfrastructureError, match="ZeroDivisionError"):
        tab.open(Opening(lambda request: 1 / 0))
    assert '"Up"' in tab.open(Opening(pages(home="Up"))).text
