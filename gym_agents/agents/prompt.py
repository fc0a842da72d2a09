"""What a model is shown of a seat's view."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import jinja2
import jinja2.meta
import jinja2.sandbox
import pydantic

from gym_agents.agents.protocol import View
from gym_agents.core.actions import parse_tool_call
from gym_agents.core.episode import Turn
from gym_agents.core.errors import InputError, InvalidAction, unknown_name
from gym_agents.core.files import read_text
from gym_agents.core.schema import Strict, parse_yaml, validate
from gym_agents.models.protocol import Message

PROMPT_FILE = "prompt.json"
"""In a checkpoint, the prompt that it was trained with."""
SHOWN = "shown"
"""In a turn's extras, the text that stood for its observation, where they differ."""

_VARIABLES = ("observation", "choices", "task", "history", "turn", "seat")
_JINJA = jinja2.sandbox.SandboxedEnvironment(undefined=jinja2.StrictUndefined)


class Prompt(Strict):
    """By default: the instructions, and every observation and reply as they were."""

    system: str = ""
    """Follows the environment's instructions."""
    template: str | None = None
    """Words each observation, in Jinja. One that uses `history` is the whole conversation."""
    history: Annotated[int, pydantic.Field(ge=0, strict=True)] | None = None
    """How many past turns are shown. The first observation, which holds the task, always is."""
    choices: bool = False

    @pydantic.model_validator(mode="after")
    def _check_template(self) -> "Prompt":
        try:
            used = _variables(self.template or "")
        except jinja2.TemplateSyntaxError as error:
            raise ValueError(f"template, line {error.lineno}: {error.message}") from None
        for name in sorted(used - set(_VARIABLES)):
            raise ValueError(unknown_name("template variable", name, _VARIABLES))
        return self

    @property
    def shows_choices(self) -> bool:
        return self.choices or "choices" in _variables(self.template or "")

    def messages(self, view: View) -> tuple[list[Message], bool]:
        """Give the conversation, and whether it goes on from the one of the turn before."""
        system = "\n".join(filter(None, (view.instructions, self.system)))
        messages = [Message("system", system)] if system else []
        whole = view.history
        recent = whole if self.history is None else whole[max(len(whole) - self.history, 0) :]
        current = self.word(view)
        if "history" in _variables(self.template or ""):
            return [*messages, Message("user", current)], not whole
        shown = [*(turn.extras.get(SHOWN, turn.observation) for turn in recent), current]
        if len(recent) < len(whole):
            shown[0] = f"{whole[0].observation}\n...\n{shown[0]}"
        follows_call = False
        for turn, observation in zip(recent, shown, strict=False):
            messages.append(Message("tool" if follows_call else "user", observation))
            messages.append(Message("assistant", turn.reply, turn.extras))
            follows_call = bool(view.tools) and _is_call(turn.action or "")
        messages.append(Message("tool" if follows_call else "user", shown[-1]))
        return messages, len(recent) == len(whole)

    def word(self, view: View) -> str:
        """Give the text that stands for the present observation."""
        choices = view.info.get("choices") or []
        text = view.observation if self.template is None else self._render(self.template, view, choices)
        listed = "choices" in _variables(self.template or "")
        return f"{text}\nChoices: {' | '.join(choices)}" if self.choices and choices and not listed else text

    def _render(self, template: str, view: View, choices: Sequence[str]) -> str:
        past = [_past(number, turn) for number, turn in enumerate(view.history, 1)]
        try:
            return _compiled(template).render(
                observation=view.observation,
                choices=choices,
                task=view.history[0].observation if view.history else view.observation,
                history=past if self.history is None else past[max(len(past) - self.history, 0) :],
                turn=len(past) + 1,
                seat=view.seat,
            )
        except (jinja2.TemplateError, TypeError, ArithmeticError) as error:
            raise InputError(f"The prompt's template failed: {error}") from None


def prompt_of(model: str) -> Prompt:
    """Give the prompt that a checkpoint was trained with, or the default."""
    path = Path(model).expanduser() / PROMPT_FILE
    return validate(Prompt, parse_yaml(read_text(path), path), path) if path.is_file() else Prompt()


@functools.lru_cache(32)
def _variables(template: str) -> set[str]:
    return jinja2.meta.find_undeclared_variables(_JINJA.parse(template))


@functools.lru_cache(32)
def _compiled(template: str) -> jinja2.Template:
    return _JINJA.from_string(template)


def _past(number: int, turn: Turn) -> dict[str, object]:
    return {"turn": number, "observation": turn.observation, "action": turn.action, "reply": turn.reply}


def _is_call(action: str) -> bool:
    try:
        parse_tool_call(action)
    except InvalidAction:
        return False
    return True
