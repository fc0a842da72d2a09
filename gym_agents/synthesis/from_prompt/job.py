"""`synth from-prompt` as a function."""

import functools
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from gym_agents.core.errors import ContextOverflow, GymAgentsError, InputError, require_count
from gym_agents.core.hashing import derive_seed
from gym_agents.core.outputs import claim_folder
from gym_agents.core.progress import Progress
from gym_agents.core.running import run_sync
from gym_agents.models.naming import NamedModel, name_model
from gym_agents.models.protocol import Message, Model, Request, Sampling
from gym_agents.synthesis.from_prompt.draft import MOST_CHARACTERS, MOST_TASKS
from gym_agents.synthesis.from_prompt.exchange import EXCHANGE, Try, read_tries, write_tries
from gym_agents.synthesis.from_prompt.trial import try_reply
from gym_agents.synthesis.from_prompt.wording import feedback, first_messages
from gym_agents.synthesis.report import MANIFEST, SynthReport
from gym_agents.worlds.folder import load_world, save_world
from gym_agents.worlds.spec import WORLD_FORMAT
from gym_agents.worlds.world import World

_SHORTEST_REAL_KEY = 12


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
    text = _storable(text).strip()
    if not text:
        raise InputError('Describe the world, as in "a veterinary clinic that books appointments".')
    folder, sampling, model = Path(out), Sampling(temperature, max_tokens), _named(agent, base_url, device)
    settings = {"kind": "from-prompt", "text": text, "model": model.settings, "tasks": tasks, "seed": seed}
    first = Request(first_messages(text, tasks), sampling=sampling, seed=seed)
    report = SynthReport(str(out))
    with claim_folder(folder, MANIFEST, WORLD_FORMAT, settings | asdict(sampling)):
        try:
            if not (folder / "world.json").exists() or _may_be_bettered(folder, tries):
                world = _converse(folder, first, model, tasks, tries, progress)
                # If saving is cut short, the next call finds no world and makes it from the exchange.
                (folder / "world.json").unlink(missing_ok=True)
                save_world(world, folder)
        finally:
            # A wrong address or key must not tie the folder to those settings.
            if not (folder / EXCHANGE).exists() and not (folder / "world.json").exists():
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


def _converse(
    folder: Path, first: Request, model: NamedModel, tasks: int, most: int, progress: bool
) -> World:
    tries, load = read_tries(folder), functools.cache(model.load)
    most = max(most, len(tries))
    with tempfile.TemporaryDirectory() as scratch, Progress("tries", most, enabled=progress) as bar:
        for index in range(most):
            if index == len(tries):
                tries.append(run_sync(_ask(load, first, tries)))
                write_tries(folder, first.messages, tries)
            # A stored reply with proved tasks is judged again, to have its world.
            if tries[index].proved != 0:
                tries[index] = _judged(tries[index], Path(scratch, str(index)), tasks)
                write_tries(folder, first.messages, tries)
            bar.advance(f"{tries[index].proved} tasks proved")
            if not tries[index].faults:
                return load_world(Path(scratch, str(index)))
        best = max(range(most), key=lambda index: tries[index].proved or 0)
        if tries[best].proved:
            return load_world(Path(scratch, str(best)))
    raise GymAgentsError(
        f"{model.settings['name']} gave no world that passes the gate in {most} tries. "
        f"The last one's first fault: {tries[most - 1].faults[0]}\n"
        f"The whole exchange is in {folder / EXCHANGE}. Give more tries to go on, or use a stronger model."
    )


async def _ask(load: Callable[[], Model], first: Request, tries: Sequence[Try]) -> Try:
    """Only the last reply is sent back, so that the context does not grow with the tries."""
    model, request = load(), replace(first, seed=derive_seed(first.seed, len(tries)))
    requests = [request]
    if tries:
        mending = [*first.messages, Message("assistant", tries[-1].reply), feedback(tries[-1].faults)]
        # If that reply does not fit either, the model starts afresh.
        requests.insert(0, replace(request, messages=mending))
    try:
        for each in requests:
            try:
                completion = await model.generate(each)
            except ContextOverflow as overflow:
                cause = overflow
            else:
                reply = _storable(completion.text)[: MOST_CHARACTERS + 1]
                return Try(reply=reply, cut=bool(completion.extras.get("cut")))
    finally:
        await model.close()
    raise InputError(f"The prompt and max_tokens do not fit the model's context. {cause}")


def _judged(made: Try, folder: Path, tasks: int) -> Try:
    verdict = try_reply(made.reply, folder, is_cut=made.cut)
    faults = verdict.faults
    if not faults and verdict.proved < tasks:
        faults = [f"There are {verdict.proved} tasks, and {tasks} were asked for. Keep these, and add more."]
    return made.model_copy(update={"proved": verdict.proved, "faults": tuple(faults)})


def _storable(text: str) -> str:
    """Drop what no file may hold: a lone surrogate, and the key, which some gateways echo."""
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    text = text.encode("utf-8", "replace").decode()
    return text.replace(key, "[key]") if len(key) >= _SHORTEST_REAL_KEY else text
