"""`trainer: skyrl`: writes SkyRL's dataset and settings, and launches it."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from gym_agents.agents.prompt import save_prompt
from gym_agents.core.errors import InfrastructureError, InputError, is_installed, require_extra
from gym_agents.core.files import write_json
from gym_agents.core.outputs import claim_folder
from gym_agents.rollout.run_folder import MANIFEST, RUN_FORMAT, leftovers_of
from gym_agents.trainers.handover import DRY_RUN, make_folder, model_source, template_of, write_parquet
from gym_agents.trainers.protocol import Assignment
from gym_agents.trainers.skyrl.config import require_honoured, settings_of
from gym_agents.trainers.skyrl.rows import rows_of

LAUNCH = (sys.executable, "-m", "gym_agents.trainers.skyrl.launch")


class SkyrlTrainer:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._schedule = assignment, assignment.schedule
        self._name, self._stage = require_honoured(self._schedule)
        require_extra("skyrl", "skyrl_gym", "transformers")
        self._model = model_source(self._schedule.recipe)
        self._rows, self._length = rows_of(self._schedule, self._model), _context_length(self._model)
        if self._length <= self._schedule.recipe.max_tokens:
            raise InputError(f"max_tokens leaves no room for a prompt in the model's {self._length} tokens.")
        self._tokenizer = template_of(self._schedule.recipe, self._model).tokenizer

    def dry_run(self) -> list[Path]:
        folder = self._assignment.folder.resolve() / DRY_RUN
        return self._write(folder, self._checked_settings(folder))

    def run(self, *, progress: bool) -> list[dict[str, Any]]:
        """SkyRL shows and logs its own figures. An episode that fails stops it, so no step has errors."""
        folder, steps = self._assignment.folder.resolve(), self._stage.steps
        if not is_installed("skyrl"):
            raise InputError("This needs skyrl and a GPU. Run: pip install -r trainers/gpu/skyrl.txt")
        settings = self._checked_settings(folder / "skyrl")
        with claim_folder(folder, MANIFEST, RUN_FORMAT, self._assignment.settings, leftovers_of):
            checkpoint = folder / "checkpoints" / self._name
            exported = folder / "skyrl" / "exports" / f"global_step_{steps}" / "policy"
            if not checkpoint.exists():
                _, path = self._write(folder / "skyrl", settings)
                code = 0 if exported.exists() else subprocess.run([*LAUNCH, path], check=False).returncode
                if code or not exported.exists():
                    raise InfrastructureError(
                        f"SkyRL stopped with status {code} before saving the model. Run again to resume."
                    )
                save_prompt(exported, self._schedule.recipe.prompt)
                self._tokenizer.save_pretrained(exported)
                checkpoint.parent.mkdir(exist_ok=True)
                exported.rename(checkpoint)
        return [{"step": number, "stage": self._name, "errors": 0} for number in range(1, steps + 1)]

    def _checked_settings(self, folder: Path) -> dict[str, Any]:
        """Start a task of each environment, and have SkyRL read its settings if it is installed."""
        from gym_agents.trainers.skyrl.env import SkyrlEnv

        settings = settings_of(self._schedule, self._stage, self._model, self._length, folder)
        for row in {row["data_source"]: row for row in self._rows}.values():
            with closing(SkyrlEnv(extras=row)) as env:
                env.init(row["prompt"])
        if is_installed("skyrl"):
            from gym_agents.trainers.skyrl.launch import config_of

            config_of(settings)
        return settings

    def _write(self, folder: Path, settings: dict[str, Any]) -> list[Path]:
        make_folder(folder)
        write_parquet(folder / "tasks.parquet", self._rows)
        write_json(folder / "settings.json", settings)
        return [folder / "tasks.parquet", folder / "settings.json"]


def _context_length(model: str) -> int:
    import transformers

    from gym_agents.models.files import explained

    with explained(model):
        config = transformers.AutoConfig.from_pretrained(model).get_text_config()
    return int(getattr(config, "max_position_embeddings", 1 << 15))
