"""The peer's side of `serve_speed.py`: one of our environments behind openenv's own server.

It runs in the peer's environment, as `openenv_server.py ENV CONNECTIONS default|tuned`, and prints its URL.
"""

import socket
import sys
from typing import Any

import uvicorn
from openenv.core import env_server  # type: ignore[import-not-found]

import gym_agents


class TextAction(env_server.Action):  # type: ignore[misc]
    action: str


class TextObservation(env_server.Observation):  # type: ignore[misc]
    """`info` is a field of its own, since the peer would send `metadata` twice."""

    text: str
    info: dict[str, Any]
    truncated: bool = False


class Default(env_server.Environment):  # type: ignore[misc]
    """The usual form. The peer calls it on a thread."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self) -> None:
        super().__init__()
        self._env = gym_agents.make(sys.argv[1])

    def reset(self, seed: int | None = None, **_: Any) -> TextObservation:
        text, info = self._env.reset(seed=seed)
        return TextObservation(text=text, info=info)

    def step(self, action: TextAction, **_: Any) -> TextObservation:
        text, reward, terminated, truncated, info = self._env.step(action.action)
        done = terminated or truncated
        return TextObservation(text=text, info=info, reward=reward, done=done, truncated=truncated)

    @property
    def state(self) -> Any:
        return env_server.State(step_count=self._env.turn)

    def close(self) -> None:
        self._env.close()


class Tuned(Default):
    """The peer's fastest form: it awaits these in its event loop, with no thread."""

    async def reset_async(self, seed: int | None = None, **_: Any) -> TextObservation:
        return self.reset(seed)

    async def step_async(self, action: TextAction, **_: Any) -> TextObservation:
        return self.step(action)


def main() -> None:
    connections, is_tuned = int(sys.argv[2]), sys.argv[3] == "tuned"
    kind = Tuned if is_tuned else Default
    app = env_server.create_app(kind, TextAction, TextObservation, max_concurrent_envs=connections)
    # With the protocol named, asyncio turns off Nagle's algorithm, as on a socket that uvicorn makes.
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen(2048)
        print(f"Serving at http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        settings = uvicorn.Config(app, log_level="critical", ws_per_message_deflate=not is_tuned)
        uvicorn.Server(settings).run([listener])


if __name__ == "__main__":
    main()
