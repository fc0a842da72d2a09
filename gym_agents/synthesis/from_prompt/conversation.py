"""Asks a model for a world, tells it the faults, and asks again."""

import functools
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from gym_agents.core.errors import ContextOverflow, GymAgentsError, InputError
from gym_agents.core.hashing import derive_seed
from gym_agents.core.progress import Progress
from gym_agents.core.running import run_sync
from gym_agents.models.naming import NamedModel
from gym_agents.models.protocol import Message, Model, Request
from gym_agents.synthesis.from_prompt.draft import MOST_CHARACTERS
from gym_agents.synthesis.from_prompt.exchange import EXCHANGE, Try, read_tries, write_tries
from gym_agents.synthesis.from_prompt.trial import try_reply
from gym_agents.synthesis.from_prompt.wording import feedback
from gym_agents.worlds.folder import load_world
from gym_agents.worlds.world import World

_SHORTEST_REAL_KEY = 12


def converse(folder: Path, first: Request, model: NamedModel, tasks: int, most: int, progress: bool) -> World:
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
                reply = storable(completion.text)[: MOST_CHARACTERS + 1]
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


def storable(text: str) -> str:
    """Drop what no file may hold: a lone surrogate, and the key, which some gateways echo."""
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    text = text.encode("utf-8", "replace").decode()
    return text.replace(key, "[key]") if len(key) >= _SHORTEST_REAL_KEY else text
