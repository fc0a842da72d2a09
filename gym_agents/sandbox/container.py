"""The Docker back end: a container whose first process is the supervisor, reached by one attached socket."""

import os
import socket
import struct
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from docker.api.client import APIClient
from docker.client import DockerClient
from docker.errors import APIError, DockerException, NotFound

from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.sandbox.layout import HOST_NAME, MEGABYTE, NOBODY, SHARED_MEMORY_MB, binds
from gym_agents.sandbox.protocol import Blueprint
from gym_agents.sandbox.supervised import START, Supervised

DEFAULT_IMAGE = "gym-agents-sandbox"
ENGINE_VARIABLE = "GYM_AGENTS_DOCKER_HOST"
LABEL = "gym-agents.owner"
"""Its value is the id of the process that made the container."""

_FRAME = struct.Struct("!BxxxI")
_STANDARD_ERROR = 2
_SUPERVISOR_MB = 64
_ENGINE_SECONDS = 120


def require_engine() -> None:
    try:
        with closing(_connect()) as engine:
            system = engine.version().get("Os")
    except (DockerException, OSError) as error:
        raise InputError(
            f"No Docker engine answers at {os.environ.get(ENGINE_VARIABLE) or 'its usual address'}. Install "
            f"and start one (on Debian or Ubuntu: sudo apt install docker.io), or set {ENGINE_VARIABLE}. "
            f"The cause: {error}"
        ) from error
    if system != "linux":
        raise InputError("The Docker sandbox needs an engine that runs Linux containers.")


def open_container(blueprint: Blueprint) -> Supervised:
    image = blueprint.image or DEFAULT_IMAGE
    with _engine_faults(image), ExitStack() as undo:
        engine = undo.enter_context(closing(_connect()))
        _require_image(engine, image, pull=blueprint.pull)
        settings = _settings(image, blueprint)
        container = engine.create_container_from_config(settings)["Id"]  # type: ignore[no-untyped-call]
        undo.callback(_remove, engine, container)
        held = _held_by_image(engine, container, blueprint)
        link = _Link(engine, container)
        undo.callback(link.hang_up)
        engine.start(container)
        undo.pop_all()
    # The container's control group counts processes. A limit by user would count those of other containers.
    sandbox = Supervised(link, blueprint, limit_processes=False)
    try:
        if held:
            sandbox.restore(held)
    except OSError as error:
        sandbox.close()
        raise InputError(f"{_too_large(blueprint)} ({error.strerror})") from error
    return sandbox


def _connect() -> APIClient:
    if address := os.environ.get(ENGINE_VARIABLE):
        return APIClient(address, timeout=_ENGINE_SECONDS)
    return DockerClient.from_env(timeout=_ENGINE_SECONDS).api


@contextmanager
def _engine_faults(image: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        cause = error.explanation if isinstance(error, APIError) else error
        raise InfrastructureError(f"Docker could not start a sandbox from {image}: {cause}") from error


def _require_image(engine: APIClient, image: str, *, pull: bool) -> None:
    with suppress(NotFound):
        engine.inspect_image(image)  # type: ignore[no-untyped-call]
        return
    if image == DEFAULT_IMAGE:
        raise InputError(
            f"The engine has no image {image}. In the gym-agents checkout, run: "
            f"docker build --file docker/sandbox.Dockerfile --tag {image} docker"
        )
    if not pull:
        raise InputError(f"The engine has no image {image}. Fetch it with: docker pull {image}")
    for report in engine.pull(image, stream=True, decode=True):
        if "error" in report:
            raise DockerException(report["error"])


def _settings(image: str, blueprint: Blueprint) -> dict[str, Any]:
    """The engine's own form. The SDK's wrappers would add the host's proxy variables."""
    limits = blueprint.limits
    scratch = f"rw,exec,nosuid,nodev,size={limits.disk_mb}m,uid={NOBODY},gid={NOBODY},mode=755"
    # The supervisor holds processes to their share. Also charged here are the work tree, /tmp, the kernel's
    # records of their files, and a snapshot of up to twice the disk.
    memory = (limits.memory_mb + 5 * limits.disk_mb + SHARED_MEMORY_MB + _SUPERVISOR_MB) * MEGABYTE
    # Docker would leave what is mounted below a folder writable, so it is not shown.
    read_only = {"Type": "bind", "ReadOnly": True, "BindOptions": {"NonRecursive": True}}
    return {
        "Image": image,
        "Entrypoint": START,
        "Cmd": [],
        "User": f"{NOBODY}:{NOBODY}",
        "Hostname": HOST_NAME,
        "WorkingDir": "/",
        "Labels": {LABEL: str(os.getpid())},
        "Healthcheck": {"Test": ["NONE"]},
        # When our socket closes, however we die, the supervisor's input ends and the container is removed.
        "OpenStdin": True,
        "StdinOnce": True,
        "HostConfig": {
            "AutoRemove": True,
            "Init": False,
            "NetworkMode": "none",
            "IpcMode": "private",
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges"],
            "LogConfig": {"Type": "none"},
            "Memory": memory,
            "MemorySwap": memory,
            "PidsLimit": limits.processes,
            "ShmSize": SHARED_MEMORY_MB * MEGABYTE,
            "Tmpfs": {"/tmp": scratch, blueprint.workdir: scratch},
            "Mounts": [
                {**read_only, "Source": str(source), "Target": place}
                for place, source in binds(blueprint).items()
            ],
        },
    }


def _held_by_image(engine: APIClient, container: str, blueprint: Blueprint) -> bytes:
    """Fetch what the image holds at the work tree, before the container starts and a tmpfs hides it."""
    try:
        chunks, _ = engine.get_archive(container, f"{blueprint.workdir}/.")
    except NotFound:
        return b""
    archive, room = bytearray(), 2 * blueprint.limits.disk_mb * MEGABYTE
    # Read to the end in any case, since the engine keeps the container locked until then.
    for chunk in chunks:
        archive += chunk if len(archive) <= room else b""
    if len(archive) > room:
        raise InputError(_too_large(blueprint))
    return bytes(archive)


def _too_large(blueprint: Blueprint) -> str:
    return (
        f"What the image holds at {blueprint.workdir} could not be copied to a work tree of "
        f"{blueprint.limits.disk_mb} MB. Raise disk_mb."
    )


def _remove(engine: APIClient, container: str) -> None:
    """An engine that is down has no running container either, so its errors are no concern here."""
    with suppress(DockerException, OSError):
        try:
            engine.remove_container(container, v=True, force=True)
        except NotFound:
            pass
        except APIError:
            # The engine has begun to remove it already.
            engine.wait(container, timeout=_ENGINE_SECONDS, condition="removed")


class _Link:
    """The attached socket. The engine frames what comes back, to tell output from errors."""

    def __init__(self, engine: APIClient, container: str) -> None:
        self._engine, self._container = engine, container
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        self._attached: Any = engine.attach_socket(container, params=streams)
        # The SDK wraps a plain socket in a file that only reads.
        self._socket: socket.socket = getattr(self._attached, "_sock", self._attached)
        self._complaints = b""

    def send(self, content: bytes, seconds: float) -> None:
        self._socket.settimeout(seconds)
        self._socket.sendall(content)

    def receive(self, seconds: float) -> bytes:
        self._socket.settimeout(seconds)
        while header := self._exactly(_FRAME.size):
            stream, size = _FRAME.unpack(header)
            content = self._exactly(size)
            if stream == _STANDARD_ERROR:
                self._complaints = (self._complaints + content)[-4096:]
            elif content:
                return content
        return b""

    def end(self) -> str:
        self.hang_up()
        try:
            self._engine.wait(self._container, timeout=10, condition="removed")
        except (DockerException, OSError):
            _remove(self._engine, self._container)
        self._engine.close()
        return self._complaints.decode(errors="replace").strip()

    def hang_up(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        if response := getattr(self._attached, "_response", None):
            response.close()
        self._socket.close()

    def _exactly(self, size: int) -> bytes:
        content = b""
        while len(content) < size:
            chunk = self._socket.recv(size - len(content))
            if not chunk:
                return b""
            content += chunk
        return content
