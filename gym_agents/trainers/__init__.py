"""Training. It exports what a user's own estimator or reward term is made of, none of which needs torch."""

from typing import TYPE_CHECKING

from gym_agents.core.exports import lazy_exports

if TYPE_CHECKING:
    from gym_agents.trainers.advantages.normalising import standardise
    from gym_agents.trainers.advantages.trajectories import Estimate, Trajectory, by_turn, peers_of
    from gym_agents.trainers.rewards.term import Attempt
    from gym_agents.trainers.skyrl.registration import register_skyrl_env

__all__ = ["Attempt", "Estimate", "Trajectory", "by_turn", "peers_of", "register_skyrl_env", "standardise"]

__getattr__ = lazy_exports(
    __name__,
    {
        "Attempt": "rewards.term",
        "Estimate": "advantages.trajectories",
        "Trajectory": "advantages.trajectories",
        "by_turn": "advantages.trajectories",
        "peers_of": "advantages.trajectories",
        "register_skyrl_env": "skyrl.registration",
        "standardise": "advantages.normalising",
    },
)
