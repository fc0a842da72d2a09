"""`trainer: verl`: writes what verl is given, and runs it."""

from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import yaml

from gym_agents.core.errors import InputError
from gym_agents.core.files import write_text
from gym_agents.rollout.players import policy_of
from gym_agents.rollout.run_folder import open_run
from gym_agents.trainers.handover import DRY_RUN, last_stage, make_folder, template_of
from gym_agents.trainers.protocol import Assignment
from gym_agents.trainers.recipe import recipe_yaml
from gym_agents.trainers.verl import settings as names
from gym_agents.trainers.verl.checkpoints import export, forget_episodes_after, last_saved, shards_of
from gym_agents.trainers.verl.dataset import write_dataset
from gym_agents.trainers.verl.model import outside_agent
from gym_agents.trainers.verl.refusals import require_honoured
from gym_agents.trainers.verl.settings import literal, settings_of
from gym_agents.trainers.watch.held_out import forget_after
from gym_agents.trainers.watch.monitor import Monitor

VERSION = "0.9.1"
_INSTALL = "docs/verl.md says how to install it, from trainers/gpu/verl.txt."


class VerlTrainer:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._folder = assignment, assignment.folder.resolve()
        self._recipe = recipe = assignment.schedule.recipe
        require_honoured(assignment.schedule)
        self._name, self._stage = last_stage(recipe)
        for player in assignment.schedule.players(self._name):
            if policy_of(player) is None:
                outside_agent(player, recipe)
        is_folder = recipe.model.startswith((".", "/")) or Path(recipe.model).is_dir()
        if is_folder and not Path(recipe.model, "config.json").exists():
            raise InputError(f"There is no model in {recipe.model}.")

    def dry_run(self) -> list[Path]:
        given = self._folder / DRY_RUN
        settings = settings_of(self._recipe, given)
        if _has_verl():
            from gym_agents.trainers.verl.config import config_of

            config_of(settings)
        return self._write(given, settings)

    def run(self, *, progress: bool) -> list[dict[str, Any]]:
        folder, steps = self._folder, self._stage.steps
        settings = settings_of(self._recipe, folder / "verl")
        if not _has_verl():
            raise InputError(f"Training needs verl {VERSION} and a GPU. {_INSTALL}")
        template_of(self._recipe, self._recipe.model)
        from gym_agents.trainers.verl import hooks, launch
        from gym_agents.trainers.verl.config import config_of

        # These checks come before the folder is claimed, so that the recipe can still be corrected.
        model = config_of(settings).actor_rollout_ref.model.path
        with open_run(folder, self._assignment.settings, retry_errors=False) as log:
            if saved := last_saved(folder):
                settings["trainer.resume_mode"] = "resume_path"
                settings["trainer.resume_from_path"] = literal(shards_of(folder, saved))
                settings["trainer.val_before_train"] = False
            forget_after(folder, saved)
            forget_episodes_after(folder, saved)
            with Monitor(folder, self._assignment.settings, steps, saved, enabled=progress) as monitor:
                if saved < steps:
                    self._write(folder / "verl", settings)
                    rows = settings.get(names.ROWS_PER_UPDATE)
                    launch.fit(hooks.HookedTrainer(config_of(settings), self._assignment, log, monitor, rows))
                if not (checkpoint := folder / "checkpoints" / self._name).exists():
                    export(shards_of(folder, steps), checkpoint, self._recipe, model)
        return monitor.rows

    def _write(self, given: Path, settings: dict[str, Any]) -> list[Path]:
        loop = {
            "name": names.AGENT,
            "_target_": "gym_agents.trainers.verl.agent_loop.GroupLoop",
            "recipe": literal(given / names.RECIPE),
            "directory": literal(Path.cwd()),
        }
        texts = {
            names.SETTINGS: yaml.safe_dump(settings),
            names.LOOP: yaml.safe_dump([loop]),
            names.RECIPE: recipe_yaml(self._recipe),
        }
        make_folder(given)
        for name, text in texts.items():
            write_text(given / name, text)
        write_dataset(given / names.DATASET, self._assignment.schedule)
        return [given / name for name in (*texts, names.DATASET)]


def _has_verl() -> bool:
    """The hooks override verl's private methods, so no other release will do."""
    try:
        found = version("verl")
    except PackageNotFoundError:
        return False
    if found != VERSION:
        raise InputError(f"This needs verl {VERSION}, not {found}. {_INSTALL}")
    return True
