"""What the local trainer asks of a curriculum, or of anything else that changes a step's jobs."""

from typing import TYPE_CHECKING, Any, Protocol

from gym_agents.core.episode import Episode
from gym_agents.rollout.job import Job, Play

if TYPE_CHECKING:
    from gym_agents.trainers.schedule import Step


class Coach(Protocol):
    """Lasts for a stage. It saves nothing: a resumed run takes a new one through the logged steps again."""

    def assign(self, step: "Step", jobs: list[Job], play: Play) -> list[Job]:
        """Give the first job of each group. `play` plays further jobs, which are not trained on."""

    def review(self, step: "Step", episodes: list[Episode], play: Play) -> dict[str, Any]:
        """Take in the step's first attempts, and give figures for its line of metrics."""
