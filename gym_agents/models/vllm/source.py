"""Finds the files behind a name that a server serves, since the prompt is put into ids on our side."""

import json
from pathlib import Path

from gym_agents.core.errors import InfrastructureError, InputError, unknown_name
from gym_agents.models.connection import Connection
from gym_agents.models.files import load_template
from gym_agents.models.template import ChatTemplate


def template_at(root: str, model: str) -> tuple[str, ChatTemplate]:
    """Give the folder or hub name with the tokenizer of a model loaded from `root`, and its template."""
    # A path on the server's own disk is of no use here, but the served name may be the hub's.
    is_elsewhere = root.startswith("/") and not Path(root).is_dir()
    source = model if is_elsewhere and "/" in model else root
    try:
        return source, load_template(source)
    except InputError as error:
        raise InputError(
            f"vllm:{model} needs the model's tokenizer on this machine. {error} "
            "Serve the model under its hub name, or under the name of a folder here that holds a copy."
        ) from error


async def root_of(server: Connection, model: str) -> str:
    """Ask what was loaded under a name, which may be an alias or an adapter's."""
    status, text = await server.send("models")
    if status != 200:
        raise server.refusal(status, text, model)
    try:
        roots = {str(card["id"]): str(card.get("root") or card["id"]) for card in json.loads(text)["data"]}
    except (ValueError, LookupError, TypeError):
        raise InfrastructureError(
            f"{server.base_url} sent something other than a list of models: {server.excerpt(text)}"
        ) from None
    if model not in roots:
        raise InputError(f"{server.base_url}: {unknown_name('model', model, roots)}")
    return roots[model]
