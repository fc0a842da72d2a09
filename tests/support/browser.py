"""What tests in the real browser share."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gym_agents.core.errors import InputError
from gym_agents.envs.web.browser.actions import Action, parse_action
from gym_agents.envs.web.browser.finding import require_browser
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.tab import Tab
from gym_agents.envs.web.site import HttpResponse


def skip_without_browser():
    try:
        require_browser()
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="module")
def shared_browser():
    """Skips where there is no browser. Otherwise it holds one open, so that a module starts it only once."""
    skip_without_browser()
    with Tab() as holder:
        holder.open(Opening(lambda request: HttpResponse()))
        yield


needs_browser = pytest.mark.usefixtures("shared_browser")
"""Mark a test or a module with this. Outside tests/envs/web, import `shared_browser` too."""


def pages(**bodies):
    """A site of fixed pages. `home` is at `/`, and any other at its name."""

    def site(request):
        body = bodies.get(request.path.strip("/") or "home")
        return HttpResponse("Not found", 404) if body is None else HttpResponse(f"<!doctype html>{body}")

    return site


def act(tab, action):
    return tab.perform(parse_action(action))


def go(tab, address):
    return tab.perform(Action("goto", text=address))


class OtherServer(ThreadingHTTPServer):
    """A loopback server of the test's own. It records every connection, and answers from `replies`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.connections = 0
        self.requests = []
        self.replies = {}
        """By path: a body, or a function that gives a status, headers and a body."""
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def handle_error(self, request, address):
        """A browser may hang up at any time."""

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.requests.append((self.command, self.path, sent))
        reply = self.server.replies.get(self.path.partition("?")[0], "Other")
        status, headers, body = reply() if callable(reply) else (200, {}, reply)
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
