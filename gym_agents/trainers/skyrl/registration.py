"""The name by which SkyRL finds our environment."""

from gym_agents.core.errors import require_extra

ENV_CLASS = "gym_agents"
"""The id that the environment is registered under, and the column that holds its task."""


def register_skyrl_env() -> None:
    """Make the environment of a dataset's rows known to `skyrl_gym.make` in this process."""
    require_extra("skyrl", "skyrl_gym", "transformers")
    import skyrl_gym
    from skyrl_gym.envs.registration import registry

    if ENV_CLASS not in registry:
        skyrl_gym.register(ENV_CLASS, "gym_agents.trainers.skyrl.env:SkyrlEnv")
