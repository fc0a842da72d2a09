"""A seat's view as the chat messages that SkyRL puts through a template, to which it passes no tools."""

import functools
import threading
from dataclasses import replace

from gym_agents.agents.prompt import Prompt
from gym_agents.agents.protocol import View
from gym_agents.core.errors import InputError
from gym_agents.models.files import load_template
from gym_agents.models.protocol import Message, Request
from gym_agents.models.template import ChatTemplate, describe_tools

Chat = list[dict[str, str]]

_SYSTEM, _USER = "probe_system_7f3a", "probe_user_7f3a"
# A tokenizer changes its own settings as it encodes, and SkyRL starts episodes in many threads.
_TOKENIZER = threading.Lock()
_template_of = functools.lru_cache(4)(load_template)


def chat_of(view: View, prompt: Prompt, model: str) -> Chat:
    """Give the conversation so far, such that it renders as it would in the local trainer."""
    messages = prompt.messages(view)[0]
    if view.tools:
        system = [each for each in messages if each.role == "system"]
        rest = messages[len(system) :]
        with _TOKENIZER:
            template = _template_of(model)
            if template.has_native_tools:
                text = _system_with_tools(template, system, view)
            else:
                text = "\n".join([*(each.content for each in system), describe_tools(view.tools)])
                rest = [replace(each, role="user") if each.role == "tool" else each for each in rest]
        messages = [Message("system", text), *rest]
    return [{"role": each.role, "content": each.content} for each in messages]


def _system_with_tools(template: ChatTemplate, system: list[Message], view: View) -> str:
    """Cut out what the template writes into the system message when it is given tools."""

    def rendered(request: Request) -> str:
        ids = template.prompt(request)[0]
        return str(template.tokenizer.decode(ids, clean_up_tokenization_spaces=False))

    question = Message("user", _USER)
    before, _, after = rendered(Request([Message("system", _SYSTEM), question])).partition(_SYSTEM)
    native = rendered(Request([*system, question], view.tools))
    text = native.removeprefix(before).removesuffix(after)
    if rendered(Request([Message("system", text), question])) != native:
        raise InputError("SkyRL cannot show tools as this model's chat template does. Use trl or verl.")
    return text
