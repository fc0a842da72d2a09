"""What only the Docker back end has: images."""

import io
import os
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.sandbox import Blueprint, Limits, Result, open_sandbox

PROJECT = b"""
FROM gym-agents-sandbox
USER root
RUN mkdir /testbed /bare && cd /testbed && echo old > file && head -c 3M /dev/urandom > .large \\
    && git init --quiet && chmod 600 file && ln -s /usr/bin/bash /bare/bash
ENV FROM_IMAGE=yes
ENTRYPOINT ["false"]
"""


@pytest.fixture(scope="module")
def build(engine):
    """The images are left to the engine's cache, since another worker may be using the same one."""

    def build(recipe):
        settings = {"network_mode": "none", "rm": True, "use_config_proxy": False}
        return engine.images.build(fileobj=io.BytesIO(recipe), **settings)[0].id

    return build


@pytest.fixture
def no_container_is_left(engine):
    def ours():
        found = engine.api.containers(all=True, filters={"label": f"gym-agents.owner={os.getpid()}"})
        return {container["Id"] for container in found}

    before = ours()
    yield
    assert ours() <= before


def test_the_work_tree_starts_as_a_writable_copy_of_the_images(build):
    blueprint = Blueprint(image=build(PROJECT), workdir="/testbed")
    for _ in range(2):
        with closing(open_sandbox("docker", blueprint)) as sandbox:
            result = sandbox.run("cat file; echo new > file; git status --short; echo $FROM_IMAGE")
        assert result == Result("old\n?? .large\n?? file\nyes\n", 0)


@pytest.mark.parametrize("disk_mb", [1, 2])
def test_a_tree_that_does_not_fit_names_the_limit(build, no_container_is_left, disk_mb):
    blueprint = Blueprint(image=build(PROJECT), workdir="/testbed", limits=Limits(disk_mb=disk_mb))
    with pytest.raises(InputError, match="Raise disk_mb"):
        open_sandbox("docker", blueprint)


def test_an_image_without_python_fails_clearly(build, no_container_is_left):
    with pytest.raises(InfrastructureError, match=r"python3.*not found"):
        open_sandbox("docker", Blueprint(image=build(PROJECT + b"ENV PATH=/bare\n")))


def test_an_image_is_pulled_only_when_asked_for(engine):
    requests = []

    class EmptyRegistry(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

        def parse_request(self):
            # The engine tries TLS first, and falls back once that is refused.
            return self.raw_requestline[:1].isalpha() and super().parse_request()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), EmptyRegistry) as registry:
        threading.Thread(target=registry.serve_forever, args=(0.02,)).start()
        try:
            image = f"127.0.0.1:{registry.server_port}/missing:1"
            with pytest.raises(InputError, match=f"docker pull {image}"):
                open_sandbox("docker", Blueprint(image=image))
            assert requests == []
            with pytest.raises(InfrastructureError, match=image):
                open_sandbox("docker", Blueprint(image=image, pull=True))
            assert "/v2/missing/manifests/1" in requests
        finally:
            registry.shutdown()
