"""A task's pages reach only its origins. Everything here is aimed at the tests' own servers and files."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.tab import Tab
from gym_agents.envs.web.site import HttpResponse
from tests.support.browser import act, go, needs_browser, pages

pytestmark = needs_browser

WAYS_OUT = """<link rel=stylesheet href="OTHER/style"><link rel=preconnect href=OTHER>
<script src="OTHER/script"></script><img src="OTHER/image"><iframe src="OTHER/frame"></iframe><img src=/away>
<a href="OTHER/link">link</a><a href="OTHER/blank" target=_blank>blank</a><a href=/away>redirect</a>
<button onclick="window.open('OTHER/popup')">popup</button>
<form action="OTHER/form" method=post><button>form</button></form>
<button onclick="form = document.forms[0]; form.target = 'new'; form.submit()">new window</button>
<script>
const ended = (thing) => new Promise((end) => { thing.onerror = thing.onmessage = thing.onclose = end; });
const worker = `fetch("OTHER/worker").finally(() => postMessage(1))`;
const tried = Promise.allSettled([
  fetch("OTHER/fetch"), fetch("/away"), ended(new WebSocket("OTHER/socket".replace("http", "ws"))),
  ended(new EventSource("OTHER/events")), ended(new Worker(URL.createObjectURL(new Blob([worker])))),
]);
navigator.sendBeacon("OTHER/beacon");
</script>"""


@pytest.fixture(params=["served", "running"])
def leaky(request, other_server):
    """The page above, on a site that we serve or on a running one, and the server that it aims at."""
    outside = other_server()
    home = WAYS_OUT.replace("OTHER", outside.origin)
    if request.param == "served":
        away = HttpResponse(status=303, location=f"{outside.origin}/redirect")
        return lambda asked: away if asked.path == "/away" else HttpResponse(home), [], outside
    inside = other_server()
    inside.replies = {"/": home, "/away": lambda: (302, {"Location": f"{outside.origin}/redirect"}, "")}
    return None, [inside.origin], outside


def test_nothing_reaches_a_server_outside_the_task_until_it_is_allowed(tab, leaky):
    site, origins, outside = leaky
    tab.open(Opening(site, origins=origins))
    tab.evaluate("tried.then(() => 0)")
    for name in ("link", "blank", "redirect", "popup", "form", "new window"):
        view = act(tab, f"click[{tab.view.find(name=name)[0].number}]")
        assert view.url == "/", name
        assert name == "new window" or view.notes == (f"Blocked: {outside.origin} is outside this task.",), (
            name
        )
    with pytest.raises(InvalidAction, match="outside this task"):
        go(tab, outside.origin)
    assert outside.connections == 0

    tab.open(Opening(site, origins=[*origins, outside.origin]))
    tab.evaluate("tried.then(() => 0)")
    assert act(tab, f"click[{tab.view.find(name='blank')[0].number}]").url == f"{outside.origin}/blank"
    reached = {path.strip("/") for _, path, _ in outside.requests}
    assert reached >= {"style", "script", "image", "frame", "redirect", "fetch", "socket", "events", "worker"}


def test_a_redirect_to_a_secure_site_outside_leaves_the_agent_where_it_was(tab, other_server):
    outside = other_server()
    away = HttpResponse(status=303, location=outside.origin.replace("http", "https"))
    tab.open(
        Opening(lambda request: away if request.path == "/away" else HttpResponse("<a href=/away>Away</a>"))
    )
    view = act(tab, "click[1]")
    assert (view.url, view.notes) == ("/", (f"Blocked: {away.location} is outside this task.",))
    assert outside.connections == 0


def test_files_scripts_downloads_and_service_workers_are_out_of_reach(tab, tmp_path):
    (secret := tmp_path / "secret.html").write_text("Secret")
    (folder := tmp_path / "site").mkdir()
    (folder / "linked.html").symlink_to(secret)
    (folder / ".hidden.html").write_text("Secret")
    (folder / "data.zip").write_bytes(b"PK\x03\x04")
    (folder / "worker.js").write_text("")
    (folder / "index.html").write_text(
        f"<a href={secret.as_uri()}>1</a><a href=index.html download>2</a><a href=data.zip>3</a>"
        f"<a href=mailto:a@site.localhost>4</a><iframe src={secret.as_uri()}></iframe>"
    )
    tab.open(Opening(folder))
    script = "document.write('Secret')"
    for address in (
        secret.as_uri(),
        f"javascript:{script}",
        f" java\nscript:{script}",
        "data:text/html,Secret",
    ):
        with pytest.raises(InvalidAction, match="outside this task"):
            go(tab, address)
    views = [act(tab, f"click[{number}]") for number in (1, 2, 3, 4)]
    assert {view.url for view in views} == {"/"}
    assert views[1].notes == ("Blocked: a download.",)
    registering = "navigator.serviceWorker.register('/worker.js').catch(() => {})"
    assert tab.evaluate(f"{registering}.then(() => navigator.serviceWorker.getRegistrations())") == []
    views += [go(tab, path) for path in ("/linked.html", "/.hidden.html", "/..%2fsecret.html")]
    assert [view.status for view in views[-3:]] == [404] * 3
    assert not any("Secret" in view.text for view in views)


def test_goto_opens_the_origin_that_was_checked_and_keys_leave_no_other_window_open(tab):
    tab.open(Opening(pages(home="<a href=/next>Next</a>", next="Next")))
    # Python drops this character from a host, and Chromium does not.
    assert go(tab, "http://site.local\u1806host/next?a=b\\c#d").url == "/next?a=b\\c#d"
    go(tab, "/")
    windows = []
    tab._visit()._context.on("page", lambda page: windows.append(page))
    act(tab, "press[1][Control+Enter]")
    deadline = time.monotonic() + 60
    while not (windows and windows[0].is_closed()):
        assert time.monotonic() < deadline
        tab.observe()


def test_a_site_answers_only_its_own_episode(tab):
    asked = []
    tab.open(Opening(lambda request: asked.append(request.path) or HttpResponse("Mine")))
    host, port = tab._visit()._gateway._socket.sockets[0].getsockname()
    assert host == "127.0.0.1"
    for target in ("/plain", "http://site.localhost/proxied"):
        with socket.create_connection((host, port)) as connection:
            connection.sendall(f"GET {target} HTTP/1.1\r\nHost: site.localhost\r\n\r\n".encode())
            assert b" 403 " in connection.recv(100)
    with Tab(timeout=60) as other:
        # Even an episode that is allowed to connect to that port gets nothing from it.
        other.open(Opening(pages(home="Other"), origins=[f"http://{host}:{port}"]))
        assert "Mine" not in go(other, f"http://{host}:{port}/other").text
    tab.observe()
    assert set(asked) <= {"/", "/favicon.ico"}


@pytest.mark.long
def test_sixteen_episodes_at_once_share_no_cookies_storage_or_rows(shared_browser):
    home = """<form method=post onsubmit="localStorage[word.value] = sessionStorage[word.value] = 1;
    document.cookie = word.value + '=1'"><input name=word id=word></form><script>
    document.write([document.cookie, ...[localStorage, sessionStorage].map(Object.keys)].join(" "))
    </script>"""

    def site_with_rows():
        rows = []

        def site(request):
            rows.extend(request.fields.values())
            return HttpResponse(f"{home} {' '.join(rows)}")

        return site

    def play(index):
        tabs[index].open(Opening(site_with_rows()))
        act(tabs[index], f"type[1][w{index}]")
        act(tabs[index], "press[Enter]")

    with ExitStack() as stack, ThreadPoolExecutor(16) as threads:
        tabs = [stack.enter_context(Tab(timeout=120)) for _ in range(16)]
        list(threads.map(play, range(16)))
        seen = [go(tab, "/again").elements[-1].name for tab in tabs]
        assert seen == [f"w{index}=1 w{index} w{index} w{index}" for index in range(16)]
        assert "w0" not in tabs[0].open(Opening(site_with_rows())).text
