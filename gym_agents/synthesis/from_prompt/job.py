"""`synth from-prompt` as a function."""

import os
from dataclasses import asdict
from pathlib import Path

from gym_agents.core.errors import InputError, require_count
from gym_agents.core.outputs import claim_folder
from gym_agents.models.naming import NamedModel, name_model
from gym_agents.models.protocol import Model, Request, Sampling
from gym_agents.synthesis.from_prompt.conversation import converse, storable
from gym_agents.synthesis.from_prompt.draft import MOST_TASKS
from gym_agents.synthesis.from_prompt.exchange import EXCHANGE, read_tries
from gym_agents.synthesis.from_prompt.wording import first_messages
from gym_agents.synthesis.report import MANIFEST, SynthReport
from gym_agents.worlds.folder import has_world, load_world, save_world
from gym_agents.worlds.spec import WORLD_FORMAT


def synth_from_prompt(
    text: str,
    agent: str | Model,
    out: str | os.PathLike[str],
    *,
    tasks: int = 10,
    tries: int = 5,
    seed: int = 0,
    temperature: float | None = None,
    max_tokens: int = 8000,
    base_url: str | None = None,
    device: str = "auto",
    progress: bool = False,
) -> SynthReport:
    """Have a model propose the world that `text` describes, and write it with the tasks that pass the gate.

    The model is told the faults of each reply, up to `tries` times. If no reply is faultless, the one with
    the most proved tasks is kept. The same call with the same `out` resumes, and may give more `tries`.
    """
    require_count("tries", tries)
    require_count("tasks", tasks)
    if tasks > MOST_TASKS:
        raise InputError(f"One reply holds at most {MOST_TASKS} tasks, not {tasks}.")
    text = storable(text).strip()
    if not text:
        raise InputError('Describe the world, as in "a veterinary clinic that books appointments".')
    folder, sampling, model = Path(out), Sampling(temperature, max_tokens), _named(agent, base_url, device)
    settings = {"kind": "from-prompt", "text": text, "model": model.settings, "tasks": tasks, "seed": seed}
    first = Request(first_messages(text, tasks), sampling=sampling, seed=seed)
    report = SynthReport(str(out))
    with claim_folder(folder, MANIFEST, WORLD_FORMAT, settings | asdict(sampling)):
        try:
            if not has_world(folder) or _may_be_bettered(folder, tries):
                world = converse(folder, first, model, tasks, tries, progress)
                # If saving is cut short, the next call finds no world and makes it from the exchange.
                (folder / "world.json").unlink(missing_ok=True)
                save_world(world, folder)
        finally:
            # A wrong address or key must not tie the folder to those settings.
            if not (folder / EXCHANGE).exists() and not has_world(folder):
                (folder / MANIFEST).unlink()
        report.add_world(load_world(folder))
    return report


def _may_be_bettered(folder: Path, most: int) -> bool:
    """Say whether the saved world came from a reply with faults, and a further reply is due."""
    tries = read_tries(folder)
    return bool(tries) and (tries[-1].proved is None or (bool(tries[-1].faults) and len(tries) < most))


def _named(agent: str | Model, base_url: str | None, device: str) -> NamedModel:
    if isinstance(agent, str):
        return name_model(agent, base_url=base_url, device=device)
    if not hasattr(agent, "generate"):
        raise InputError(f"A world is proposed by a model or a model's name, not by {type(agent).__name__}.")
    if base_url:
        raise InputError("base_url goes with a model's name. An object has its own.")
    return NamedModel({"name": type(agent).__qualname__, **getattr(agent, "settings", {})}, lambda: agent)
