"""A prompt's `context` and `help`, and how much of a checkpoint's own is trusted."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any, Self

import pydantic

from gym_agents.agents.context import archive, fold, memory, window
from gym_agents.agents.context.budget import require_budget
from gym_agents.agents.context.desk import Desk
from gym_agents.agents.protocol import Reply
from gym_agents.core.errors import GymAgentsError, InputError, unknown_name
from gym_agents.core.importing import blamed, load
from gym_agents.core.schema import Strict
from gym_agents.models.naming import MODEL_FORMS, MODEL_KINDS, Hosting, is_served

Strategy = Callable[[Desk], Awaitable[Reply]]
Count = Annotated[int, pydantic.Field(gt=0, strict=True)]

ORACLE = "oracle"
BUILT_IN: dict[str, Strategy] = {
    each.__name__: each
    for each in (window.full, window.window, memory.memory, archive.archive, fold.fold, memory.curator)
}
# The built-in strategies that each key is for. One's own may use any.
_USERS = {
    "requests": ("archive", "fold"),
    "memory_tokens": ("memory", "curator"),
    "actor": ("curator",),
    "options": (),
}


class Served(Strict):
    """Where a frozen model is, if it is served."""

    base_url: str | None = None
    hosting: Hosting | None = None

    def _require_model(self, name: str | None, forms: Sequence[str]) -> None:
        kind, _, model = (name or "").partition(":")
        if name is not None and (kind not in MODEL_KINDS or not model):
            raise ValueError(unknown_name("model", name, forms))
        if (self.base_url or self.hosting) and not is_served(name):
            raise ValueError("base_url and hosting go with an openai: or vllm: model")


class Context(Served):
    name: str
    budget: Count
    """The most tokens of any one call, with its reply."""
    requests: Count = 3
    """How many recalls, branches and returns may come before one move."""
    memory_tokens: Count | None = None
    actor: str | None = None
    """The frozen model that moves."""
    options: dict[str, Any] = pydantic.Field(default_factory=dict)
    """The keyword arguments of one's own strategy."""

    @pydantic.model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.name in BUILT_IN:
            for key in self.model_dump(exclude_defaults=True).keys() & _USERS.keys():
                if self.name not in _USERS[key]:
                    raise ValueError(f"{self.name} takes no {key}")
        elif ":" in self.name:
            _require_strategy(self.name, self.options)
        else:
            raise ValueError(unknown_name("strategy", self.name, [*BUILT_IN, "file.py:function"]))
        if self.name == "curator" and self.actor is None:
            raise ValueError("a curator needs an actor, the frozen model that moves, such as hf:MODEL")
        self._require_model(self.actor, MODEL_FORMS)
        require_budget(self.budget, self.memory_tokens or 0, "memory_tokens")
        return self

    @property
    def strategy(self) -> Strategy:
        return BUILT_IN.get(self.name) or functools.partial(_own, self.name, load(self.name), self.options)

    @property
    def imitable(self) -> bool:
        """Whether moves alone, which are all that an oracle gives, make a demonstration."""
        if self.name in BUILT_IN:
            return self.name not in _USERS["memory_tokens"]
        return self.actor is None and bool(getattr(load(self.name), "imitable", False))


class Help(Served):
    to: str | None
    """`oracle`, or a model. With `null`, the offer stays in the prompt and every request is turned down."""
    limit: Count | None = None
    """How many moves a seat may have made for it in an episode."""
    max_tokens: Count | None = None
    """The helper's longest reply."""

    @pydantic.model_validator(mode="after")
    def _names_a_helper(self) -> Self:
        self._require_model(self.model, [ORACLE, *MODEL_FORMS])
        return self

    @property
    def model(self) -> str | None:
        return None if self.to == ORACLE else self.to


def merged(saved: Mapping[str, Any], given: Mapping[str, Any], source: object) -> dict[str, Any]:
    """Put a user's prompt settings over a checkpoint's, which may be a stranger's.

    Only the user can name code to run, a model to load, a server, or a helper.
    """
    settings, nowhere = {**saved, **given}, dict.fromkeys(Served.model_fields)
    help_, asked = saved.get("help"), given.get("help", {})
    if isinstance(help_, dict) and isinstance(asked, dict):
        settings["help"] = help_ | nowhere | {"to": None} | asked
    context, asked = saved.get("context"), given.get("context", {})
    if isinstance(context, dict) and isinstance(asked, dict):
        settings["context"] = _trusted(context, asked, source) | nowhere | asked
    return settings


def _trusted(context: dict[str, Any], asked: Mapping[str, Any], source: object) -> dict[str, Any]:
    """Give what is kept of a checkpoint's context. Under another strategy, that is its budget."""
    name = context.get("name")
    if asked.get("name", name) != name:
        return {key: value for key, value in context.items() if key == "budget"}
    for key, verb, is_named in (("name", "run", ":" in str(name)), ("actor", "use", context.get("actor"))):
        if is_named and key not in asked:
            raise InputError(
                f"{source} would {verb} {str(context[key])[:200]!r}. "
                f"To allow that, or to give another, add -a prompt.context.{key}=..."
            )
    return context


def _require_strategy(name: str, options: Mapping[str, Any]) -> None:
    function = load(name)
    if not inspect.iscoroutinefunction(function):
        raise ValueError(f"{name} must be an async function of a Desk")
    try:
        inspect.signature(function).bind(None, **options)
    except TypeError as error:
        raise ValueError(f"{name} does not take a Desk and these options: {error}") from None


async def _own(name: str, function: Callable[..., Any], options: Mapping[str, Any], desk: Desk) -> Reply:
    with blamed(name, passing=(GymAgentsError,)):
        reply = await function(desk, **options)
    if not isinstance(reply, Reply):
        raise InputError(f"{name} must return the Reply that desk.ask gave, not {type(reply).__name__}.")
    return reply
