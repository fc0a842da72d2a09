"""Any environment as SkyRL's `BaseTextEnv`. Our rollout loop plays it, and waits for SkyRL's replies."""

import json
import queue
import threading
from collections.abc import Mapping
from typing import Any

from skyrl_gym.envs.base_text_env import BaseTextEnv

from gym_agents.agents.naming import name_agent
from gym_agents.agents.prompt import Prompt
from gym_agents.agents.protocol import SHOWN, Agent, Reply, View
from gym_agents.core.episode import Episode
from gym_agents.core.errors import InfrastructureError
from gym_agents.models.protocol import Sampling
from gym_agents.rollout.players import learns
from gym_agents.rollout.runner import run_episodes
from gym_agents.trainers.handover import job_from_text
from gym_agents.trainers.skyrl.conversation import Chat, chat_of
from gym_agents.trainers.skyrl.registration import ENV_CLASS


class SkyrlEnv(BaseTextEnv):  # type: ignore[misc]
    """One episode of a dataset row. Seats other than the trained one are played inside `init` and `step`."""

    def __init__(self, env_config: Any = None, *, extras: Mapping[str, Any]) -> None:
        super().__init__()
        row = json.loads(extras[ENV_CLASS])
        self._job = job_from_text(row["job"])
        self._prompt, self._model = Prompt(**row["prompt"]), row["model"]
        [self._seat] = [seat for seat, player in self._job.players.items() if learns(player)]
        self._relay, self._sampling = _Relay(self._prompt), Sampling(max_tokens=row["max_tokens"])
        self._thread = threading.Thread(target=self._play, daemon=True)
        self._paid = 0.0
        self._episode: Episode | None = None

    def init(self, prompt: Chat) -> tuple[Chat, dict[str, Any]]:
        """The row's own `prompt` is a label: the real one needs the environment."""
        self._thread.start()
        view = self._wait()
        if view is None:
            raise InfrastructureError(f"Episode {self._job.id} ended before {self._seat} had a turn.")
        return chat_of(view, self._prompt, self._model), {}

    def step(self, action: str) -> dict[str, Any]:
        if self._episode or not self._thread.is_alive():
            raise RuntimeError("No episode is in play. Call init on a new environment.")
        self.turns += 1
        self._relay.replies.put(action)
        if view := self._wait():
            earned = sum(sum(turn.rewards.values()) for turn in view.history)
            shown = chat_of(view, self._prompt, self._model)[-1:]
        else:
            earned, shown = self._result().reward, []
        reward, self._paid = float(earned - self._paid), earned
        return {"observations": shown, "reward": reward, "done": view is None, "metadata": self.get_metrics()}

    def get_metrics(self) -> dict[str, Any]:
        return {"success": float(self._episode is not None and self._result().success), "turns": self.turns}

    def close(self) -> None:
        if self._thread.is_alive():
            self._relay.replies.put(None)
            self._thread.join()

    def _result(self) -> Any:
        assert self._episode is not None
        return self._episode.seats[self._seat]

    def _wait(self) -> View | None:
        """SkyRL cannot leave an episode out, so a failure is raised, and never passed off as a score."""
        news = self._relay.news.get()
        if isinstance(news, View):
            return news
        if isinstance(news, Exception):
            raise news
        if not news.scored:
            raise InfrastructureError(f"Episode {news.id} failed: {news.error}")
        self._episode = news
        return None

    def _agent(self, player: str) -> Agent:
        return self._relay if learns(player) else name_agent(player, self._sampling, device="cpu").build()

    def _play(self) -> None:
        try:
            agents = {player: self._agent(player) for player in set(self._job.players.values())}
            self._relay.news.put(run_episodes([self._job], agents, concurrency=1)[0])
        except Exception as error:
            self._relay.news.put(error)


class _Relay:
    """The agent in the trained seat."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        self.news: queue.SimpleQueue[View | Episode | Exception] = queue.SimpleQueue()
        self.replies: queue.SimpleQueue[str | None] = queue.SimpleQueue()

    async def act(self, view: View) -> Reply:
        self.news.put(view)
        # The event loop is this episode's alone, so it may block.
        text = self.replies.get()
        if text is None:
            raise InfrastructureError("SkyRL closed the episode.")
        return Reply(text, extras={SHOWN: self._prompt.word(view)})

    async def close(self) -> None:
        """There is nothing to release."""
