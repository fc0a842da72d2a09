"""SkyRL's own entry point, with our environment registered: `python -m THIS settings.json`."""

import json
import sys
from pathlib import Path
from typing import Any

from skyrl.train.config import SkyRLTrainConfig

from gym_agents.core.errors import InputError
from gym_agents.trainers.skyrl.registration import register_skyrl_env


def config_of(settings: dict[str, Any]) -> Any:
    try:
        return SkyRLTrainConfig.from_cli_overrides(settings)
    except (ValueError, TypeError, AssertionError) as error:
        raise InputError(f"SkyRL refuses its settings: {error}") from None


def main(path: Path) -> None:
    import ray
    from skyrl.train.entrypoints.main_base import BasePPOExp
    from skyrl.train.utils.utils import initialize_ray, validate_cfg

    def train(config: Any) -> None:
        # Episodes are played in this Ray task, which has a registry of its own.
        register_skyrl_env()
        BasePPOExp(config).run()

    config = config_of(json.loads(path.read_text("utf-8")))
    validate_cfg(config)
    initialize_ray(config)
    ray.get(ray.remote(num_cpus=1)(train).remote(config))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
