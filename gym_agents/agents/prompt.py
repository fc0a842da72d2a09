"""What a model is shown of a seat's view."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import jinja2
import jinja2.meta
import jinja2.sandbox
import pydantic

from gym_agents.agents.context.page import conversation, record_of, shown_in
from gym_agents.agents.context.settings import Context, Help, merged
from gym_agents.agents.protocol import View
from gym_agents.core.episode import Seat, Turn
from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.files import without_format, write_json
from gym_agents.core.schema import Strict, validate, value_of
from gym_agents.core.yaml_nodes import read_yaml
from gym_agents.models.protocol import Message

PROMPT_FILE = "prompt.json"
"""In a checkpoint, the prompt that it was trained with."""
PROMPT_FORMAT = 1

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
    context: Context | None = None
    """Keeps each call within a budget of tokens."""
    help: Help | None = None
    """Lets the model have a move made for it."""

    @pydantic.model_validator(mode="after")
    def _check_template(self) -> "Prompt":
        try:
            used = _variables(self.template or "")
        except jinja2.TemplateSyntaxError as error:
            raise ValueError(f"template, line {error.lineno}: {error.message}") from None
        for name in sorted(used - set(_VARIABLES)):
            raise ValueError(unknown_name("template variable", name, _VARIABLES))
        return self

    @pydantic.model_validator(mode="after")
    def _check_context(self) -> "Prompt":
        context = self.context
        if context and self.is_whole:
            raise ValueError("a template that uses history is the whole conversation, so it takes no context")
        if context and context.name in ("full", "fold") and self.history is not None:
            raise ValueError(f"history does not go with the {context.name} context, which has its own past")
        if context and context.actor and self.help:
            raise ValueError("help does not go with an actor, whose requests could not be trained")
        return self

    @property
    def is_whole(self) -> bool:
        """Whether the template is the whole conversation."""
        return "history" in _variables(self.template or "")

    @property
    def shows_choices(self) -> bool:
        return self.choices or "choices" in _variables(self.template or "")

    def without_help(self) -> "Prompt":
        """Keep the offer of help, which the model was trained to see, and turn every request down."""
        return self.model_copy(update={"help": Help(to=None)}) if self.help else self

    def system_text(self, instructions: str, rules: str = "") -> str:
        return "\n".join(filter(None, (instructions, self.system, rules)))

    def messages(self, view: View) -> tuple[list[Message], bool]:
        """Give the conversation, and whether it goes on from the one of the turn before.

        This is the one call of a prompt with no `context` and no `help`.
        """
        system, whole = self.system_text(view.instructions), view.history
        if self.is_whole:
            return conversation(system, "", (), self.word(view), has_tools=False), not whole
        recent = whole if self.history is None else whole[max(len(whole) - self.history, 0) :]
        goes_on = len(recent) == len(whole)
        head = "" if goes_on else f"{whole[0].observation}\n...\n"
        return conversation(system, head, recent, self.word(view), has_tools=bool(view.tools)), goes_on

    def recorded(self, seat: Seat, earlier: Sequence[Turn], turn: Turn) -> list[Message] | None:
        """Give what a turn was shown under a `context` or `help`, from the seat's earlier turns and asides.

        A turn that was made otherwise, as a helper's move is, gives `None`.
        """
        if not (record := record_of(turn)):
            return None
        system = self.system_text(seat.briefing, record["rules"])
        past, has_tools = [earlier[-back] for back in record["past"]], bool(seat.tools and record["acting"])
        return conversation(system, record["head"], past, shown_in(turn), has_tools=has_tools)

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


def prompt_of(model: str | None, given: Mapping[str, Any] | None = None) -> Prompt:
    """Give the prompt that a checkpoint was trained with, or the default, with `given` keys over it.

    A checkpoint alone gets no help, and cannot name code to run, another model or a server.
    """
    if not isinstance(given, Mapping | None):
        raise InputError(f"prompt must hold keys and values, such as prompt.history=2, not {given!r}.")
    path = Path(model or "").expanduser() / PROMPT_FILE
    if model is None or not path.is_file():
        return validate(Prompt, dict(given or {}), "prompt")
    saved = value_of(read_yaml(path), path)
    if not isinstance(saved, dict):
        raise InputError(f"{path} must hold keys and values.")
    keys = merged(without_format(saved, PROMPT_FORMAT, path), given or {}, path)
    return validate(Prompt, keys, f"{path}, with your settings" if given else path)


def save_prompt(checkpoint: Path, prompt: Prompt) -> None:
    """The default prompt needs no file."""
    if keys := prompt.model_dump(exclude_defaults=True):
        write_json(checkpoint / PROMPT_FILE, {"format": PROMPT_FORMAT, **keys})


@functools.lru_cache(32)
def _variables(template: str) -> set[str]:
    return jinja2.meta.find_undeclared_variables(_JINJA.parse(template))


@functools.lru_cache(32)
def _compiled(template: str) -> jinja2.Template:
    return _JINJA.from_string(template)


def _past(number: int, turn: Turn) -> dict[str, object]:
    return {"turn": number, "observation": turn.observation, "action": turn.action, "reply": turn.reply}
